-- One row for each column that an engine has analysed, in a table or in one of its partitions.
-- As with partitions there are no foreign keys: a writer holds a lock on the table's row and on the
-- partition's, and whoever drops either deletes its statistics.
CREATE TABLE skep.column_statistics (
  table_id       bigint NOT NULL,
  -- 0 for the table as a whole.
  partition_id   bigint NOT NULL,
  analyzed_time  bigint NOT NULL,
  -- These six repeat parts of "data" for queries to read. Each is NULL where its type has none.
  null_count     bigint NOT NULL,
  distinct_count bigint,
  max_length     bigint,
  average_length double precision,
  low_value      text,
  high_value     text,
  engine         text COLLATE "C" NOT NULL,
  column_name    text COLLATE "C" NOT NULL,
  column_type    text NOT NULL,
  -- The ColumnStatisticsData, less its two sketches, which most readers do without.
  data           bytea NOT NULL,
  bit_vectors    bytea,
  histogram      bytea,
  PRIMARY KEY (table_id, partition_id, engine, column_name)
);

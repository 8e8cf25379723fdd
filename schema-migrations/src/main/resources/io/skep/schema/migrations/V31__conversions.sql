-- What CONVERT TO HIVE needs of a table that was converted to Iceberg. Like partitions, these rows
-- have no foreign key, so that they outlast a drop for as long as it can be undone.
CREATE TABLE skep.conversions (
  table_id    bigint PRIMARY KEY,
  -- The Hive table, in Thrift's encoding.
  definition  bytea NOT NULL,
  table_uuid  text NOT NULL,
  -- Holds the manifests that the conversion wrote, and nothing else.
  directory   text NOT NULL,
  -- The job that has switched the table over, until it has seen that no file came meanwhile.
  pending_job text
);

CREATE TABLE skep.converted_partitions (
  table_id   bigint NOT NULL,
  batch      integer NOT NULL,
  -- Partitions that share a storage descriptor, in Thrift's encoding.
  partitions bytea NOT NULL,
  PRIMARY KEY (table_id, batch)
);

INSERT INTO skep.compatibility (migration, oldest_server) VALUES (31, 20);

-- Long statements such as OPTIMIZE share the rows of loads, in queues of their own.
ALTER TABLE skep.loads
  -- The statement's first words. NULL for a load.
  ADD COLUMN operation text,
  -- The rows that the statement returns, as JSON.
  ADD COLUMN report    text;

CREATE INDEX loads_jobs_by_table ON skep.loads (table_id, finished_at) WHERE operation IS NOT NULL;

-- What an expiry has taken out of a table's metadata. The row goes once the files are deleted.
CREATE TABLE skep.expired_files (
  id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  table_id       bigint NOT NULL,
  manifest_lists text[] NOT NULL,
  statistics     text[] NOT NULL
);

CREATE INDEX expired_files_by_table ON skep.expired_files (table_id);

-- The last look at each Iceberg table.
CREATE TABLE skep.table_health (
  table_id        bigint PRIMARY KEY,
  -- The table's metadata file and its database's properties of upkeep. A change calls for a new look.
  pointer         text NOT NULL,
  database_policy text NOT NULL,
  rest_until      timestamptz NOT NULL,
  -- When upkeep may be needed although nothing has changed.
  due_at          timestamptz,
  -- Why the last look failed. The other columns are then those of the look before it.
  error           text,
  measured_at     timestamptz,
  data_files      bigint,
  data_bytes      bigint,
  small_files     bigint,
  delete_files    bigint,
  delete_records  bigint,
  snapshots       bigint,
  manifests       bigint,
  metadata_bytes  bigint
) WITH (fillfactor = 70);

INSERT INTO skep.compatibility (migration, oldest_server) VALUES (29, 20);

-- One COPY INTO. It outlives its table, so it keeps the name that the table had.
CREATE TABLE skep.loads (
  id               uuid PRIMARY KEY,
  table_id         bigint NOT NULL,
  catalog_name     text COLLATE "C" NOT NULL,
  database_name    text COLLATE "C" NOT NULL,
  table_name       text COLLATE "C" NOT NULL,
  statement        text NOT NULL,
  dry_run          boolean NOT NULL,
  user_name        text,
  user_groups      text[] NOT NULL,
  state            text NOT NULL DEFAULT 'QUEUED'
                   CHECK (state IN ('QUEUED', 'RUNNING', 'SUCCEEDED', 'FAILED', 'CANCELLED')),
  -- Raised by every claim. A worker may act only while the load is RUNNING under its number.
  attempt          integer NOT NULL DEFAULT 0,
  -- Attempts that ended without a word, as opposed to being handed back.
  lost_attempts    integer NOT NULL DEFAULT 0,
  lease_until      timestamptz,
  submitted_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
  started_at       timestamptz,
  finished_at      timestamptz,
  files_total      bigint NOT NULL DEFAULT 0,
  files_read       bigint NOT NULL DEFAULT 0,
  bytes_total      bigint NOT NULL DEFAULT 0,
  bytes_read       bigint NOT NULL DEFAULT 0,
  records_read     bigint NOT NULL DEFAULT 0,
  records          bigint,
  rejected_records bigint,
  files_loaded     bigint,
  files_skipped    bigint,
  snapshot_id      bigint,
  notes            text[],
  failure          text,
  error            text,
  CHECK ((finished_at IS NULL) = (state IN ('QUEUED', 'RUNNING')))
) WITH (fillfactor = 70);

CREATE INDEX loads_unfinished ON skep.loads (submitted_at) WHERE finished_at IS NULL;
CREATE INDEX loads_finished ON skep.loads (finished_at) WHERE finished_at IS NOT NULL;

CREATE TABLE skep.load_errors (
  load_id     uuid NOT NULL REFERENCES skep.loads ON DELETE CASCADE,
  position    integer NOT NULL,
  file_name   text NOT NULL,
  -- Zero if the file as a whole is at fault.
  line        bigint NOT NULL,
  column_name text,
  value       text,
  reason      text NOT NULL,
  PRIMARY KEY (load_id, position)
);

-- A load's place in its table's line of snapshots. Written under the table's row lock, in the
-- transaction that moves the table's pointer. It lasts as long as the table.
CREATE TABLE skep.load_commits (
  id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  load_id         uuid NOT NULL UNIQUE,
  table_id        bigint NOT NULL REFERENCES skep.tables ON DELETE CASCADE,
  table_uuid      text NOT NULL,
  -- These four are NULL if the load had no rows.
  snapshot_id     bigint,
  sequence_number bigint,
  snapshot_millis bigint,
  -- The nearest load among the snapshot's ancestors, which spares looking further back.
  previous_id     bigint,
  -- False once the table is seen to descend from that snapshot no more.
  standing        boolean NOT NULL DEFAULT true,
  committed_at    timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE INDEX load_commits_in_order ON skep.load_commits (table_id, id);
CREATE INDEX load_commits_by_snapshot ON skep.load_commits (table_id, snapshot_id);

-- The files that a load read. One is loaded already if a standing commit of the table has its URI
-- and hash. FORCE and rollbacks repeat such a pair, and each repeat stands or falls by itself.
CREATE TABLE skep.load_files (
  commit_id        bigint NOT NULL REFERENCES skep.load_commits ON DELETE CASCADE,
  position         integer NOT NULL,
  table_id         bigint NOT NULL,
  -- SHA-256 of the URI, which may be too long to index.
  uri_hash         bytea NOT NULL,
  uri              text NOT NULL,
  name             text NOT NULL,
  size             bigint NOT NULL,
  stamp            text NOT NULL,
  -- NULL if errors kept the file out.
  content_hash     text,
  records          bigint NOT NULL,
  rejected_records bigint NOT NULL,
  first_error      text,
  PRIMARY KEY (commit_id, position)
);

CREATE INDEX load_files_loaded ON skep.load_files (table_id, uri_hash) WHERE content_hash IS NOT NULL;

-- Each file that an attempt may have written, from before its first byte. The commit deletes the
-- rows of the files that it publishes, so whatever is left of an ended attempt is an orphan.
CREATE TABLE skep.load_outputs (
  id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  load_id  uuid NOT NULL,
  attempt  integer NOT NULL,
  location text NOT NULL,
  run_as   text,
  -- Deleted once already. The row waits for a second time, in case its writer was only asleep.
  swept    boolean NOT NULL DEFAULT false,
  due_at   timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE INDEX load_outputs_by_attempt ON skep.load_outputs (load_id, attempt);

INSERT INTO skep.compatibility (migration, oldest_server) VALUES (11, 10);

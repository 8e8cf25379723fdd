ALTER TABLE skep.loads
  -- Set for a RETRY LOAD.
  ADD COLUMN retried_load_id    uuid,
  -- The first load's statement, and then those of the retries between it and this one.
  ADD COLUMN retried_statements text[] NOT NULL DEFAULT '{}',
  -- NULL if the load rejected nothing, or an earlier release ran it.
  ADD COLUMN kept_records       bigint;

-- Each file in which a load rejected something.
CREATE TABLE skep.load_rejected_files (
  load_id        uuid NOT NULL REFERENCES skep.loads ON DELETE CASCADE,
  position       integer NOT NULL,
  name           text NOT NULL,
  uri            text NOT NULL,
  size           bigint NOT NULL,
  stamp          text NOT NULL,
  format         text NOT NULL,
  -- The part that was read, as in load_files, and where it starts in the file's text.
  start          bigint NOT NULL,
  stop           bigint NOT NULL,
  start_hash     text,
  text_start     bigint NOT NULL,
  line           bigint NOT NULL,
  -- These three are NULL if no load took any of it. The origin is the load that took most, and
  -- the records are the numbers of the rejected ones.
  origin_load_id uuid,
  content_hash   text,
  records        bytea,
  header         bytea,
  -- All of a small file, for a retry after it has gone.
  copy           bytea,
  PRIMARY KEY (load_id, position)
);

CREATE TABLE skep.load_rejected_records (
  load_id       uuid NOT NULL REFERENCES skep.loads ON DELETE CASCADE,
  position      integer NOT NULL,
  file_position integer NOT NULL,
  line          bigint NOT NULL,
  column_name   text,
  reason        text,
  record        text NOT NULL,
  -- The record's bytes, if they are not UTF-8.
  bytes         bytea,
  PRIMARY KEY (load_id, position)
);

-- Set where a retry took some records of a file: the load that took the others, and the numbers of
-- these. They are part of the history, so they stand or fall with their commit.
ALTER TABLE skep.load_files
  ADD COLUMN origin_load_id uuid,
  ADD COLUMN taken_records  bytea;

CREATE INDEX load_files_retried ON skep.load_files (origin_load_id) WHERE origin_load_id IS NOT NULL;

INSERT INTO skep.compatibility (migration, oldest_server) VALUES (34, 20);

-- A pipe is an item of a job queue that never ends: each poll queues the next. CANCELLED means paused.
CREATE TABLE skep.pipes (
  id              uuid PRIMARY KEY,
  -- Neither is a foreign key, so that a pipe goes on after an undrop.
  database_id     bigint NOT NULL,
  table_id        bigint NOT NULL,
  name            text COLLATE "C" NOT NULL,
  statement       text NOT NULL,
  every_seconds   integer NOT NULL,
  settle_seconds  integer NOT NULL,
  user_name       text,
  user_groups     text[] NOT NULL,
  -- Where the owner's groups can be looked up. NULL if only a login shows them.
  group_directory text,
  created_at      timestamptz NOT NULL DEFAULT now(),

  -- As in skep.job_queue. None is indexed, so a poll adds nothing to an index.
  job             text NOT NULL DEFAULT 'pipes',
  state           text NOT NULL DEFAULT 'QUEUED',
  attempt         integer NOT NULL DEFAULT 0,
  lost_attempts   integer NOT NULL DEFAULT 0,
  lease_until     timestamptz,
  due_at          timestamptz NOT NULL DEFAULT now(),
  submitted_at    timestamptz NOT NULL DEFAULT now(),
  started_at      timestamptz,
  finished_at     timestamptz,
  failure         text,
  error           text,

  -- The table at the last poll, and its rows of load_commits that had been undone or rolled back.
  pointer         text,
  table_uuid      text,
  taken_back      bigint[] NOT NULL DEFAULT '{}',
  -- Those among them whose files may be loaded again. A refresh makes it all of them.
  reloadable      bigint[] NOT NULL DEFAULT '{}',
  wants_refresh   boolean NOT NULL DEFAULT true,
  -- A digest of each chunk of the last listing. Each of their files is loaded, or is in pipe_files.
  chunks          bigint[] NOT NULL DEFAULT '{}',
  listed_at       timestamptz,
  list_at         timestamptz NOT NULL DEFAULT now(),
  -- The load whose outcome is not yet in pipe_files.
  load_id         uuid,
  last_load_id    uuid,
  last_load_at    timestamptz,
  files_loaded    bigint NOT NULL DEFAULT 0,
  records         bigint NOT NULL DEFAULT 0,
  -- Polls and loads that have failed in a row.
  failures        integer NOT NULL DEFAULT 0,
  last_error      text,
  last_error_at   timestamptz,

  -- A summary of pipe_files.
  files_waiting   bigint NOT NULL DEFAULT 0,
  files_failing   bigint NOT NULL DEFAULT 0,
  files_set_aside bigint NOT NULL DEFAULT 0,
  waiting_since   timestamptz,
  ready_at        timestamptz,
  UNIQUE (database_id, name)
) WITH (fillfactor = 50);

-- The files that a pipe has found, and that its table's history lacks.
CREATE TABLE skep.pipe_files (
  -- SHA-256 of the pipe's id and the name, which may be too long to index.
  key         bytea PRIMARY KEY,
  pipe_id     uuid NOT NULL REFERENCES skep.pipes ON DELETE CASCADE,
  name        text NOT NULL,
  size        bigint NOT NULL,
  stamp       text NOT NULL,
  -- The chunk of the listing that it was last seen in, and its place there.
  chunk       bigint NOT NULL,
  position    integer NOT NULL,
  -- SKIPPED if there is nothing to load in it, although its stamp does not show that.
  state       text NOT NULL CHECK (state IN ('WAITING', 'LOADING', 'SET_ASIDE', 'SKIPPED')),
  found_at    timestamptz NOT NULL DEFAULT statement_timestamp(),
  -- When it may be loaded, if it still has its stamp.
  due_at      timestamptz NOT NULL,
  load_id     uuid,
  reason      text,
  -- How many of its loads have failed, and how many files its next one may have.
  failures    integer NOT NULL DEFAULT 0,
  batch_limit integer
);

CREATE INDEX pipe_files_in_order ON skep.pipe_files (pipe_id, state, due_at, position);

-- Such a load's statement is the CREATE PIPE. An older server cannot parse that, so it fails the
-- load instead of taking the whole folder, and the pipe tries again.
ALTER TABLE skep.loads ADD COLUMN pipe_id uuid;

CREATE INDEX load_commits_taken_back ON skep.load_commits (table_id)
  WHERE NOT standing OR undoes_id IS NOT NULL;

INSERT INTO skep.compatibility (migration, oldest_server) VALUES (33, 20);

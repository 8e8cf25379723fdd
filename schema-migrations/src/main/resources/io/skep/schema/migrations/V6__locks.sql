-- Clients' locks. They name their objects, which need not exist: Iceberg locks a table to create it.
-- Both tables are nearly empty and change constantly. Truncating them would stall lock calls, and
-- would talk the planner into scanning them while dead rows pile up.

-- One request, held or waiting. Among requests that overlap, ids are in the order of arrival.
CREATE TABLE skep.locks (
  id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  -- NULL while it waits.
  acquired_at  timestamptz,
  heartbeat_at timestamptz NOT NULL,
  -- Fixed by the replica that took the heartbeat, so that replicas agree whatever their settings.
  expires_at   timestamptz NOT NULL,
  user_name    text NOT NULL,
  host         text NOT NULL,
  agent        text NOT NULL
) WITH (vacuum_truncate = false);

CREATE INDEX locks_by_expiry ON skep.locks (expires_at);

CREATE TABLE skep.lock_components (
  lock_id        bigint NOT NULL REFERENCES skep.locks ON DELETE CASCADE,
  -- From 1, within the request.
  position       integer NOT NULL,
  type           text NOT NULL,
  database_name  text COLLATE "C" NOT NULL,
  -- Empty for the whole database.
  table_name     text COLLATE "C" NOT NULL,
  -- Empty for the whole table.
  partition_name text COLLATE "C" NOT NULL,
  PRIMARY KEY (lock_id, position)
) WITH (vacuum_truncate = false);

CREATE INDEX lock_components_by_object
  ON skep.lock_components (database_name, table_name, partition_name);

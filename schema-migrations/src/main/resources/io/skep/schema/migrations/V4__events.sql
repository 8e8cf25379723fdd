-- The notification log. A writer inserts its events without an id, so writers never wait for each
-- other. Readers then number the committed rows in seq order, which leaves no gaps.
CREATE SEQUENCE skep.event_seq;

CREATE TABLE skep.events (
  -- Insertion order. The sequence must not cache, or a later commit could draw a lower number.
  seq            bigint PRIMARY KEY DEFAULT nextval('skep.event_seq'),
  -- The id that clients see.
  id             bigint,
  recorded_at    timestamptz NOT NULL DEFAULT statement_timestamp(),
  -- The row whose dictionary the body refers to; NULL for this row. It is the last row of the
  -- statement that wrote both, and the log is trimmed from its start, so it outlives its users.
  dictionary_seq bigint,
  type           text NOT NULL,
  catalog_name   text COLLATE "C" NOT NULL,
  database_name  text COLLATE "C",
  table_name     text COLLATE "C",
  user_name      text,
  -- Both start with a format version. EventEncoder describes the format.
  body           bytea NOT NULL,
  dictionary     bytea
);

CREATE INDEX events_unnumbered ON skep.events (seq) WHERE id IS NULL;
CREATE UNIQUE INDEX events_by_id ON skep.events (id) WHERE id IS NOT NULL;
CREATE INDEX events_by_object ON skep.events (database_name, table_name, seq);

-- The highest id given so far, which outlives the events. Only the numbering step touches it.
CREATE TABLE skep.event_counter (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  last_id  bigint NOT NULL
);

INSERT INTO skep.event_counter (last_id) VALUES (0);

-- Bodies are compressed inside every write, and LZ4 is much faster than the default.
DO $$
BEGIN
  ALTER TABLE skep.events
    ALTER COLUMN body SET COMPRESSION lz4,
    ALTER COLUMN dictionary SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
  NULL; -- This PostgreSQL was built without LZ4.
END
$$;

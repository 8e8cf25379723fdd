-- For a table whose engine keeps its true columns elsewhere: in an Iceberg metadata file, in Spark's
-- parameters or in a Trino view's text. Thrift never sees these rows.
CREATE TABLE skep.declared_schemas (
  table_id    bigint PRIMARY KEY REFERENCES skep.tables ON DELETE CASCADE,
  -- Whether declared_columns stand in for the table's own.
  has_columns boolean NOT NULL,
  -- Each stands in for the table's own, if it is set.
  location    text,
  view_text   text,
  comment     text,
  -- The Iceberg metadata file that is still to be read, and when to try.
  unread_file text,
  due_at      timestamptz,
  failures    integer NOT NULL DEFAULT 0,
  error       text,
  CHECK ((unread_file IS NULL) = (due_at IS NULL))
) WITH (fillfactor = 70);

CREATE INDEX declared_schemas_due ON skep.declared_schemas (failures, due_at)
  WHERE due_at IS NOT NULL;

CREATE TABLE skep.declared_columns (
  table_id      bigint NOT NULL REFERENCES skep.declared_schemas ON DELETE CASCADE,
  position      integer NOT NULL,
  partition_key boolean NOT NULL,
  required      boolean NOT NULL,
  name          text COLLATE "C" NOT NULL,
  -- The name in the letter case that it was declared in.
  spelling      text COLLATE "C" NOT NULL,
  type          text NOT NULL,
  comment       text,
  default_value text,
  PRIMARY KEY (table_id, position)
);

-- The PostgreSQL role that runs users' queries. Roles belong to the whole cluster, so its name is
-- random. `skep migrate` creates it, and every replica reads its password here.
CREATE TABLE skep.query_login (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  name     text NOT NULL,
  password text NOT NULL
);

INSERT INTO skep.query_login (name, password)
VALUES ('skep_query_' || left(gen_random_uuid()::text, 8),
        gen_random_uuid()::text || gen_random_uuid()::text);

-- Repeatable migrations fill it with views. IF NOT EXISTS would need the right to create schemas
-- even where a DBA has made this one.
DO $$
BEGIN
  IF to_regnamespace('skep_info') IS NULL THEN
    CREATE SCHEMA skep_info;
  END IF;
END
$$;

INSERT INTO skep.compatibility (migration, oldest_server) VALUES (10, 10);

-- A constraint belongs to one table, and its name is unique there. A foreign key belongs to the
-- table that holds it, and points at a whole key, whose columns are the ones that it references.
CREATE TABLE skep.constraints (
  table_id            bigint NOT NULL REFERENCES skep.tables ON DELETE CASCADE,
  name                text COLLATE "C" NOT NULL,
  kind                text NOT NULL
    CHECK (kind IN ('PRIMARY_KEY', 'FOREIGN_KEY', 'UNIQUE', 'NOT_NULL', 'DEFAULT', 'CHECK')),
  enabled             boolean NOT NULL,
  validated           boolean NOT NULL,
  relied_on           boolean NOT NULL,
  -- The text of a DEFAULT or CHECK.
  expression          text,
  referenced_table_id bigint,
  referenced_name     text COLLATE "C",
  update_rule         integer NOT NULL,
  delete_rule         integer NOT NULL,
  PRIMARY KEY (table_id, name),
  FOREIGN KEY (referenced_table_id, referenced_name) REFERENCES skep.constraints MATCH FULL
    ON DELETE CASCADE,
  CHECK ((kind = 'FOREIGN_KEY') = (referenced_name IS NOT NULL))
);

CREATE UNIQUE INDEX constraints_one_primary_key ON skep.constraints (table_id)
  WHERE kind = 'PRIMARY_KEY';

CREATE INDEX constraints_by_reference ON skep.constraints (referenced_table_id, referenced_name)
  WHERE referenced_table_id IS NOT NULL;

-- A table-level CHECK has no rows here.
CREATE TABLE skep.constraint_columns (
  table_id        bigint NOT NULL,
  constraint_name text COLLATE "C" NOT NULL,
  -- From 1, without gaps.
  position        integer NOT NULL,
  -- As the client sent it: in the same order as position, but it may have gaps.
  key_seq         integer NOT NULL,
  column_id       integer NOT NULL,
  PRIMARY KEY (table_id, constraint_name, position),
  FOREIGN KEY (table_id, constraint_name) REFERENCES skep.constraints ON DELETE CASCADE,
  -- Deferred, because dropping a table deletes its columns and its constraints in no set order.
  FOREIGN KEY (table_id, column_id) REFERENCES skep.columns DEFERRABLE INITIALLY DEFERRED
);

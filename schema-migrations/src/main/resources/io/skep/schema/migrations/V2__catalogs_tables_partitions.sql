-- Conventions for every table:
--   * Names are stored trimmed and in lower case, and compare by bytes (COLLATE "C").
--   * Text is stored with U+0000 written as U+0001 U+0001, and U+0001 as U+0001 U+0002.
--   * A bytea that holds a Hive struct is in Thrift's compact protocol.
--   * create_time and last_access_time are Hive's: whole seconds since the epoch.

CREATE TABLE skep.catalogs (
  id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name        text COLLATE "C" NOT NULL UNIQUE,
  description text,
  location    text NOT NULL,
  create_time integer NOT NULL
);

CREATE TABLE skep.databases (
  id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  catalog_id       bigint NOT NULL REFERENCES skep.catalogs,
  name             text COLLATE "C" NOT NULL,
  description      text,
  location         text NOT NULL,
  managed_location text,
  owner            text,
  owner_type       text,
  create_time      integer NOT NULL,
  parameters       jsonb NOT NULL,
  UNIQUE (catalog_id, name)
);

-- Free space on each page lets an Iceberg commit update its row without touching an index.
CREATE TABLE skep.tables (
  id                 bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  database_id        bigint NOT NULL REFERENCES skep.databases,
  name               text COLLATE "C" NOT NULL,
  -- Drawn at random by every change to this row or its columns. Equal tokens mean equal tables,
  -- also after a drop or a restore, where a counter would repeat.
  token              bigint NOT NULL,
  type               text NOT NULL,
  owner              text COLLATE "C",
  owner_type         text,
  create_time        integer NOT NULL,
  last_access_time   integer NOT NULL,
  retention          integer NOT NULL,
  rewrite_enabled    boolean NOT NULL,
  location           text,
  input_format       text,
  output_format      text,
  serde_library      text,
  -- The StorageDescriptor, less its columns and the four fields above.
  storage            bytea NOT NULL,
  parameters         jsonb NOT NULL,
  view_original_text text,
  view_expanded_text text,
  UNIQUE (database_id, name)
) WITH (fillfactor = 70);

CREATE INDEX tables_by_name ON skep.tables (name);
CREATE INDEX tables_rewritable ON skep.tables (database_id) WHERE rewrite_enabled;

-- A column keeps its id when it is renamed, retyped or moved, so that constraints follow it.
CREATE TABLE skep.columns (
  table_id      bigint NOT NULL REFERENCES skep.tables ON DELETE CASCADE,
  -- Unique within the table.
  id            integer NOT NULL,
  -- From 1, with the partition keys after the data columns.
  position      integer NOT NULL,
  partition_key boolean NOT NULL,
  name          text COLLATE "C" NOT NULL,
  type          text NOT NULL,
  comment       text,
  PRIMARY KEY (table_id, id)
);

-- When a Hive materialized view was last built, and from which tables.
CREATE TABLE skep.materializations (
  view_id        bigint PRIMARY KEY REFERENCES skep.tables,
  valid_txn_list text,
  -- Milliseconds since the epoch.
  built_at       bigint NOT NULL
);

CREATE TABLE skep.materialization_sources (
  view_id   bigint NOT NULL REFERENCES skep.materializations ON DELETE CASCADE,
  source_id bigint NOT NULL REFERENCES skep.tables,
  inserted  bigint NOT NULL,
  updated   bigint NOT NULL,
  deleted   bigint NOT NULL,
  PRIMARY KEY (view_id, source_id)
);

CREATE INDEX materialization_sources_by_source ON skep.materialization_sources (source_id);

-- The metadata files that an Iceberg table has pointed at, for telling a stale commit from a replay.
CREATE TABLE skep.pointer_history (
  table_id     bigint NOT NULL REFERENCES skep.tables ON DELETE CASCADE,
  pointer_hash bytea NOT NULL,
  -- Of the whole table as the commit submitted it. NULL where no commit set this pointer.
  commit_hash  bytea,
  recorded_at  timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (table_id, pointer_hash)
);

CREATE INDEX pointer_history_age ON skep.pointer_history USING brin (recorded_at);

-- What the partitions of one table have in common. A rename or a cascade rewrites these few rows.
-- Two rows may be equal: that costs a little space, and spares writers from waiting on each other.
CREATE TABLE skep.descriptors (
  id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  table_id bigint NOT NULL REFERENCES skep.tables ON DELETE CASCADE,
  -- SHA-256 of storage.
  hash     bytea NOT NULL,
  -- A StorageDescriptor with its maps in key order. Its location is only a prefix.
  storage  bytea NOT NULL,
  -- Repeats that location, for queries to read.
  prefix   text
);

CREATE INDEX descriptors_by_hash ON skep.descriptors (table_id, hash);

-- Tables that may have descriptors which no partition uses any more.
CREATE TABLE skep.descriptor_sweeps (
  table_id bigint NOT NULL
);

-- There are no foreign keys here, since each would cost a query per row. Instead every writer holds
-- a lock on the table's row: shared to change partitions, exclusive to delete descriptors.
CREATE TABLE skep.partitions (
  table_id         bigint NOT NULL,
  -- Stays through a rename. Rows that belong to a partition are keyed by (table_id, id).
  id               bigint GENERATED ALWAYS AS IDENTITY (CACHE 100),
  -- 0 for the partition of a view that has none.
  descriptor_id    bigint NOT NULL,
  create_time      integer NOT NULL,
  last_access_time integer NOT NULL,
  -- Hive's escaped form, such as day=2024-01-31/region=eu.
  name             text COLLATE "C" NOT NULL,
  key_values       text[] COLLATE "C" NOT NULL,
  -- Each value in a form whose byte order is the order of its key's type, so that filters need no
  -- casts. NULL where the value is not of that type.
  sort_keys        text[] COLLATE "C" NOT NULL,
  -- Follows the descriptor's prefix. NULL stands for a slash and the name.
  location_suffix  text,
  parameters       jsonb NOT NULL,
  PRIMARY KEY (table_id, name)
);

-- The "+ 0" lets a statement choose between this index and the primary key, which look alike to
-- the planner for a table that is not yet in its statistics.
CREATE INDEX partitions_by_leading_keys
  ON skep.partitions ((table_id + 0), (sort_keys[1]), (sort_keys[2]));

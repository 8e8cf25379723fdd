-- Permanent user-defined functions.
CREATE TABLE skep.functions (
  database_id    bigint NOT NULL REFERENCES skep.databases,
  name           text COLLATE "C" NOT NULL,
  type           text NOT NULL,
  class_name     text NOT NULL,
  owner          text,
  owner_type     text NOT NULL,
  create_time    integer NOT NULL,
  -- One element in each for every jar, file or archive, in the order given.
  resource_types text[] NOT NULL,
  resource_uris  text[] NOT NULL,
  PRIMARY KEY (database_id, name)
);

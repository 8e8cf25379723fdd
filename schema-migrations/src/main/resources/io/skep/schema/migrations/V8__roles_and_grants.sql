-- Roles and privileges are stored for engines to enforce. Unlike object names, the names of
-- principals keep their letter case.

CREATE TABLE skep.roles (
  name        text COLLATE "C" PRIMARY KEY,
  owner       text,
  create_time integer NOT NULL
);

CREATE TABLE skep.role_members (
  role_name      text COLLATE "C" NOT NULL REFERENCES skep.roles ON DELETE CASCADE,
  principal_name text COLLATE "C" NOT NULL,
  principal_type text NOT NULL,
  grantor        text,
  grantor_type   text,
  grant_option   boolean NOT NULL,
  create_time    integer NOT NULL,
  PRIMARY KEY (role_name, principal_name, principal_type)
);

CREATE INDEX role_members_by_principal ON skep.role_members (principal_name);

-- A grant refers to its object by id, so it follows renames. With no id at all it is global.
CREATE TABLE skep.grants (
  id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  database_id    bigint REFERENCES skep.databases ON DELETE CASCADE,
  table_id       bigint REFERENCES skep.tables ON DELETE CASCADE,
  -- No foreign key, which would cost a query for every dropped partition.
  partition_id   bigint,
  column_id      integer,
  -- No foreign key either: a new table may carry grants to a role that does not exist yet.
  principal_name text COLLATE "C" NOT NULL,
  principal_type text NOT NULL,
  privilege      text NOT NULL,
  grantor        text,
  grantor_type   text,
  grant_option   boolean NOT NULL,
  -- The system that the grant comes from, such as SQL or a Ranger plugin.
  authorizer     text,
  create_time    integer NOT NULL,
  FOREIGN KEY (table_id, column_id) REFERENCES skep.columns ON DELETE CASCADE,
  CHECK (database_id IS NULL OR table_id IS NULL),
  CHECK (table_id IS NOT NULL OR (partition_id IS NULL AND column_id IS NULL))
);

CREATE INDEX grants_by_database ON skep.grants (database_id) WHERE database_id IS NOT NULL;
CREATE INDEX grants_by_table ON skep.grants (table_id, partition_id);
CREATE INDEX grants_by_column ON skep.grants (table_id, column_id) WHERE column_id IS NOT NULL;
CREATE INDEX grants_by_principal ON skep.grants (principal_name);

INSERT INTO skep.roles (name, owner, create_time)
VALUES ('admin', 'admin', extract(epoch FROM now())), ('public', 'public', extract(epoch FROM now()));

INSERT INTO skep.grants (principal_name, principal_type, privilege, grantor, grantor_type,
                         grant_option, authorizer, create_time)
VALUES ('admin', 'ROLE', 'All', 'admin', 'ROLE', true, 'SQL', extract(epoch FROM now()));

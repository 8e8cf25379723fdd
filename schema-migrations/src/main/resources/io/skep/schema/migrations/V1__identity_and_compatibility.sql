-- The metastore's UUID, which clients use to tell one metastore from another.
CREATE TABLE skep.identity (
  uuid uuid NOT NULL
);
CREATE UNIQUE INDEX identity_has_one_row ON skep.identity ((true));
INSERT INTO skep.identity VALUES (gen_random_uuid());

-- Every migration adds a row that names the oldest server it still works with. A server is known by
-- the newest migration that it ships, and refuses to start below any oldest_server here.
CREATE TABLE skep.compatibility (
  migration     integer PRIMARY KEY,
  oldest_server integer NOT NULL,
  CHECK (oldest_server <= migration)
);

-- No release ended before migration 10, so the first nine have no older server to rule out.
INSERT INTO skep.compatibility SELECT migration, 1 FROM generate_series(1, 9) AS migration;

-- An eight-byte fingerprint of each file that the Hive table had, which tells it from a later one.
ALTER TABLE skep.conversions ADD COLUMN files bytea NOT NULL DEFAULT '';

INSERT INTO skep.compatibility (migration, oldest_server) VALUES (32, 20);

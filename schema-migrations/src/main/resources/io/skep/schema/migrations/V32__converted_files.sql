-- Eight-byte fingerprints of the files that the Hive table had, which tell them from later ones.
ALTER TABLE skep.conversions ADD COLUMN files bytea NOT NULL DEFAULT '';

INSERT INTO skep.compatibility (migration, oldest_server) VALUES (32, 20);

-- The SKIP_FOOTER of the load that read this part. If the file grows, those lines may turn out to
-- be rows.
ALTER TABLE skep.load_files ADD COLUMN footer_lines integer NOT NULL DEFAULT 0;

-- The same number for the part before this one.
ALTER TABLE skep.load_rejected_files ADD COLUMN footer_before integer NOT NULL DEFAULT 0;

INSERT INTO skep.compatibility (migration, oldest_server) VALUES (35, 20);

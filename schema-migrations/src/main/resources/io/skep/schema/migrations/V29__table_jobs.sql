-- Long statements such as OPTIMIZE share the rows of loads, in queues of their own.
ALTER TABLE skep.loads
  -- The statement's first words. NULL for a load.
  ADD COLUMN operation text,
  -- The rows that the statement returns, as JSON.
  ADD COLUMN report    text;

INSERT INTO skep.compatibility (migration, oldest_server) VALUES (29, 20);

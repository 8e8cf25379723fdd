-- Trino writes a table with merge-on-read deletes, in ORC. It has only format version 2.
CREATE SCHEMA iceberg.tidy_${engine}_${name};
CREATE TABLE iceberg.tidy_${engine}_${name}.t (id BIGINT, part INT, note VARCHAR, price DECIMAL(9, 2))
  WITH (partitioning = ARRAY['part'], format = 'ORC');
INSERT INTO iceberg.tidy_${engine}_${name}.t
  SELECT id, id % 2, 'n' || CAST(id AS VARCHAR), id FROM UNNEST(sequence(1, 50)) AS ids (id);
ALTER TABLE iceberg.tidy_${engine}_${name}.t SET PROPERTIES format = 'PARQUET';
INSERT INTO iceberg.tidy_${engine}_${name}.t
  SELECT id, id % 2, 'n' || CAST(id AS VARCHAR), id FROM UNNEST(sequence(51, 100)) AS ids (id);
DELETE FROM iceberg.tidy_${engine}_${name}.t WHERE id % 10 = 0;
UPDATE iceberg.tidy_${engine}_${name}.t SET price = 0 WHERE id = 7;

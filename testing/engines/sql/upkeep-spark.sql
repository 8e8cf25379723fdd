-- Spark writes a table of the format version ${name}, with merge-on-read deletes.
CREATE NAMESPACE iceberg.tidy_${engine}_${name};
CREATE TABLE iceberg.tidy_${engine}_${name}.t (id BIGINT, part INT, note STRING, price DECIMAL(9, 2))
  USING iceberg PARTITIONED BY (part) TBLPROPERTIES ('format-version' = '${name}',
  'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read');
INSERT INTO iceberg.tidy_${engine}_${name}.t SELECT id, id % 2, 'n' || id, id FROM range(1, 51);
INSERT INTO iceberg.tidy_${engine}_${name}.t SELECT id, id % 2, 'n' || id, id FROM range(51, 101);
DELETE FROM iceberg.tidy_${engine}_${name}.t WHERE id % 10 = 0;
UPDATE iceberg.tidy_${engine}_${name}.t SET price = 0 WHERE id = 7;

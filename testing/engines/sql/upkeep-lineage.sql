-- In format version 3, a row keeps its id and the sequence number of its last update.
CREATE TABLE iceberg.tidy_${engine}_3.kept (id BIGINT) USING iceberg
  TBLPROPERTIES ('format-version' = '3', 'write.delete.mode' = 'merge-on-read');
INSERT INTO iceberg.tidy_${engine}_3.kept SELECT * FROM range(0, 3, 1, 1);
INSERT INTO iceberg.tidy_${engine}_3.kept VALUES (3);
DELETE FROM iceberg.tidy_${engine}_3.kept WHERE id = 1;
SKEP OPTIMIZE TABLE tidy_${engine}_3.kept;
--~ Rewrote 2 data files as 1
SELECT id, _row_id, _last_updated_sequence_number FROM iceberg.tidy_${engine}_3.kept ORDER BY id;
--= 0 | 0 | 1
--= 2 | 2 | 1
--= 3 | 3 | 2

-- The engine reads the same rows before and after each of Skep's statements on its table.
SELECT count(*), sum(id), sum(price), count(DISTINCT note), max(note) FROM iceberg.tidy_${engine}_${name}.t;
--= 90 | 4500 | 4493.00 | 90 | n99
SKEP SELECT count(*) FROM tidy_${engine}_${name}.t;
--= 90
SKEP ALTER TABLE tidy_${engine}_${name}.t RENAME COLUMN note TO remark;
SKEP ALTER TABLE tidy_${engine}_${name}.t ADD COLUMNS (unit STRING);
SKEP ALTER TABLE tidy_${engine}_${name}.t ALTER COLUMN price TYPE DECIMAL(20, 2);
SELECT count(*), sum(id), sum(price), count(DISTINCT remark), max(remark) FROM iceberg.tidy_${engine}_${name}.t;
--= 90 | 4500 | 4493.00 | 90 | n99
SKEP ALTER TABLE tidy_${engine}_${name}.t ADD CONSTRAINT one UNIQUE (id) DISABLE NOVALIDATE;
SKEP ALTER TABLE tidy_${engine}_${name}.t VALIDATE CONSTRAINT one;

SKEP OPTIMIZE TABLE tidy_${engine}_${name}.t;
--~ Rewrote 5 data files as 2
SELECT count(*), sum(id), sum(price), count(DISTINCT remark), max(remark) FROM iceberg.tidy_${engine}_${name}.t;
--= 90 | 4500 | 4493.00 | 90 | n99
SELECT id, part, remark, price FROM iceberg.tidy_${engine}_${name}.t WHERE id IN (7, 10, 52) AND unit IS NULL ORDER BY id;
--= 7 | 1 | n7 | 0.00
--= 52 | 0 | n52 | 52.00
SKEP VACUUM TABLE tidy_${engine}_${name}.t EXPIRE SNAPSHOTS OLDER_THAN '2999-01-01';
SKEP VACUUM TABLE tidy_${engine}_${name}.t REMOVE ORPHAN FILES;
SELECT count(*), sum(id), sum(price), count(DISTINCT remark), max(remark) FROM iceberg.tidy_${engine}_${name}.t;
--= 90 | 4500 | 4493.00 | 90 | n99

-- The engine goes on with the new files, and a new layout takes its deletes along.
DELETE FROM iceberg.tidy_${engine}_${name}.t WHERE id = 1;
SKEP ALTER TABLE tidy_${engine}_${name}.t DROP PARTITION FIELD part;
SKEP ALTER TABLE tidy_${engine}_${name}.t WRITE ORDERED BY remark DESC;
SKEP ALTER TABLE tidy_${engine}_${name}.t DROP COLUMN unit;
SELECT count(*), sum(id), sum(price), count(DISTINCT remark), max(remark) FROM iceberg.tidy_${engine}_${name}.t;
--= 89 | 4499 | 4492.00 | 89 | n99
SKEP OPTIMIZE TABLE tidy_${engine}_${name}.t;
--~ Rewrote 2 data files as 1
SELECT count(*), sum(id), sum(price), count(DISTINCT remark), max(remark) FROM iceberg.tidy_${engine}_${name}.t;
--= 89 | 4499 | 4492.00 | 89 | n99

-- Its commits succeed beside an OPTIMIZE that never rests for long.
MEANWHILE OPTIMIZE TABLE tidy_${engine}_${name}.t;
INSERT INTO iceberg.tidy_${engine}_${name}.t VALUES (101, 1, 'a', 1);
INSERT INTO iceberg.tidy_${engine}_${name}.t VALUES (102, 0, 'b', 1);
INSERT INTO iceberg.tidy_${engine}_${name}.t VALUES (103, 1, 'c', 1);
SKEP SELECT count(*) FROM tidy_${engine}_${name}.t;
--= 92
SELECT count(*), sum(id), sum(price), count(DISTINCT remark), max(remark) FROM iceberg.tidy_${engine}_${name}.t;
--= 92 | 4805 | 4495.00 | 92 | n99

SKEP SHOW SNAPSHOTS tidy_${engine}_${name}.t;
--~ ^[^,]+,(\d+),
SKEP TRUNCATE TABLE tidy_${engine}_${name}.t;
SELECT count(*) FROM iceberg.tidy_${engine}_${name}.t;
--= 0

-- A rollback takes back the TRUNCATE, and then the engine's own delete files. The engine goes on from there.
SKEP ROLLBACK TABLE tidy_${engine}_${name}.t TO SNAPSHOT '${captured}';
SELECT count(*), sum(id), sum(price), count(DISTINCT remark), max(remark) FROM iceberg.tidy_${engine}_${name}.t;
--= 92 | 4805 | 4495.00 | 92 | n99
DELETE FROM iceberg.tidy_${engine}_${name}.t WHERE id = 2;
SELECT count(*), sum(id), sum(price), count(DISTINCT remark), max(remark) FROM iceberg.tidy_${engine}_${name}.t;
--= 91 | 4803 | 4493.00 | 91 | n99
SKEP ROLLBACK TABLE tidy_${engine}_${name}.t TO SNAPSHOT '${captured}';
SELECT count(*), sum(id), sum(price), count(DISTINCT remark), max(remark) FROM iceberg.tidy_${engine}_${name}.t;
--= 92 | 4805 | 4495.00 | 92 | n99
DELETE FROM iceberg.tidy_${engine}_${name}.t WHERE id = 3;
SKEP VACUUM TABLE tidy_${engine}_${name}.t EXPIRE SNAPSHOTS OLDER_THAN '2999-01-01';
SELECT count(*), sum(id), sum(price), count(DISTINCT remark), max(remark) FROM iceberg.tidy_${engine}_${name}.t;
--= 91 | 4802 | 4492.00 | 91 | n99

CREATE DATABASE ${name} COMMENT 'bees';
--+ ${name}.db
USE ${name};

-- A managed, partitioned table.
CREATE TABLE harvest (hive INT, kilos DECIMAL(5, 1)) PARTITIONED BY (site STRING, yr INT) STORED AS PARQUET;
INSERT INTO harvest VALUES (1, 20.5, 'north', 2023), (2, 18.0, 'north', 2024), (3, 31.5, 'south/east', 2024);
--+ ${name}.db/harvest/site=south%2Feast/yr=2024
SELECT hive FROM harvest WHERE site = 'north' AND yr > 2023;
--= 2
SELECT sum(kilos) FROM harvest WHERE site LIKE 'sou%' OR yr IN (2022, 2023);
--= 52.0
INSERT OVERWRITE harvest PARTITION (site = 'north', yr = 2024) VALUES (4, 9.5);
ALTER TABLE harvest PARTITION (site = 'north', yr = 2023) RENAME TO PARTITION (site = 'west', yr = 2023);
--+ ${name}.db/harvest/site=west/yr=2023
ALTER TABLE harvest DROP PARTITION (site = 'south/east');
--- ${name}.db/harvest/site=south%2Feast
ALTER TABLE harvest ADD COLUMNS (note STRING);
ALTER TABLE harvest RENAME TO yields;
--+ ${name}.db/yields/site=north/yr=2024
--- ${name}.db/harvest
SELECT hive, note, site FROM yields ORDER BY hive;
--= 1 | null | west
--= 4 | null | north
ANALYZE TABLE yields COMPUTE STATISTICS;
DESCRIBE EXTENDED yields;
--~ Statistics.* 2 rows
CREATE TABLE yields (x INT) STORED AS PARQUET;
--! already exists

-- An external table over the same files, and a view.
CREATE EXTERNAL TABLE mirror (hive INT) PARTITIONED BY (site STRING, yr INT) STORED AS PARQUET
  LOCATION '${warehouse}/${name}.db/yields';
MSCK REPAIR TABLE mirror;
CREATE VIEW recent AS SELECT hive FROM mirror WHERE yr = 2024;
SELECT * FROM recent;
--= 4
DROP VIEW recent;
DROP TABLE mirror;
--+ ${name}.db/yields/site=north/yr=2024
-- The files are set aside for an undrop of either table. A new table must not take them for its rows.
DROP TABLE yields;
--- ${name}.db/yields/site=north/yr=2024
CREATE TABLE yields (x INT) STORED AS PARQUET;
SELECT count(*) FROM yields;
--= 0
DROP TABLE yields;

-- Iceberg.
CREATE TABLE iceberg.${name}.queens (id INT, born DATE) USING iceberg PARTITIONED BY (years(born));
INSERT INTO iceberg.${name}.queens VALUES (1, DATE '2023-05-01'), (2, DATE '2024-06-01');
ALTER TABLE iceberg.${name}.queens ADD COLUMN mark STRING;
UPDATE iceberg.${name}.queens SET mark = 'green' WHERE id = 2;
DELETE FROM iceberg.${name}.queens WHERE id = 1;
ALTER TABLE iceberg.${name}.queens RENAME TO ${name}.marked;
SELECT * FROM iceberg.${name}.marked;
--= 2 | 2024-06-01 | green
SELECT count(*) FROM iceberg.${name}.marked.snapshots;
--= 3
DROP TABLE iceberg.${name}.marked PURGE;

SHOW TABLES;
--=
USE default;
DROP DATABASE ${name};
--- ${name}.db/yields

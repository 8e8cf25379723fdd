-- Runs once for each format, on a data source table and on a Hive table.
CREATE DATABASE convert_${engine}_${name};
USE convert_${engine}_${name};

CREATE TABLE source (Id INT, small SMALLINT, price DECIMAL(9,2), at TIMESTAMP, tags ARRAY<STRING>,
  spot STRUCT<X: INT, y: STRING>, attrs MAP<STRING, INT>, site STRING, day DATE)
  USING ${name} PARTITIONED BY (site, day);
INSERT INTO source VALUES
  (1, 10, 1.50, TIMESTAMP '2024-01-02 03:04:05.000006', array('a', NULL), struct(1, 'p'), map('k', 1), 'south/east', DATE '2024-02-29'),
  (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
ALTER TABLE source ADD COLUMNS (note STRING);
CREATE TABLE serde STORED AS ${name} AS SELECT * FROM source;

SKEP ALTER TABLE convert_${engine}_${name}.source CONVERT TO ICEBERG;
SKEP ALTER TABLE convert_${engine}_${name}.serde CONVERT TO ICEBERG;
CREATE OR REPLACE TEMPORARY VIEW converted AS
  SELECT * FROM iceberg.convert_${engine}_${name}.source UNION ALL SELECT * FROM iceberg.convert_${engine}_${name}.serde;
SELECT Id, small, price, string(at), string(tags), spot.X, spot.y, attrs['k'], note, site, string(day), count(*)
  FROM converted GROUP BY ALL ORDER BY Id;
--= 1 | 10 | 1.50 | 2024-01-02 03:04:05.000006 | [a, null] | 1 | p | 1 | null | south/east | 2024-02-29 | 2
--= 2 | null | null | null | null | null | null | null | null | null | null | 2
SELECT count(*) FROM converted WHERE at > '2024-01-02 03:04:05' AND price = 1.5 AND small = 10 AND site = 'south/east';
--= 2
SELECT count(*) FROM converted WHERE price IS NULL AND note IS NULL AND day IS NULL;
--= 2

-- One goes back, and takes Hive's writes again.
SKEP ALTER TABLE convert_${engine}_${name}.source CONVERT TO HIVE;
--- convert_${engine}_${name}.db/source/metadata
REFRESH TABLE source;
INSERT INTO source (Id, site, day) VALUES (3, 'west', DATE '2024-03-01');
SELECT Id, site FROM source ORDER BY Id;
--= 1 | south/east
--= 2 | null
--= 3 | west
SKEP ALTER TABLE convert_${engine}_${name}.source CONVERT TO ICEBERG;

-- The other takes Iceberg's, and then cannot go back.
DELETE FROM iceberg.convert_${engine}_${name}.serde WHERE Id = 2;
SKEP OPTIMIZE TABLE convert_${engine}_${name}.serde;
SELECT Id, spot.X FROM iceberg.convert_${engine}_${name}.serde;
--= 1 | 1
SKEP ALTER TABLE convert_${engine}_${name}.serde CONVERT TO HIVE;
--! has been written
USE default;

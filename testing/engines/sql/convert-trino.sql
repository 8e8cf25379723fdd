-- Runs once for each format.
CREATE SCHEMA hive.convert_trino_${name};
CREATE TABLE hive.convert_trino_${name}.t WITH (format = '${name}', partitioned_by = ARRAY['site']) AS
  SELECT * FROM (VALUES
    (1, CAST('one' AS VARCHAR(5)), DECIMAL '1.50', DATE '2024-02-29', ARRAY['a', NULL], CAST(ROW(1, 'p') AS ROW(x INT, y VARCHAR)),
      MAP(ARRAY[VARCHAR 'k'], ARRAY[1]), VARCHAR 'south/east'),
    (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL)) AS v (id, word, price, day, tags, spot, attrs, site);

SKEP ALTER TABLE convert_trino_${name}.t SET TBLPROPERTIES ('skep.convert.allow-partitioned-avro' = 'true');
SKEP ALTER TABLE convert_trino_${name}.t CONVERT TO ICEBERG;
SELECT id, word, price, day, array_join(tags, ',', '-'), spot.x, spot.y, attrs['k']
  FROM iceberg.convert_trino_${name}.t ORDER BY id;
--= 1 | one | 1.50 | 2024-02-29 | a,- | 1 | p | 1
--= 2 | null | null | null | null | null | null | null
SELECT id FROM iceberg.convert_trino_${name}.t WHERE word = 'one' AND price = 1.5 AND day > DATE '2024-01-01';
--= 1
SELECT id FROM iceberg.convert_trino_${name}.t WHERE site = 'south/east';
--= 1

SKEP ALTER TABLE convert_trino_${name}.t CONVERT TO HIVE;
INSERT INTO hive.convert_trino_${name}.t (id, site) VALUES (3, 'west');
SKEP ALTER TABLE convert_trino_${name}.t CONVERT TO ICEBERG;
INSERT INTO iceberg.convert_trino_${name}.t (id, site) VALUES (4, 'west');
DELETE FROM iceberg.convert_trino_${name}.t WHERE id = 1;
-- Trino 434 takes an Avro file's partition keys only from its columns, which a rewrite adds.
SKEP OPTIMIZE TABLE convert_trino_${name}.t REWRITE ALL;
SELECT id, site FROM iceberg.convert_trino_${name}.t ORDER BY id;
--= 2 | null
--= 3 | west
--= 4 | west

-- A table without partitions needs neither the property nor the rewrite.
CREATE TABLE hive.convert_trino_${name}.flat WITH (format = '${name}') AS SELECT 1 AS id, VARCHAR 'west' AS site;
SKEP ALTER TABLE convert_trino_${name}.flat CONVERT TO ICEBERG;
SELECT id, site FROM iceberg.convert_trino_${name}.flat;
--= 1 | west

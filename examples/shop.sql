CREATE DATABASE IF NOT EXISTS shop;

CREATE TABLE IF NOT EXISTS shop.orders (
  id      BIGINT NOT NULL PRIMARY KEY,
  placed  DATE,
  product STRING,
  jars    INT DEFAULT 1 CHECK (jars > 0),
  total   DECIMAL(9, 2)
) PARTITIONED BY (month(placed));

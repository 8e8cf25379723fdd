package io.skep.copy.statement;

public enum FileFormat {
  CSV,
  JSON,
  PARQUET
}

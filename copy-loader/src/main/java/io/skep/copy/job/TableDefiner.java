package io.skep.copy.job;

import io.skep.iceberg.NewTable;
import org.apache.iceberg.Schema;

/** Reads the first part of a CREATE TABLE ... AS, once the columns are known. */
@FunctionalInterface
public interface TableDefiner {
  /** A fault is a {@link MetastoreException}. */
  NewTable define(String sql, Schema columns);
}

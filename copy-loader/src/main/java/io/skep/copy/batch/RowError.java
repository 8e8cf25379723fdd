package io.skep.copy.batch;

import io.skep.core.model.Names;
import org.jspecify.annotations.Nullable;

/**
 * Why a record was rejected.
 *
 * @param line where the record starts, from 1. In Parquet, the row's number
 * @param column null if the record as a whole is at fault
 * @param value shortened
 */
public record RowError(long line, @Nullable String column, @Nullable String value, String reason) {
  public RowError {
    value = value == null ? null : Names.abbreviate(value);
  }

  public String describe(String file) {
    return file
        + (line > 0 ? ", line " + line : "")
        + (column == null ? "" : ", column " + column)
        + (value == null ? "" : ", value '" + value + "'")
        + ": "
        + reason;
  }
}

package io.skep.copy.format.parquet;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.Casts;
import io.skep.copy.convert.ValueCast;
import io.skep.copy.format.Input;
import io.skep.copy.format.typed.ColumnAdapter;

/**
 * A column of the file, and the column of the batch that it fills.
 *
 * @param index among the batch's columns
 * @param cast from the shape's type to the input's
 */
record Target(int index, Input input, Field field, Shape shape, ValueCast cast) {
  static Target of(int index, Input input, Field field, Shape shape, Casts casts) {
    Casts fitting = isDecimal(field) ? casts.withDecimalPoint() : casts;
    return new Target(
        index, input, field, shape, ColumnAdapter.cast(field.name(), shape.type(), input, fitting));
  }

  /** A decimal of more than 38 digits is read as text. */
  private static boolean isDecimal(Field field) {
    return field.element().isSetPrecision();
  }

  /** Adds a value to the batch's column, or rejects its row. */
  void add(Vector values, int valueRow, Batch batch) {
    cast.addOrReject(values, valueRow, batch.column(index), batch, input.column());
  }
}

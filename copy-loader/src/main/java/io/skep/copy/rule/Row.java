package io.skep.copy.rule;

import io.skep.copy.batch.Vector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The row that one thread is evaluating. */
final class Row {
  private final List<Vector> columns;
  private int index;
  private @Nullable Object subject;

  Row(List<Vector> columns) {
    this.columns = List.copyOf(columns);
  }

  /** For an expression that names no column. */
  static Row none() {
    return new Row(List.of());
  }

  Vector column(int column) {
    return columns.get(column);
  }

  int index() {
    return index;
  }

  void moveTo(int row) {
    index = row;
  }

  /** See {@link Expr#once}. */
  @Nullable Object subject() {
    return subject;
  }

  @Nullable Object evaluateWith(@Nullable Object value, Expr body) {
    Object outer = subject;
    subject = value;
    try {
      return body.at(this);
    } finally {
      subject = outer;
    }
  }
}

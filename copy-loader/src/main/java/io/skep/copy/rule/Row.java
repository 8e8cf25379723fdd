package io.skep.copy.rule;

import io.skep.copy.batch.Vector;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** The row that one thread is evaluating. */
final class Row {
  private final List<Vector> columns;
  private final long recordsBefore;
  private final List<@Nullable Vector> scratch = new ArrayList<>();
  private final List<Object> secondTimes = new ArrayList<>();
  private int index;
  private @Nullable Object subject;

  Row(List<Vector> columns) {
    this(columns, 0);
  }

  Row(List<Vector> columns, long recordsBefore) {
    this.columns = List.copyOf(columns);
    this.recordsBefore = recordsBefore;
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
    secondTimes.clear();
  }

  /** The record's place in its file, from 1. */
  long number() {
    return recordsBefore + index + 1;
  }

  /** An empty vector. Each part of an expression that needs one has a slot of its own. */
  Vector scratch(int slot, Type type) {
    while (scratch.size() <= slot) {
      scratch.add(null);
    }
    Vector vector = scratch.get(slot);
    if (vector == null) {
      vector = new Vector(type);
      scratch.set(slot, vector);
    }
    vector.truncate(0);
    return vector;
  }

  /** Remembers that this very object is a time that the clocks showed for the second time. */
  void markSecond(LocalDateTime time) {
    secondTimes.add(time);
  }

  boolean isSecond(Object time) {
    return !secondTimes.isEmpty() && secondTimes.stream().anyMatch(marked -> marked == time);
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

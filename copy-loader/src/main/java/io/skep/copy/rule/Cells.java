package io.skep.copy.rule;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.Locale;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Expressions that read a column, or a part of a nested value. */
final class Cells {
  record Cell(Vector vector, int row) {
    int start() {
      return vector.start(row);
    }

    int end() {
      return vector.end(row);
    }
  }

  private Cells() {}

  static Expr column(int column, Type type) {
    return new Expr(
        ValueType.of(type), row -> read(row.column(column), row.index()), false, column);
  }

  /** The struct is a part of one of the columns. */
  static Expr field(Expr struct, String name, Fields columns) {
    Fields fields = columns.nested(nested(struct, Type.TypeID.STRUCT));
    int index = fields.indexOf(name);
    if (index < 0) {
      throw new Unevaluable("the struct has no field " + name);
    }
    return struct.map(
        ValueType.of(fields.get(index).type()),
        value -> read(((Cell) value).vector().child(index), ((Cell) value).row()));
  }

  /** Lists count from 0. What is not there is NULL. */
  static Expr subscript(Expr collection, Expr key) {
    if (is(collection, Type.TypeID.MAP)) {
      Type valueType = nested(collection, Type.TypeID.MAP).asMapType().valueType();
      return find(
          collection,
          key,
          ValueType.of(valueType),
          (cell, at) -> at < 0 ? null : read(cell.vector().child(1), at));
    }
    return collection.combine(
        key.as(Kind.INTEGER),
        ValueType.of(nested(collection, Type.TypeID.LIST).asListType().elementType()),
        (value, position) -> {
          Cell list = (Cell) value;
          long index = (Long) position;
          return index < 0 || index >= list.end() - list.start()
              ? null
              : read(list.vector().child(0), list.start() + (int) index);
        });
  }

  static Expr arrayContains(Expr list, Expr item) {
    nested(list, Type.TypeID.LIST);
    return find(list, item, ValueType.BOOLEAN, (cell, at) -> at >= 0);
  }

  /** The size of NULL is -1, as in Hive's {@code GenericUDFSize}. */
  static Expr size(Expr collection) {
    nested(collection, is(collection, Type.TypeID.MAP) ? Type.TypeID.MAP : Type.TypeID.LIST);
    return Expr.varying(
        ValueType.INT,
        row -> collection.at(row) instanceof Cell cell ? (long) cell.end() - cell.start() : -1L);
  }

  @FunctionalInterface
  private interface Found {
    @Nullable Object of(Cell collection, int position);
  }

  /** Looks among a list's elements or a map's keys. The position is negative if it is not there. */
  private static Expr find(Expr collection, Expr given, ValueType result, Found found) {
    Type first = requireNonNull(collection.type().stored()).asNestedType().fields().get(0).type();
    Expr candidate = Expr.varying(ValueType.of(first), Row::subject);
    Expr item = Origin.beside(given, candidate);
    Kind kind = Conversions.forComparison(candidate.type(), item.type());
    Expr converted = candidate.as(kind);
    Comparator<Object> order = Comparisons.order(kind);
    return collection.combine(
        item.as(kind),
        result,
        (value, wanted) -> {
          Cell cell = (Cell) value;
          Row scratch = Row.none();
          for (int at = cell.start(); at < cell.end(); at++) {
            Object one = scratch.evaluateWith(read(cell.vector().child(0), at), converted);
            if (one != null && order.compare(one, wanted) == 0) {
              return found.of(cell, at);
            }
          }
          return found.of(cell, -1);
        });
  }

  private static boolean is(Expr value, Type.TypeID expected) {
    Type stored = value.type().stored();
    return stored != null && stored.typeId() == expected;
  }

  private static Type.NestedType nested(Expr value, Type.TypeID expected) {
    if (!is(value, expected)) {
      throw new Unevaluable(
          "the %s is not a %s"
              .formatted(value.type().label(), expected.name().toLowerCase(Locale.ROOT)));
    }
    return requireNonNull(value.type().stored()).asNestedType();
  }

  static @Nullable Object read(Vector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    }
    return switch (vector.type().typeId()) {
      case INTEGER, LONG -> vector.getLong(row);
      case FLOAT -> (double) Float.intBitsToFloat((int) vector.getLong(row));
      case DATE -> LocalDate.ofEpochDay(vector.getLong(row));
      case TIME -> DateTimeUtil.timeFromMicros(vector.getLong(row));
      case TIMESTAMP -> DateTimeUtil.timestampFromMicros(vector.getLong(row));
      case TIMESTAMP_NANO -> DateTimeUtil.timestampFromNanos(vector.getLong(row));
      case UUID -> String.valueOf(Values.get(vector, row));
      case STRUCT, LIST, MAP, VARIANT -> new Cell(vector, row);
      default -> Values.get(vector, row);
    };
  }
}

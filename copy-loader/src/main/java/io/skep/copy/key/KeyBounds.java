package io.skep.copy.key;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.core.jobs.Batches;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Turns the keys that are looked for into a filter, by which Iceberg passes over the partitions and
 * files that hold none of them. A few keys are listed, and many are known by their range.
 */
final class KeyBounds {
  /** Iceberg's {@code InclusiveMetricsEvaluator} does not look at a longer list. */
  private static final int LONGEST_LIST = 200;

  private static final int MOST_LISTED = 10_000;
  private static final long MOST_LISTED_BYTES = 2 << 20;

  private final List<Type> types;

  /** Each holds one value, once there is a key. */
  private final List<Vector> lowest;

  private final List<Vector> highest;
  private @Nullable Set<List<Object>> listed = new LinkedHashSet<>();
  private long bytes;

  KeyBounds(List<Type> types) {
    this.types = types;
    this.lowest = types.stream().map(Vector::new).toList();
    this.highest = types.stream().map(Vector::new).toList();
  }

  /** The key has no NULL, and takes so many bytes. */
  void add(List<Vector> key, int row, int length) {
    for (int i = 0; i < key.size(); i++) {
      extend(lowest.get(i), key.get(i), row, -1);
      extend(highest.get(i), key.get(i), row, 1);
    }
    if (listed != null) {
      bytes += length;
      listed.add(key.stream().map(values -> valueOf(values, row)).toList());
      if (listed.size() > MOST_LISTED || bytes > MOST_LISTED_BYTES) {
        listed = null;
      }
    }
  }

  /** True of at least every row whose values in these columns are one of the keys. */
  Expression filter(List<NestedField> columns) {
    if (listed == null) {
      return all(
          columns,
          (name, i) ->
              Expressions.and(
                  Expressions.greaterThanOrEqual(name, valueOf(lowest.get(i), 0)),
                  Expressions.lessThanOrEqual(name, valueOf(highest.get(i), 0))));
    }
    // Only a list of one keeps together the parts of a composite key.
    int length = columns.size() == 1 ? LONGEST_LIST : 1 + listed.size() / LONGEST_LIST;
    Expression any = Expressions.alwaysFalse();
    for (List<List<Object>> keys : Batches.slices(List.copyOf(listed), length)) {
      Expression these =
          all(
              columns,
              (name, i) -> Expressions.in(name, keys.stream().map(it -> it.get(i)).toList()));
      any = Expressions.or(any, these);
    }
    return any;
  }

  private Expression all(List<NestedField> columns, BiFunction<String, Integer, Expression> test) {
    Expression all = Expressions.alwaysTrue();
    for (int i = 0; i < columns.size(); i++) {
      if (hasSureBounds(types.get(i))) {
        all = Expressions.and(all, test.apply(columns.get(i).name(), i));
      }
    }
    return all;
  }

  /** Writers disagree on the order of UUIDs, and bounds leave out NaN and tell the zeros apart. */
  private static boolean hasSureBounds(Type type) {
    return switch (type.typeId()) {
      case UUID, FLOAT, DOUBLE, FIXED -> false;
      default -> true;
    };
  }

  /** Iceberg would read a plain number as microseconds. */
  private static Object valueOf(Vector values, int row) {
    return values.type().typeId() == Type.TypeID.TIMESTAMP_NANO
        ? Expressions.nanos(values.getLong(row))
        : requireNonNull(Values.get(values, row));
  }

  private static void extend(Vector bound, Vector values, int row, int direction) {
    if (bound.size() == 0 || Integer.signum(compare(values, row, bound)) == direction) {
      bound.truncate(0);
      bound.addFrom(values, row);
    }
  }

  private static int compare(Vector values, int row, Vector bound) {
    if (values.layout() == Vector.Layout.LONG) {
      return Long.compare(values.getLong(row), bound.getLong(0));
    }
    int start = values.start(row);
    if (values.type().typeId() == Type.TypeID.DECIMAL
        && values.bytes()[start] != bound.bytes()[0]) {
      return Byte.compare(values.bytes()[start], bound.bytes()[0]);
    }
    return Arrays.compareUnsigned(
        values.bytes(), start, values.end(row), bound.bytes(), 0, bound.end(0));
  }
}

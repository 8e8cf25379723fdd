package io.skep.copy.rule;

import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.iceberg.types.Comparators;

/** The comparison operators. NaN equals itself and is above all numbers, as in Hive. */
final class Comparisons {
  private Comparisons() {}

  static Expr compare(Expr first, String operator, Expr second) {
    Expr left = Origin.beside(first, second);
    Expr right = Origin.beside(second, first);
    if (operator.equals("<=>")) {
      return notDistinct(left, right);
    }
    IntPredicate holds =
        switch (operator) {
          case "=", "==" -> sign -> sign == 0;
          case "<>", "!=" -> sign -> sign != 0;
          case "<" -> sign -> sign < 0;
          case "<=" -> sign -> sign <= 0;
          case ">" -> sign -> sign > 0;
          case ">=" -> sign -> sign >= 0;
          default -> throw new IllegalArgumentException(operator);
        };
    Kind kind = Conversions.forComparison(left.type(), right.type());
    Coercions coercions = Origin.coercionsOf(List.of(left, right));
    boolean ordersTexts =
        left.kind() == Kind.STRING
            && right.kind() == Kind.STRING
            && holds.test(1) != holds.test(-1);
    Expr ordered = coercions != null && ordersTexts ? coercions.order(left, right, holds) : null;
    if (ordered != null) {
      return ordered;
    }
    Comparator<Object> order = order(kind);
    Expr.Binary general = (one, other) -> holds.test(order.compare(one, other));
    return ColumnComparisons.of(left, right, kind, holds)
        .or(() -> ColumnComparisons.of(right, left, kind, sign -> holds.test(-sign)))
        .orElseGet(() -> left.as(kind).combine(right.as(kind), ValueType.BOOLEAN, general));
  }

  static Comparator<Object> order(Kind kind) {
    return switch (kind) {
      case FLOAT, DOUBLE -> (one, other) -> compare((Double) one, (Double) other);
      case STRING -> Comparator.comparing(String.class::cast, Comparators.charSequences());
      case BINARY -> Comparator.comparing(ByteBuffer.class::cast, Comparators.unsignedBytes());
      default -> Comparisons::compareNaturally;
    };
  }

  static int compare(double one, double other) {
    return one == other ? 0 : Double.compare(one, other);
  }

  @SuppressWarnings("unchecked") // Both are of one kind, and so of one class.
  private static int compareNaturally(Object one, Object other) {
    return ((Comparable<Object>) one).compareTo(other);
  }

  private static Expr notDistinct(Expr left, Expr right) {
    Kind kind = Conversions.forComparison(left.type(), right.type());
    Comparator<Object> order = order(kind);
    Expr first = left.as(kind);
    Expr second = right.as(kind);
    return Expr.of(
        ValueType.BOOLEAN,
        List.of(first, second),
        row -> {
          Object one = first.at(row);
          Object other = second.at(row);
          return (one == null || other == null)
              ? (one == null && other == null)
              : order.compare(one, other) == 0;
        });
  }
}

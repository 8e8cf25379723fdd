package io.skep.copy.rule;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.Vector;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** The binary operators. Division by zero gives NULL, as in Hive's {@code GenericUDFOPDivide}. */
final class Arithmetic {
  private static final int LEAST_QUOTIENT_SCALE = 6;

  private static final MathContext QUOTIENT_DIGITS = new MathContext(ValueType.MAX_DIGITS + 2);

  private Arithmetic() {}

  /** As in Hive's {@code IdentifiersParser.g}. A higher number binds more tightly. */
  static int precedence(String operator) {
    return switch (operator) {
      case "|" -> 1;
      case "&" -> 2;
      case "||" -> 3;
      case "+", "-" -> 4;
      case "^" -> 6;
      default -> 5;
    };
  }

  static Expr apply(Expr left, String operator, Expr right) {
    return switch (operator) {
      case "||" -> StringFunctions.concat(List.of(left, right));
      case "&" -> bitwise(left, right, (one, other) -> one & other);
      case "|" -> bitwise(left, right, (one, other) -> one | other);
      case "^" -> bitwise(left, right, (one, other) -> one ^ other);
      default ->
          Intervals.involves(left) || Intervals.involves(right)
              ? Intervals.apply(Origin.beside(left, right), operator, Origin.beside(right, left))
              : ofNumbers(left, operator, right);
    };
  }

  /** In a load's SELECT, a quotient of exact numbers never passes through a double. */
  private static Expr ofNumbers(Expr left, String operator, Expr right) {
    Coercions load = Origin.coercionsOf(List.of(left, right));
    Expr one = Conversions.number(left);
    Expr other = Conversions.number(right);
    if (load != null && operator.equals("/") && one.kind().isExact() && other.kind().isExact()) {
      load.expectQuotient();
      return one.as(Kind.DECIMAL)
          .combine(
              other.as(Kind.DECIMAL),
              exactType(Kind.DECIMAL, one.type(), operator, other.type()),
              (dividend, divisor) -> quotient((BigDecimal) dividend, (BigDecimal) divisor));
    }
    Expr result = numbers(one, operator, other);
    boolean texts = left.kind() == Kind.STRING && right.kind() == Kind.STRING;
    return load != null && texts && operator.equals("-")
        ? load.difference(left, right, result)
        : result;
  }

  /** The digits of text are not known beforehand, so its type cannot give the scale. */
  private static @Nullable Object quotient(BigDecimal dividend, BigDecimal divisor) {
    if (divisor.signum() == 0) {
      return null;
    }
    // The general way is slow for a quotient that soon ends, since it drops its zeros one by one.
    int least = dividend.scale() - divisor.scale();
    int room = Vector.MAX_LONG_DIGITS - dividend.precision();
    if (room > 0) {
      BigDecimal brief = dividend.divide(divisor, least + room, RoundingMode.DOWN);
      if (brief.multiply(divisor).compareTo(dividend) == 0) {
        BigDecimal bare = brief.stripTrailingZeros();
        return bare.scale() < least ? bare.setScale(least, RoundingMode.UNNECESSARY) : bare;
      }
    }
    return dividend.divide(divisor, QUOTIENT_DIGITS);
  }

  static Expr signed(String sign, Expr value) {
    if (sign.equals("~")) {
      return bitwise(value, Expr.constant(ValueType.INT, -1L), (one, other) -> one ^ other);
    }
    if (Intervals.isInterval(value)) {
      return sign.equals("-") ? Intervals.negate(value) : value;
    }
    Expr number = Conversions.number(value);
    if (sign.equals("+")) {
      return number;
    }
    return number.map(
        number.type(),
        switch (number.kind()) {
          case INTEGER -> one -> Math.negateExact((Long) one);
          case DECIMAL -> one -> ((BigDecimal) one).negate();
          default -> one -> -(Double) one;
        });
  }

  private static Expr bitwise(Expr left, Expr right, LongBinaryOperator operator) {
    Expr.Binary bits = (one, other) -> operator.applyAsLong((Long) one, (Long) other);
    return left.as(Kind.INTEGER).combine(right.as(Kind.INTEGER), ValueType.BIGINT, bits);
  }

  private static Expr numbers(Expr left, String operator, Expr right) {
    Kind wider = requireNonNull(Conversions.wider(left.kind(), right.kind()));
    Kind kind = operator.equals("/") && wider != Kind.DECIMAL ? Kind.DOUBLE : wider;
    ValueType type =
        operator.equals("div")
            ? ValueType.BIGINT
            : kind.isExact()
                ? exactType(kind, left.type(), operator, right.type())
                : ValueType.of(kind);
    Expr.Binary operation =
        switch (kind) {
          case INTEGER -> (one, other) -> integers((Long) one, operator, (Long) other);
          case DECIMAL ->
              (one, other) ->
                  decimals((BigDecimal) one, operator, (BigDecimal) other, type.scale());
          default -> (one, other) -> doubles((Double) one, operator, (Double) other);
        };
    Expr result = left.as(kind).combine(right.as(kind), type, operation);
    return type.kind() == Kind.FLOAT
        ? result.map(type, value -> (double) ((Double) value).floatValue())
        : result;
  }

  private static ValueType exactType(Kind kind, ValueType left, String operator, ValueType right) {
    int scale = Math.max(left.scale(), right.scale());
    return switch (operator) {
      case "*" ->
          ValueType.exact(kind, left.whole() + right.whole() + 1, left.scale() + right.scale());
      case "%" -> ValueType.exact(kind, Math.min(left.whole(), right.whole()), scale);
      case "/" -> {
        int whole = left.whole() + right.scale();
        int wanted = left.scale() + right.whole() + right.scale() + 1;
        yield ValueType.exact(
            kind,
            whole,
            Math.max(LEAST_QUOTIENT_SCALE, Math.min(wanted, ValueType.MAX_DIGITS - whole)));
      }
      default -> ValueType.exact(kind, Math.max(left.whole(), right.whole()) + 1, scale);
    };
  }

  private static @Nullable Object integers(long left, String operator, long right) {
    return switch (operator) {
      case "+" -> Math.addExact(left, right);
      case "-" -> Math.subtractExact(left, right);
      case "*" -> Math.multiplyExact(left, right);
      case "%" -> right == 0 ? null : left % right;
      default -> right == 0 ? null : right == -1 ? Math.negateExact(left) : left / right;
    };
  }

  private static @Nullable Object decimals(
      BigDecimal left, String operator, BigDecimal right, int scale) {
    boolean zero = right.signum() == 0;
    return switch (operator) {
      case "+" -> left.add(right);
      case "-" -> left.subtract(right);
      case "*" -> left.multiply(right);
      case "/" -> zero ? null : left.divide(right, scale, RoundingMode.HALF_UP);
      case "%" -> zero ? null : left.remainder(right);
      default -> zero ? null : left.divideToIntegralValue(right).longValueExact();
    };
  }

  private static @Nullable Object doubles(double left, String operator, double right) {
    return switch (operator) {
      case "+" -> left + right;
      case "-" -> left - right;
      case "*" -> left * right;
      case "/" -> right == 0 ? null : left / right;
      case "%" -> right == 0 ? null : left % right;
      default -> right == 0 ? null : (long) (left / right);
    };
  }
}

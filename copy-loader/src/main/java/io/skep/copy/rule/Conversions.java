package io.skep.copy.rule;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The conversions that Hive makes without a CAST. */
final class Conversions {
  private Conversions() {}

  /** The kind to compare in. See Hive's {@code FunctionRegistry.getCommonClassForComparison}. */
  static Kind forComparison(ValueType left, ValueType right) {
    Kind one = left.kind();
    Kind other = right.kind();
    if (one != other && (one == Kind.STRING || other == Kind.STRING)) {
      Kind partner = one == Kind.STRING ? other : one;
      if (partner.isNumber()) {
        return Kind.DOUBLE;
      }
      if (partner.isMoment() || partner == Kind.TIME) {
        return partner;
      }
    }
    Kind kind = wider(one, other);
    if (kind == null || kind == Kind.NESTED) {
      throw new Unevaluable("%s cannot be compared with %s".formatted(left.label(), right.label()));
    }
    return kind;
  }

  /** Converts the branches of a choice to one type. Among strings, a number or date becomes one. */
  static List<Expr> unify(List<Expr> branches) {
    boolean text = branches.stream().anyMatch(branch -> branch.kind() == Kind.STRING);
    Kind kind = text ? Kind.STRING : Kind.NULL;
    int whole = 0;
    int scale = 0;
    for (Expr branch : branches) {
      Kind wider = text && branch.kind() != Kind.BOOLEAN ? kind : wider(kind, branch.kind());
      if (wider == null || branch.kind() == Kind.NESTED) {
        throw new Unevaluable(
            "there is no common type for "
                + branches.stream()
                    .map(one -> one.type().label())
                    .distinct()
                    .collect(joining(" and ")));
      }
      kind = wider;
      whole = Math.max(whole, branch.type().whole());
      scale = Math.max(scale, branch.type().scale());
    }
    ValueType type = ValueType.exact(kind, whole, scale);
    return branches.stream()
        .map(branch -> implicit(branch, type.kind()))
        .map(branch -> new Expr(type, branch.evaluator(), branch.constant(), -1))
        .toList();
  }

  /** A string counts as a double, but in a load's SELECT as a decimal. */
  static Expr number(Expr value) {
    if (value.kind() == Kind.STRING && value.origin() != null) {
      return implicit(value, Kind.DECIMAL);
    }
    return value.kind().isNumber()
        ? value
        : implicit(value, value.kind() == Kind.NULL ? Kind.INTEGER : Kind.DOUBLE);
  }

  static Expr implicit(Expr value, Kind to) {
    Kind from = value.kind();
    Expr coerced =
        from == to || value.origin() == null ? null : value.origin().coercions().convert(value, to);
    if (coerced != null) {
      return coerced;
    }
    boolean allowed =
        from == to
            || from == Kind.NULL
            || (from.isNumber() && wider(from, to) == to)
            || (from.isMoment() && to.isMoment())
            || (from == Kind.STRING && (to == Kind.DOUBLE || to == Kind.TIME || to.isMoment()))
            || (to == Kind.STRING
                && (from.isNumber()
                    || from.isMoment()
                    || from == Kind.TIME
                    || from == Kind.BOOLEAN));
    if (!allowed) {
      throw new Unevaluable("%s is needed, not %s".formatted(to.label(), value.type().label()));
    }
    Expr converted = convert(value, to);
    // Hive would make it NULL, and the CHECK would then pass every row.
    if (value.constant() && converted.at(Row.none()) == null && value.at(Row.none()) != null) {
      throw new Unevaluable("'%s' is not a valid %s".formatted(value.at(Row.none()), to.label()));
    }
    return converted;
  }

  /** Converts between any kinds that lose no digits, or that have none. */
  static Expr convert(Expr value, Kind to) {
    Kind from = value.kind();
    if (from == to) {
      return value;
    }
    ValueType type = ValueType.of(to);
    if (from == Kind.NULL) {
      return Expr.constant(type, null);
    }
    if (from == Kind.INTEGER && to == Kind.DECIMAL) {
      return value.map(
          ValueType.exact(to, value.type().whole(), 0),
          number -> BigDecimal.valueOf((Long) number));
    }
    Expr.Unary conversion = from == Kind.STRING ? fromText(to) : between(from, to);
    if (conversion == null) {
      throw new Unevaluable(
          "%s cannot be converted to %s".formatted(value.type().label(), to.label()));
    }
    return value.map(type, conversion);
  }

  /** The kind that can hold both, or null if there is none. */
  static @Nullable Kind wider(Kind one, Kind other) {
    boolean related =
        one == other
            || one == Kind.NULL
            || other == Kind.NULL
            || (one.isNumber() && other.isNumber())
            || (one.isMoment() && other.isMoment());
    return !related ? null : one.compareTo(other) > 0 ? one : other;
  }

  private static Expr.@Nullable Unary fromText(Kind to) {
    return switch (to) {
      case BOOLEAN -> text -> HiveText.toBoolean((String) text);
      case DOUBLE -> text -> HiveText.toDouble((String) text);
      case FLOAT ->
          text ->
              HiveText.toDouble((String) text) == null
                  ? null
                  : (Object) (double) Float.parseFloat((String) text);
      case BINARY -> text -> ByteBuffer.wrap(((String) text).getBytes(UTF_8));
      case TIME -> text -> HiveText.toTime((String) text);
      case TIMESTAMP -> text -> HiveText.toTimestamp((String) text);
      case DATE ->
          text -> {
            LocalDateTime moment = HiveText.toTimestamp((String) text);
            return moment == null ? null : moment.toLocalDate();
          };
      default -> null;
    };
  }

  private static Expr.@Nullable Unary between(Kind from, Kind to) {
    if (to == Kind.STRING) {
      return switch (from) {
        case NESTED, MONTH_INTERVAL, DAY_INTERVAL -> null;
        case FLOAT -> number -> Float.toString(((Number) number).floatValue());
        case BOOLEAN -> flag -> (Boolean) flag ? "TRUE" : "FALSE";
        default -> HiveText::of;
      };
    }
    if (from.isNumber()) {
      return switch (to) {
        case BOOLEAN -> number -> ((Number) number).doubleValue() != 0;
        case FLOAT -> number -> (double) ((Number) number).floatValue();
        case DOUBLE -> number -> ((Number) number).doubleValue();
        default -> null;
      };
    }
    if (from == Kind.TIMESTAMP && to == Kind.DATE) {
      return moment -> ((LocalDateTime) moment).toLocalDate();
    }
    if (from == Kind.TIMESTAMP && to == Kind.TIME) {
      return moment -> ((LocalDateTime) moment).toLocalTime();
    }
    return from == Kind.DATE && to == Kind.TIMESTAMP
        ? date -> ((LocalDate) date).atStartOfDay()
        : null;
  }
}

package io.skep.copy.rule;

import static java.util.Objects.requireNonNull;

import io.skep.copy.convert.RawJsonValues;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * What a load's SELECT does differently from a CHECK. Text takes the type that its context needs,
 * through the loader's converters, and a value that has no such reading rejects its row.
 */
final class Coercions {
  /** For text of unknown digits. It decides only the type of a new table's column. */
  private static final ValueType ANY_DECIMAL = ValueType.exact(Kind.DECIMAL, 29, 9);

  private static final Pattern NUMERIC = Pattern.compile(" *[+-]?[\\d.,]*\\d(?:[eE][+-]?\\d+)? *");

  private final CopyOptions options;
  private final Stores stores;
  private final Origin computed = new Origin(this, null, null, false, false);

  Coercions(CopyOptions options, Stores stores) {
    this.options = options;
    this.stores = stores;
  }

  Expr adopt(Expr value) {
    return value.origin() == null ? value.from(computed) : value;
  }

  Expr read(Operand operand) {
    Origin origin = new Origin(this, operand, null, operand.untyped, true);
    Expr column = Cells.column(operand.column, operand.type).from(origin);
    return (operand.values instanceof RawJsonValues
            ? stores.cast(column, operand.type)
            : stores.onClock(column))
        .from(origin);
  }

  /** Null where Hive's rule applies. */
  @Nullable Expr convert(Expr value, Kind to) {
    if (value.kind() == Kind.DECIMAL && to == Kind.INTEGER) {
      return stores.cast(value, Types.LongType.get());
    }
    if (value.kind() != Kind.STRING) {
      return null;
    }
    return switch (to) {
      case DECIMAL -> exact(value);
      case INTEGER -> stores.cast(value, Types.LongType.get());
      case FLOAT -> stores.cast(value, Types.FloatType.get());
      case DOUBLE -> stores.cast(value, Types.DoubleType.get());
      case BOOLEAN -> stores.cast(value, Types.BooleanType.get());
      case TIME -> stores.cast(value, Types.TimeType.get());
      case DATE -> Conversions.convert(moment(value, true), Kind.DATE);
      case TIMESTAMP -> moment(value, false);
      default -> null;
    };
  }

  Expr beside(Expr value, Expr partner) {
    Kind kind = partner.kind();
    Function<UnaryOperator<Expr>, Expr> parts = requireNonNull(value.origin()).parts();
    if (kind == Kind.DAY_INTERVAL && value.kind() == Kind.DECIMAL && parts != null) {
      return adopt(parts.apply(part -> part.as(Kind.TIMESTAMP)));
    }
    if (value.kind() != Kind.STRING) {
      return value;
    }
    Expr converted =
        kind.isMoment()
            ? moment(value, kind == Kind.DATE)
            : convert(value, kind.isExact() ? Kind.DECIMAL : kind);
    return converted == null ? value : adopt(converted);
  }

  /** Two texts are subtracted as numbers, unless the result stands beside an interval. */
  Expr difference(Expr left, Expr right, Expr numbers) {
    return numbers.from(
        new Origin(
            this,
            null,
            convert -> Intervals.apply(convert.apply(left), "-", convert.apply(right)),
            false,
            false));
  }

  void expectQuotient() {
    stores.expectQuotient();
  }

  /**
   * Puts two texts in order, where the order of their letters would be a trap: 9 comes before 10,
   * and any date before a later one in a literal. Null if they are to be compared as text.
   */
  @Nullable Expr order(Expr left, Expr right, IntPredicate holds) {
    boolean dates =
        (Origin.isUntyped(left) && isIsoDate(right))
            || (isIsoDate(left) && Origin.isUntyped(right));
    if (dates) {
      Expr.Binary times =
          (one, other) -> holds.test(((LocalDateTime) one).compareTo((LocalDateTime) other));
      return moment(left, true).combine(moment(right, true), ValueType.BOOLEAN, times);
    }
    if (!Origin.isUntyped(left) || !Origin.isUntyped(right)) {
      return null;
    }
    Expr numbers =
        exact(left)
            .combine(
                exact(right),
                ValueType.BOOLEAN,
                (one, other) -> holds.test(((BigDecimal) one).compareTo((BigDecimal) other)));
    Comparator<Object> letters = Comparisons.order(Kind.STRING);
    return Expr.varying(
        ValueType.BOOLEAN,
        row -> {
          if (!(left.at(row) instanceof String one) || !(right.at(row) instanceof String other)) {
            return null;
          }
          return NUMERIC.matcher(one).matches() && NUMERIC.matcher(other).matches()
              ? numbers.at(row)
              : (Object) holds.test(letters.compare(one, other));
        });
  }

  private static boolean isIsoDate(Expr text) {
    return text.constant()
        && text.at(Row.none()) instanceof String written
        && HiveText.toTimestamp(written) != null;
  }

  private Expr exact(Expr value) {
    if (value.kind() == Kind.FLOAT || value.kind() == Kind.DOUBLE) {
      Expr text = Conversions.convert(value, Kind.STRING);
      return text.map(ANY_DECIMAL, digits -> HiveText.toDecimal((String) digits));
    }
    if (value.kind() != Kind.STRING) {
      return value.as(Kind.DECIMAL);
    }
    Function<UnaryOperator<Expr>, Expr> parts = requireNonNull(adopt(value).origin()).parts();
    return parts == null
        ? Expr.of(ANY_DECIMAL, List.of(value), stores.numbers(value))
        : parts.apply(this::exact);
  }

  /** Text may hold a date or a timestamp, and each has its own format. */
  private Expr moment(Expr value, boolean dateLikely) {
    if (value.kind() != Kind.STRING) {
      return value.as(Kind.TIMESTAMP);
    }
    Function<UnaryOperator<Expr>, Expr> parts = requireNonNull(adopt(value).origin()).parts();
    if (parts != null) {
      return parts.apply(part -> moment(part, dateLikely));
    }
    Expr timestamp = stores.cast(value, Types.TimestampType.withoutZone());
    boolean dateFormat = options.text(Option.DATE_FORMAT).isPresent();
    boolean timestampFormat = options.text(Option.TIMESTAMP_FORMAT).isPresent();
    if (value.constant() || !(dateFormat || timestampFormat)) {
      return timestamp;
    }
    Expr date = stores.cast(value, Types.DateType.get()).as(Kind.TIMESTAMP);
    boolean dateFirst = dateFormat && (dateLikely || !timestampFormat);
    Expr first = dateFirst ? date : timestamp;
    Expr second = dateFirst ? timestamp : date;
    return Expr.varying(
        ValueType.TIMESTAMP,
        row -> {
          try {
            return first.at(row);
          } catch (BadOperand likelier) {
            try {
              return second.at(row);
            } catch (BadOperand e) {
              throw likelier;
            }
          }
        });
  }
}

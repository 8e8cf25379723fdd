package io.skep.copy.rule;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.Casts;
import io.skep.copy.convert.Rounding;
import io.skep.copy.convert.TextConverter;
import io.skep.copy.convert.TextConverters;
import io.skep.copy.convert.TextValues;
import io.skep.copy.convert.UntypedValues;
import io.skep.copy.convert.ValueCast;
import io.skep.copy.convert.WallClock;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import io.skep.iceberg.IcebergTypes;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Puts the values of one expression of a load's SELECT into vectors, as strictly as if a file had
 * held them. In such an expression, a timestamp is the time on the clocks of TIME_ZONE.
 */
final class Stores {
  /** Adds the value for a row. After a {@link BadOperand}, the caller truncates the vector. */
  @FunctionalInterface
  interface Store {
    void add(Row row, Vector out);
  }

  @FunctionalInterface
  private interface Adder {
    void add(Object value, Row row, Vector out);
  }

  private static final int NANOS_PER_MICRO = 1_000;

  private final CopyOptions options;
  private final Notes notes;
  private final Casts casts;
  private final WallClock clock;
  private final UntypedValues computedText;
  private final UntypedValues literalText;
  private int slots;
  private boolean divides;

  Stores(CopyOptions options, Notes notes) {
    this.options = options;
    this.notes = notes;
    this.casts = new Casts(options, notes);
    this.clock = new WallClock(options.timeZone(), notes);
    this.computedText = TextValues.of(options, notes);
    this.literalText = TextValues.of(options.forLiterals(), notes);
  }

  /** A quotient may have no end, so ON_ROUNDING cannot forbid cutting it. */
  void expectQuotient() {
    divides = true;
  }

  /** The first slot of a {@link Row#scratch} that nothing uses. */
  int newSlot() {
    return slots++;
  }

  /** Throws a {@link BadValueException} if no value but NULL could be stored. */
  Store into(Expr value, Type type) {
    Origin origin = value.origin();
    Operand operand = origin == null ? null : origin.operand();
    if (operand != null) {
      return fromColumn(operand, type);
    }
    Kind kind = ValueType.of(type).kind();
    boolean byParts =
        value.kind() == Kind.STRING
            && (kind.isNumber() || kind.isMoment() || kind == Kind.BOOLEAN || kind == Kind.TIME);
    if (byParts && origin != null && origin.parts() != null) {
      return into(origin.parts().apply(part -> cast(part, type)), type);
    }
    Adder adder = adder(value, type);
    return (row, out) -> {
      Object result = value.at(row);
      if (result == null) {
        out.addNull();
        return;
      }
      try {
        adder.add(result, row, out);
      } catch (BadValueException e) {
        throw new BadOperand(null, show(result), e.getMessage());
      }
    };
  }

  Expr cast(Expr value, Type type) {
    Store store = into(value, type);
    int slot = newSlot();
    return Expr.of(
        ValueType.of(type),
        List.of(value),
        row -> {
          Vector scratch = row.scratch(slot, type);
          store.add(row, scratch);
          return onClock(Cells.read(scratch, 0), type, row);
        });
  }

  /** The same for a value that is straight from a vector, where a timestamp is in UTC. */
  Expr onClock(Expr stored) {
    Type type = stored.type().stored();
    return type == null || clock.isUtc() || !WallClock.isZoned(type)
        ? stored
        : Expr.of(stored.type(), List.of(stored), row -> onClock(stored.at(row), type, row));
  }

  /** Reads text as an exact number. */
  Expr.Evaluator numbers(Expr text) {
    Operand operand = text.origin() == null ? null : text.origin().operand();
    UntypedValues values = operand == null ? textOf(text) : requireNonNull(operand.values);
    UntypedValues.Numbers numbers = values.numbers();
    Type string = Types.StringType.get();
    Store computed = operand == null ? into(text, string) : null;
    int slot = newSlot();
    return row -> {
      Vector vector = operand == null ? row.scratch(slot, string) : row.column(operand.column);
      int at = operand == null ? 0 : row.index();
      if (computed != null) {
        computed.add(row, vector);
      }
      try {
        return numbers.read(vector, at);
      } catch (BadValueException e) {
        throw new BadOperand(
            operand == null ? null : operand.label, values.show(vector, at), e.getMessage());
      }
    };
  }

  private @Nullable Object onClock(@Nullable Object value, Type type, Row row) {
    if (!(value instanceof LocalDateTime utc) || clock.isUtc() || !WallClock.isZoned(type)) {
      return value;
    }
    ZonedDateTime time = utc.toInstant(ZoneOffset.UTC).atZone(clock.zone());
    LocalDateTime local = time.toLocalDateTime();
    if (!time.equals(time.withEarlierOffsetAtOverlap())) {
      row.markSecond(local);
    }
    return local;
  }

  private Store fromColumn(Operand operand, Type type) {
    UntypedValues values = operand.values;
    ValueCast cast = values == null ? casts.between(operand.type, type) : values.to(type);
    return (row, out) -> {
      Vector column = row.column(operand.column);
      try {
        cast.add(column, row.index(), out);
      } catch (BadValueException e) {
        String shown =
            values == null ? Values.show(column, row.index()) : values.show(column, row.index());
        throw new BadOperand(operand.label, shown, e.getMessage());
      }
    };
  }

  private Adder adder(Expr value, Type to) {
    return switch (value.kind()) {
      case NULL -> (none, row, out) -> out.addNull();
      case BOOLEAN -> through(Types.BooleanType.get(), to, it -> it);
      case INTEGER -> through(Types.LongType.get(), to, it -> it);
      case DECIMAL -> decimal(to);
      case FLOAT -> through(Types.FloatType.get(), to, it -> ((Double) it).floatValue());
      case DOUBLE -> through(Types.DoubleType.get(), to, it -> it);
      case STRING -> through(Types.StringType.get(), to, it -> it, textOf(value).to(to));
      case BINARY -> through(Types.BinaryType.get(), to, it -> it);
      case DATE ->
          through(Types.DateType.get(), to, it -> DateTimeUtil.daysFromDate((LocalDate) it));
      case TIME ->
          through(Types.TimeType.get(), to, it -> DateTimeUtil.microsFromTime((LocalTime) it));
      case TIMESTAMP -> timestamp(to);
      case NESTED -> {
        ValueCast cast = casts.between(requireNonNull(value.type().stored()), to);
        yield (cell, row, out) ->
            cast.add(((Cells.Cell) cell).vector(), ((Cells.Cell) cell).row(), out);
      }
      case MONTH_INTERVAL, DAY_INTERVAL ->
          throw new BadValueException("no column can hold an interval");
    };
  }

  private UntypedValues textOf(Expr text) {
    return text.constant() ? literalText : computedText;
  }

  private Adder through(Type own, Type to, UnaryOperator<Object> form) {
    return through(own, to, form, casts.between(own, to));
  }

  /** The form is the value as {@link Values} has it. */
  private Adder through(Type own, Type to, UnaryOperator<Object> form, ValueCast cast) {
    if (own.equals(to)) {
      return (value, row, out) -> Values.add(out, form.apply(value));
    }
    int slot = newSlot();
    return (value, row, out) -> {
      Vector scratch = row.scratch(slot, own);
      Values.add(scratch, form.apply(value));
      cast.add(scratch, 0, out);
    };
  }

  private Adder decimal(Type to) {
    casts.between(Types.DecimalType.of(ValueType.MAX_DIGITS, 0), to);
    CopyOptions given = divides ? options.with(Option.ON_ROUNDING, "round") : options;
    if (to instanceof Types.DecimalType decimal) {
      Runnable rounded = new Rounding(given, notes).to(to);
      return (value, row, out) -> {
        BigDecimal scaled = ((BigDecimal) value).setScale(decimal.scale(), RoundingMode.HALF_UP);
        if (scaled.precision() > decimal.precision()) {
          throw BadValueException.outOfRange(to);
        }
        if (scaled.compareTo((BigDecimal) value) != 0) {
          rounded.run();
        }
        Values.add(out, scaled);
      };
    }
    // It may have any number of digits, which no vector but one of text can hold.
    TextConverter converter = new TextConverters(given.withDecimalPoint(), notes).forType(to);
    return (value, row, out) -> converter.add(((BigDecimal) value).toPlainString(), out);
  }

  private Adder timestamp(Type to) {
    Adder micros = timestamp(false, false, to);
    Adder nanos = timestamp(true, false, to);
    Adder secondMicros = timestamp(false, true, to);
    Adder secondNanos = timestamp(true, true, to);
    return (value, row, out) -> {
      boolean fine = ((LocalDateTime) value).get(ChronoField.NANO_OF_SECOND) % NANOS_PER_MICRO != 0;
      if (row.isSecond(value)) {
        (fine ? secondNanos : secondMicros).add(value, row, out);
      } else {
        (fine ? nanos : micros).add(value, row, out);
      }
    };
  }

  private Adder timestamp(boolean nanos, boolean second, Type to) {
    return through(
        IcebergTypes.timestamp(nanos, second),
        to,
        value -> {
          LocalDateTime time = (LocalDateTime) value;
          Instant instant =
              second
                  ? time.atZone(clock.zone()).withLaterOffsetAtOverlap().toInstant()
                  : time.toInstant(ZoneOffset.UTC);
          return (nanos ? ChronoUnit.NANOS : ChronoUnit.MICROS).between(Instant.EPOCH, instant);
        });
  }

  private static String show(Object value) {
    return value instanceof Cells.Cell cell
        ? Values.show(cell.vector(), cell.row())
        : HiveText.of(value);
  }
}

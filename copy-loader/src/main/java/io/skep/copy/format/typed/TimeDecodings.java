package io.skep.copy.format.typed;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.skep.copy.batch.Bytes;
import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.Casts;
import io.skep.core.model.Names;
import io.skep.iceberg.IcebergTypes;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Dates, times and timestamps, in any unit, as their writer meant them. */
public record TimeDecodings(WriterConventions conventions, Notes notes) {
  private static final long THOUSAND = 1_000;
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final long NANOS_PER_DAY = MICROS_PER_DAY * THOUSAND;
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;

  public Decoding date() {
    if (!conventions.hybridDates()) {
      return Decoding.ranged(Types.DateType.get(), Integer.MIN_VALUE, Integer.MAX_VALUE);
    }
    return new Decoding(
        Types.DateType.get(),
        (from, row, to) -> {
          long day = from.getLong(row);
          if (day != (int) day) {
            throw BadValueException.outOfRange(Types.DateType.get());
          }
          to.addLong(HybridCalendar.rebaseDay(day));
        },
        Decoding.within(HybridCalendar.FIRST_GREGORIAN_DAY, Integer.MAX_VALUE));
  }

  public Decoding time(TimeUnit unit) {
    Type type = Types.TimeType.get();
    if (unit == TimeUnit.MICROSECONDS) {
      return Decoding.ranged(type, 0, MICROS_PER_DAY - 1);
    }
    return Decoding.decoded(
        type,
        (from, row, to) -> {
          long nanos = unit.toNanos(from.getLong(row));
          if (nanos < 0 || nanos >= NANOS_PER_DAY) {
            throw BadValueException.outOfRange(type);
          }
          to.addLong(toMicros(nanos));
        });
  }

  /**
   * The type that is wanted, if known, settles whether an instant becomes its writer's wall clock.
   */
  public Decoding timestamp(String column, TimeUnit unit, boolean instant, @Nullable Type wanted) {
    WriterClock.Reading reading =
        instant
            ? conventions.int64().reading(Names.abbreviate(column), wanted)
            : WriterClock.Reading.LOCAL;
    Scale scale = Scale.of(reading, unit == TimeUnit.NANOSECONDS);
    if (unit == TimeUnit.MILLISECONDS) {
      return Decoding.decoded(
          scale.type,
          (from, row, to) ->
              to.addLong(scale.read(exact(from.getLong(row), THOUSAND, 0, scale.type))));
    }
    if (reading.unchangedFrom() == Long.MIN_VALUE) {
      return Decoding.asStored(scale.type);
    }
    return new Decoding(
        scale.type,
        (from, row, to) -> to.addLong(scale.read(from.getLong(row))),
        scale.unchangedFrom == Long.MAX_VALUE
            ? null
            : Decoding.within(scale.unchangedFrom, Long.MAX_VALUE));
  }

  /** No Iceberg type has both the range and the precision of INT96, so the column's decides. */
  public Decoding int96(String column, @Nullable Type wanted) {
    boolean keepNanos = isNanos(wanted);
    Scale scale =
        Scale.of(conventions.int96().reading(Names.abbreviate(column), wanted), keepNanos);
    return Decoding.decoded(
        scale.type,
        (from, row, to) -> to.addLong(scale.read(int96(from, row, keepNanos, scale.type))));
  }

  /**
   * For a struct of the second since 1970 and the nanosecond in it. As with INT96, the column's
   * type settles the precision.
   *
   * @param wanted for its precision
   * @param shownAs for whether the value is the instant or the writer's wall clock
   */
  public Decoding secondsAndNanos(
      String column, WriterClock clock, @Nullable Type wanted, @Nullable Type shownAs) {
    boolean keepNanos = isNanos(wanted);
    Scale scale = Scale.of(clock.reading(Names.abbreviate(column), shownAs), keepNanos);
    return Decoding.decoded(
        scale.type,
        (from, row, to) -> {
          long nanos = from.child(1).getLong(row);
          if (nanos < 0 || nanos >= SECONDS.toNanos(1)) {
            throw BadValueException.outOfRange(scale.type);
          }
          long rest = keepNanos ? nanos : toMicros(nanos);
          to.addLong(
              scale.read(exact(from.child(0).getLong(row), scale.perSecond, rest, scale.type)));
        });
  }

  private static boolean isNanos(@Nullable Type wanted) {
    return wanted != null && wanted.typeId() == Type.TypeID.TIMESTAMP_NANO;
  }

  private long int96(Vector from, int row, boolean keepNanos, Type type) {
    long nanos = Bytes.word(from.bytes(), from.start(row));
    long day = (int) Bytes.word(from.bytes(), from.start(row) + Long.BYTES);
    if (nanos < -NANOS_PER_DAY || nanos > NANOS_PER_DAY) {
      throw new BadValueException("it is not an INT96 timestamp");
    }
    if (keepNanos) {
      return exact(day - JULIAN_DAY_OF_EPOCH, NANOS_PER_DAY, nanos, type);
    }
    if (day >= 0) {
      return exact(day - JULIAN_DAY_OF_EPOCH, MICROS_PER_DAY, toMicros(nanos), type);
    }
    // Spark's latest timestamps wrapped around as it wrote them. This wraps them back.
    return exact(day, MICROS_PER_DAY, toMicros(nanos), type) - JULIAN_DAY_OF_EPOCH * MICROS_PER_DAY;
  }

  private long toMicros(long nanos) {
    if (nanos % THOUSAND != 0) {
      notes.count(Casts.NANOS_DROPPED);
    }
    return Math.floorDiv(nanos, THOUSAND);
  }

  private static long exact(long count, long unit, long rest, Type type) {
    // On the earliest day, the start of the day is out of range although the time is not.
    long borrowed = count < 0 && rest > 0 ? 1 : 0;
    try {
      return Math.addExact(Math.multiplyExact(count + borrowed, unit), rest - borrowed * unit);
    } catch (ArithmeticException e) {
      throw BadValueException.outOfRange(type);
    }
  }

  /** A reading of seconds, applied to microseconds or nanoseconds. */
  private record Scale(Type type, long unchangedFrom, long perSecond, LongUnaryOperator seconds) {
    static Scale of(WriterClock.Reading reading, boolean nanos) {
      // toNanos and toMicros saturate, so Long.MIN_VALUE and Long.MAX_VALUE keep their meaning.
      LongUnaryOperator inUnit = nanos ? SECONDS::toNanos : SECONDS::toMicros;
      return new Scale(
          IcebergTypes.timestamp(nanos, reading.zoned()),
          inUnit.applyAsLong(reading.unchangedFrom()),
          inUnit.applyAsLong(1),
          reading.seconds());
    }

    long read(long stored) {
      return stored >= unchangedFrom
          ? stored
          : exact(
              seconds.applyAsLong(Math.floorDiv(stored, perSecond)),
              perSecond,
              Math.floorMod(stored, perSecond),
              type);
    }
  }
}

package io.skep.copy.convert;

import io.skep.copy.batch.Notes;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Casts among dates and timestamps that are not null. One without a zone is in TIME_ZONE. */
record TimeCasts(WallClock clock, Notes notes) {
  @Nullable ValueCast between(Type from, Type to) {
    boolean fromInstant = WallClock.isZoned(from);
    if (clock.isUtc() || fromInstant == WallClock.isZoned(to) || nanosPerUnit(to) == 0) {
      return amongUnits(from, to);
    }
    // The side that has the zone is the one whose unit can hold any offset.
    long perSecond = TimeUnit.SECONDS.toNanos(1) / nanosPerUnit(fromInstant ? from : to);
    LongUnaryOperator seconds = fromInstant ? clock::toLocal : clock::toInstant;
    LongUnaryOperator shift =
        value -> {
          long whole = Math.floorDiv(value, perSecond);
          try {
            return Math.addExact(value, (seconds.applyAsLong(whole) - whole) * perSecond);
          } catch (ArithmeticException e) {
            throw BadValueException.outOfRange(to);
          }
        };
    LongUnaryOperator units = scale(from, to);
    LongUnaryOperator both = fromInstant ? shift.andThen(units) : units.andThen(shift);
    return (source, row, target) -> target.addLong(both.applyAsLong(source.getLong(row)));
  }

  private @Nullable ValueCast amongUnits(Type from, Type to) {
    if (nanosPerUnit(to) == 0) {
      return null;
    }
    LongUnaryOperator units = scale(from, to);
    return (source, row, target) -> target.addLong(units.applyAsLong(source.getLong(row)));
  }

  private LongUnaryOperator scale(Type from, Type to) {
    long fromNanos = nanosPerUnit(from);
    long toNanos = nanosPerUnit(to);
    if (fromNanos >= toNanos) {
      return toFiner(fromNanos / toNanos, to);
    }
    long divisor = toNanos / fromNanos;
    return value -> {
      if (value % divisor != 0) {
        if (to.typeId() == Type.TypeID.DATE) {
          throw new BadValueException("it has a time of day, which a date cannot hold");
        }
        notes.count(Casts.NANOS_DROPPED);
      }
      return Math.floorDiv(value, divisor);
    };
  }

  private static LongUnaryOperator toFiner(long factor, Type to) {
    long min = Long.MIN_VALUE / factor;
    long max = Long.MAX_VALUE / factor;
    return value -> {
      if (value < min || value > max) {
        throw BadValueException.outOfRange(to);
      }
      return value * factor;
    };
  }

  private static long nanosPerUnit(Type type) {
    return switch (type.typeId()) {
      case DATE -> TimeUnit.DAYS.toNanos(1);
      case TIMESTAMP -> TimeUnit.MICROSECONDS.toNanos(1);
      case TIMESTAMP_NANO -> 1;
      default -> 0;
    };
  }
}

package io.skep.copy.convert;

import static io.skep.copy.convert.BadValueException.outOfRange;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Objects;
import java.util.stream.LongStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Casts among booleans, integers, decimals and floating point, for values that are not null. */
record NumberCasts(Rounding rounding) {
  static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> power * 10).limit(Vector.MAX_LONG_DIGITS + 1).toArray();

  /** Any number of so many digits survives a trip through the type. */
  private static final int FLOAT_DIGITS = 6;

  private static final int DOUBLE_DIGITS = 15;

  @Nullable ValueCast between(Type from, Type to) {
    return switch (to.typeId()) {
      case BOOLEAN -> toInteger(from, to, 0, 1);
      case INTEGER -> toInteger(from, to, Integer.MIN_VALUE, Integer.MAX_VALUE);
      case LONG -> toInteger(from, to, Long.MIN_VALUE, Long.MAX_VALUE);
      case FLOAT, DOUBLE -> isFloating(from) ? amongFloats(to) : exactToFloating(from, to);
      case DECIMAL -> toDecimal(from, (Types.DecimalType) to);
      default -> null;
    };
  }

  /** The fewest digits that read back as the same number, which Java 17 does not always print. */
  static String shortestText(Vector floating, int row) {
    return floating.type().typeId() == Type.TypeID.FLOAT
        ? NumberOutput.toString(Float.intBitsToFloat((int) floating.getLong(row)), true)
        : NumberOutput.toString(Double.longBitsToDouble(floating.getLong(row)), true);
  }

  static BigDecimal decimal(Vector numbers, int row) {
    if (isFloating(numbers.type())) {
      if (!Double.isFinite(floating(numbers, row))) {
        throw new BadValueException("it is not a finite number");
      }
      return new BigDecimal(shortestText(numbers, row));
    }
    return numbers.layout() == Vector.Layout.LONG
        ? BigDecimal.valueOf(numbers.getLong(row), scale(numbers.type()))
        : (BigDecimal) Objects.requireNonNull(Values.get(numbers, row));
  }

  private static ValueCast toInteger(Type from, Type to, long min, long max) {
    boolean floating = isFloating(from);
    boolean whole = !floating && scale(from) == 0;
    return (source, row, target) -> {
      long value =
          floating
              ? wholeOf(floating(source, row), to)
              : whole && source.layout() == Vector.Layout.LONG
                  ? source.getLong(row)
                  : wholeOf(decimal(source, row), to);
      if (value < min || value > max) {
        throw outOfRange(to);
      }
      target.addLong(value);
    };
  }

  private static long wholeOf(double value, Type to) {
    if (value != Math.rint(value)) {
      throw new BadValueException("it is not a whole number");
    }
    if (value < -0x1p63 || value >= 0x1p63) {
      throw outOfRange(to);
    }
    return (long) value;
  }

  private static long wholeOf(BigDecimal value, Type to) {
    BigDecimal whole = value.setScale(0, RoundingMode.DOWN);
    if (whole.compareTo(value) != 0) {
      throw new BadValueException("it is not a whole number");
    }
    if (whole.unscaledValue().bitLength() >= Long.SIZE) {
      throw outOfRange(to);
    }
    return whole.longValue();
  }

  private ValueCast amongFloats(Type to) {
    if (to.typeId() == Type.TypeID.DOUBLE) {
      return (source, row, target) ->
          target.addLong(Double.doubleToLongBits(floating(source, row)));
    }
    Runnable rounded = rounding.to(to);
    return (source, row, target) -> {
      double value = floating(source, row);
      float narrow = (float) value;
      if (narrow != value && !Double.isNaN(value)) {
        if (Float.isInfinite(narrow)) {
          throw outOfRange(to);
        }
        rounded.run();
      }
      target.addLong(Float.floatToIntBits(narrow));
    };
  }

  private ValueCast exactToFloating(Type from, Type to) {
    boolean single = to.typeId() == Type.TypeID.FLOAT;
    long safe = POWERS_OF_TEN[single ? FLOAT_DIGITS : DOUBLE_DIGITS];
    int scale = scale(from);
    Runnable rounded = rounding.to(to);
    return (source, row, target) -> {
      if (source.layout() == Vector.Layout.LONG && isBelow(source.getLong(row), safe)) {
        // Both operands are exact, so the quotient is rounded once, and correctly.
        long digits = source.getLong(row);
        if (!single || POWERS_OF_TEN[scale] <= safe) {
          target.addLong(
              single
                  ? Float.floatToIntBits((float) digits / (float) POWERS_OF_TEN[scale])
                  : Double.doubleToLongBits((double) digits / (double) POWERS_OF_TEN[scale]));
          return;
        }
      }
      BigDecimal value = decimal(source, row);
      target.addLong(
          single
              ? Float.floatToIntBits(Float.parseFloat(value.toString()))
              : Double.doubleToLongBits(Double.parseDouble(value.toString())));
      if (decimal(target, target.size() - 1).compareTo(value) != 0) {
        rounded.run();
      }
    };
  }

  private ValueCast toDecimal(Type from, Types.DecimalType to) {
    Runnable rounded = rounding.to(to);
    ValueCast general =
        (source, row, target) -> {
          BigDecimal value = decimal(source, row);
          BigDecimal scaled = value.setScale(to.scale(), RoundingMode.HALF_UP);
          if (scaled.precision() > to.precision()) {
            throw outOfRange(to);
          }
          if (scaled.compareTo(value) != 0) {
            rounded.run();
          }
          Values.add(target, scaled);
        };
    int addedDigits = to.scale() - scale(from);
    int room = Math.min(to.precision(), Vector.MAX_LONG_DIGITS) - addedDigits;
    if (isFloating(from) || addedDigits < 0 || room < 0) {
      return general;
    }
    return (source, row, target) -> {
      if (source.layout() == Vector.Layout.LONG
          && isBelow(source.getLong(row), POWERS_OF_TEN[room])) {
        Values.addUnscaled(target, source.getLong(row) * POWERS_OF_TEN[addedDigits]);
      } else {
        general.add(source, row, target);
      }
    };
  }

  private static boolean isBelow(long value, long magnitude) {
    return value < magnitude && value > -magnitude;
  }

  private static double floating(Vector numbers, int row) {
    return numbers.type().typeId() == Type.TypeID.FLOAT
        ? Float.intBitsToFloat((int) numbers.getLong(row))
        : Double.longBitsToDouble(numbers.getLong(row));
  }

  private static boolean isFloating(Type type) {
    return type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE;
  }

  private static int scale(Type type) {
    return type instanceof Types.DecimalType decimal ? decimal.scale() : 0;
  }

  static String roundedNote(Type to) {
    return "Numbers rounded to fit " + to;
  }
}

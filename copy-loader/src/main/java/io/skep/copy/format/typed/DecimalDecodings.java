package io.skep.copy.format.typed;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.ValueCast;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Decimals, which may be stored as integers or as big-endian bytes of any length. */
public final class DecimalDecodings {
  private static final int MAX_ICEBERG_DIGITS = 38;
  private static final int MAX_DIGITS = 1_000;

  /** Writes a stored decimal as text. */
  public interface Spelling extends ValueCast {
    String of(Vector stored, int row);

    @Override
    default void add(Vector from, int row, Vector to) {
      to.addBytes(of(from, row).getBytes(US_ASCII));
    }
  }

  private DecimalDecodings() {}

  /**
   * Null for a precision and a scale that make no sense.
   *
   * @param number whether the values are stored as integers
   */
  public static @Nullable Decoding of(int precision, int scale, boolean number) {
    if (precision < 1 || precision > MAX_DIGITS || scale < 0 || scale > precision) {
      return null;
    }
    if (precision > MAX_ICEBERG_DIGITS) {
      return asText((from, row) -> value(from, row, scale).toPlainString());
    }
    Types.DecimalType type = Types.DecimalType.of(precision, scale);
    long max = BigInteger.TEN.pow(Math.min(precision, Vector.MAX_LONG_DIGITS)).longValue() - 1;
    if (number && precision <= Vector.MAX_LONG_DIGITS) {
      return Decoding.ranged(type, -max, max);
    }
    return Decoding.decoded(
        type,
        (from, row, to) -> {
          long digits = number ? from.getLong(row) : saturated(from, row);
          if (digits >= -max && digits <= max) {
            Values.addUnscaled(to, digits);
            return;
          }
          BigDecimal value = value(from, row, scale);
          if (value.precision() > precision) {
            throw BadValueException.outOfRange(type);
          }
          Values.add(to, value);
        });
  }

  /**
   * For decimals that no Iceberg decimal holds. Text keeps each value for a column that it fits.
   */
  public static Decoding asText(Spelling spelling) {
    return Decoding.decoded(Types.StringType.get(), spelling);
  }

  /** Whether the values are such text, which has a point whatever DECIMAL_SEPARATOR says. */
  static boolean isText(Decoding decoding) {
    return decoding.decode() instanceof Spelling;
  }

  /** The number that the bytes spell, or the largest long if it has no such small value. */
  private static long saturated(Vector from, int row) {
    byte[] bytes = from.bytes();
    if (from.start(row) == from.end(row)) {
      return Long.MAX_VALUE;
    }
    long value = bytes[from.start(row)];
    for (int at = from.start(row) + 1; at < from.end(row); at++) {
      if ((value << Byte.SIZE) >> Byte.SIZE != value) {
        return Long.MAX_VALUE;
      }
      value = (value << Byte.SIZE) | (bytes[at] & 0xff);
    }
    return value;
  }

  private static BigDecimal value(Vector from, int row, int scale) {
    if (from.layout() == Vector.Layout.LONG) {
      return BigDecimal.valueOf(from.getLong(row), scale);
    }
    int length = from.end(row) - from.start(row);
    if (length == 0 || length > MAX_DIGITS) {
      throw new BadValueException("it is a decimal of " + length + " bytes");
    }
    return new BigDecimal(new BigInteger(from.bytes(), from.start(row), length), scale);
  }
}

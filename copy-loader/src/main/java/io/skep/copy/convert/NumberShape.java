package io.skep.copy.convert;

import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.skep.copy.batch.Vector;
import java.math.BigDecimal;
import java.math.MathContext;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * What a type needs in order to hold some numbers exactly.
 *
 * @param whole the most digits before the decimal mark
 * @param digits the most significant digits
 * @param bits of an integer that holds each one's whole part: 32, 64, or more
 * @param scientific whether any has an exponent, or is NaN or infinite
 * @param fitsDouble whether each reads back from a double with the digits that it was written in
 */
record NumberShape(
    int whole, int scale, int digits, int bits, boolean scientific, boolean fitsDouble) {
  static final int MAX_DIGITS = 38;
  static final int FLOAT_DIGITS = 6;
  private static final int DOUBLE_DIGITS = 15;
  private static final int WIDE = 128;

  /** No amount has so many decimal places, but a binary fraction that a program printed does. */
  private static final int PRINTED_FLOAT_SCALE = 12;

  /** Money has two places, even where the first files happen to show one. */
  private static final int LEAST_SCALE = 2;

  /** It has too many digits for any decimal. */
  private static final NumberShape NOT_FINITE = new NumberShape(WIDE, 0, 0, WIDE, true, true);

  /**
   * Reads {@code -12.50} in one pass. Null for any other form, for a leading zero, and for more
   * digits than a double is sure to keep after a point.
   */
  static @Nullable NumberShape ofPlain(byte[] text, int from, int to) {
    int first = from < to && text[from] == '-' ? from + 1 : from;
    if (first == to || to - first > Vector.MAX_LONG_DIGITS) {
      return null;
    }
    int point = to;
    long value = 0;
    for (int i = first; i < to; i++) {
      int digit = text[i] - '0';
      if (digit >= 0 && digit <= 9) {
        value = value * 10 + digit;
      } else if (text[i] == '.' && point == to && i > first && i + 1 < to) {
        point = i;
      } else {
        return null;
      }
    }
    int whole = point - first;
    int scale = point == to ? 0 : to - point - 1;
    if ((whole > 1 && text[first] == '0') || (scale > 0 && whole + scale > DOUBLE_DIGITS)) {
      return null;
    }
    int digits = whole + scale;
    for (long rest = value; digits > FLOAT_DIGITS && rest % 10 == 0; rest /= 10) {
      digits--;
    }
    long integer = scale == 0 ? value : value / NumberCasts.POWERS_OF_TEN[scale];
    int bits = integer - (first - from) <= Integer.MAX_VALUE ? Integer.SIZE : Long.SIZE;
    return new NumberShape(whole, scale, digits, bits, false, value <= 1L << 53);
  }

  /** For a number in a form that {@link BigDecimal} reads, or a word for NaN or infinity. */
  static NumberShape of(String number) {
    if (Character.isLetter(number.charAt(number.length() - 1))) {
      return NOT_FINITE;
    }
    BigDecimal value = new BigDecimal(number);
    int whole = (int) Math.max(1, Math.min(WIDE, (long) value.precision() - value.scale()));
    int scale = Math.max(0, Math.min(WIDE, value.scale()));
    int bits = whole > MAX_DIGITS ? WIDE : scale == WIDE ? 0 : value.toBigInteger().bitLength();
    return new NumberShape(
        whole,
        scale,
        value.precision(),
        bits < Integer.SIZE ? Integer.SIZE : bits < Long.SIZE ? Long.SIZE : WIDE,
        StringUtils.containsAny(number, 'e', 'E'),
        fitsDouble(number, value));
  }

  /** The shape of a type's values. Null unless it is an integer or a decimal. */
  static @Nullable NumberShape of(Type type) {
    if (type instanceof Types.DecimalType decimal) {
      int digits = decimal.precision();
      return new NumberShape(digits - decimal.scale(), decimal.scale(), digits, WIDE, false, false);
    }
    return switch (type.typeId()) {
      case INTEGER -> of(String.valueOf(Integer.MAX_VALUE));
      case LONG -> of(String.valueOf(Long.MAX_VALUE));
      default -> null;
    };
  }

  boolean covers(NumberShape other) {
    return whole >= other.whole
        && scale >= other.scale
        && digits >= other.digits
        && bits >= other.bits
        && (scientific || !other.scientific)
        && (!fitsDouble || other.fitsDouble);
  }

  NumberShape plus(NumberShape other) {
    return new NumberShape(
        Math.max(whole, other.whole),
        Math.max(scale, other.scale),
        Math.max(digits, other.digits),
        Math.max(bits, other.bits),
        scientific || other.scientific,
        fitsDouble && other.fitsDouble);
  }

  /** A type with room for larger numbers to come. Null if only text keeps these. */
  @Nullable Type roomyType() {
    if (fitsDouble && (scientific || scale >= PRINTED_FLOAT_SCALE)) {
      return Types.DoubleType.get();
    }
    if (scale == 0) {
      return bits <= Long.SIZE ? Types.LongType.get() : null;
    }
    int places = whole + LEAST_SCALE > MAX_DIGITS ? scale : Math.max(LEAST_SCALE, scale);
    return whole + places > MAX_DIGITS
        ? null
        : Types.DecimalType.of(
            whole + places > Vector.MAX_LONG_DIGITS ? MAX_DIGITS : Vector.MAX_LONG_DIGITS, places);
  }

  /** Programs print either the fewest digits that read back, or a fixed number and an exponent. */
  private static boolean fitsDouble(String number, BigDecimal value) {
    double binary = NumberInput.parseDouble(number, true);
    if (Double.isInfinite(binary)) {
      return false;
    }
    return (value.precision() <= DOUBLE_DIGITS && Math.abs(binary) >= Double.MIN_NORMAL)
        || new BigDecimal(NumberOutput.toString(binary, true)).compareTo(value) == 0
        || (StringUtils.containsAny(number, 'e', 'E')
            && new BigDecimal(binary).round(new MathContext(value.precision())).compareTo(value)
                == 0);
  }
}

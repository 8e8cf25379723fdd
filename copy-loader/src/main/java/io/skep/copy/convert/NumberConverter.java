package io.skep.copy.convert;

import static io.skep.copy.convert.NumberCasts.POWERS_OF_TEN;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Reads every numeric type. A plain number takes one pass over its bytes, and makes no object. */
final class NumberConverter implements TextConverter, NumberText.Marks {
  /** Up to these, digits and a power of ten are both exact, so one division rounds correctly. */
  private static final long EXACT_IN_DOUBLE = 1L << 53;

  private static final long EXACT_IN_FLOAT = 1L << 24;
  private static final int EXACT_FLOAT_POWER = 10;
  private static final int GROUP = 3;

  /** Enough to write out any double, and few enough to keep arithmetic quick. */
  private static final int MAX_EXACT_DIGITS = 400;

  private static final Pattern SPECIAL = Pattern.compile("(?i)\\s*([+-]?)(nan|inf|infinity)\\s*");

  private final Type type;
  private final Type.TypeID kind;
  private final int precision;
  private final int scale;
  private final @Nullable Character givenMark;
  private final DecimalMarks.Column marks;
  private final Rounding rounding;
  private @Nullable Runnable onRounded;

  // These cache the answers of the marks. Threads may race, which only repeats a call.
  private boolean pointProven;
  private boolean commaProven;
  private char markIfPoint;
  private char markIfComma;

  NumberConverter(
      Type type, @Nullable Character givenMark, DecimalMarks.Column marks, Rounding rounding) {
    this.type = type;
    this.kind = type.typeId();
    this.precision =
        type instanceof Types.DecimalType decimal
            ? decimal.precision()
            : Vector.MAX_LONG_DIGITS + 1;
    this.scale = type instanceof Types.DecimalType decimal ? decimal.scale() : 0;
    this.givenMark = givenMark;
    this.marks = marks;
    this.rounding = rounding;
  }

  @Override
  public void add(byte[] text, int from, int to, Vector out) {
    if (!addPlain(text, from, to, out)) {
      addSpelt(new String(text, from, to - from, UTF_8), out);
    }
  }

  /** See {@link ExactNumbers}. The converter's own type plays no part. */
  BigDecimal exact(byte[] text, int from, int to) {
    int first = from < to && text[from] == '-' ? from + 1 : from;
    boolean plain = first < to && to - from <= Vector.MAX_LONG_DIGITS;
    int places = 0;
    long digits = 0;
    for (int i = first; plain && i < to; i++) {
      if (text[i] >= '0' && text[i] <= '9') {
        digits = digits * 10 + text[i] - '0';
      } else {
        plain = places == 0 && i + 1 < to && isMark(text, first, i, to);
        places = to - i - 1;
      }
    }
    if (plain) {
      return BigDecimal.valueOf(first > from ? -digits : digits, places);
    }
    String spelt = new String(text, from, to - from, UTF_8);
    BigDecimal exact = new BigDecimal(NumberText.plain(spelt, givenMark, this));
    if (exact.precision() > MAX_EXACT_DIGITS || Math.abs(exact.scale()) > MAX_EXACT_DIGITS) {
      throw new BadValueException("it has more than " + MAX_EXACT_DIGITS + " digits");
    }
    return exact;
  }

  @Override
  public char settle(char found, String number) {
    boolean whole = kind == Type.TypeID.INTEGER || kind == Type.TypeID.LONG;
    char mark = found == '.' ? markIfPoint : markIfComma;
    if (mark == 0) {
      mark = marks.settle(found, whole, number);
      if (found == '.') {
        markIfPoint = mark;
      } else {
        markIfComma = mark;
      }
    }
    return mark;
  }

  @Override
  public void prove(char mark, String number) {
    if (mark == '.' && !pointProven) {
      marks.prove(mark, number);
      pointProven = true;
    } else if (mark == ',' && !commaProven) {
      marks.prove(mark, number);
      commaProven = true;
    }
  }

  private boolean addPlain(byte[] text, int from, int to, Vector out) {
    if (from == to || to - from > Vector.MAX_LONG_DIGITS) {
      return false;
    }
    boolean negative = text[from] == '-';
    int first = negative ? from + 1 : from;
    int markAt = -1;
    long digits = 0;
    for (int i = first; i < to; i++) {
      int digit = text[i] - '0';
      if (digit >= 0 && digit <= 9) {
        digits = digits * 10 + digit;
      } else if (markAt < 0) {
        markAt = i;
      } else {
        return false;
      }
    }
    if (markAt < 0) {
      return first < to && addDigits(negative, digits, 0, out);
    }
    int places = to - markAt - 1;
    return places > 0
        && isMark(text, first, markAt, to)
        && addDigits(negative, digits, places, out);
  }

  /** The first number that says something new about its mark takes the slow path. */
  private boolean isMark(byte[] text, int first, int at, int to) {
    if (givenMark != null) {
      return text[at] == givenMark;
    }
    boolean doubtful =
        to - at - 1 == GROUP && at > first && at - first <= GROUP && text[first] != '0';
    if (text[at] == '.') {
      return doubtful ? markIfPoint == '.' : pointProven;
    }
    return text[at] == ',' && (doubtful ? markIfComma == ',' : commaProven);
  }

  private boolean addDigits(boolean negative, long digits, int places, Vector out) {
    long signed = negative ? -digits : digits;
    if (kind == Type.TypeID.DECIMAL) {
      int shift = scale - places;
      int room = Math.min(precision, Vector.MAX_LONG_DIGITS) - shift;
      if (shift < 0 || room < 0 || digits >= POWERS_OF_TEN[room]) {
        return false;
      }
      Values.addUnscaled(out, signed * POWERS_OF_TEN[shift]);
    } else if (kind == Type.TypeID.DOUBLE) {
      if (digits > EXACT_IN_DOUBLE) {
        return false;
      }
      double value = (double) digits / POWERS_OF_TEN[places];
      out.addLong(Double.doubleToRawLongBits(negative ? -value : value));
    } else if (kind == Type.TypeID.FLOAT) {
      if (digits > EXACT_IN_FLOAT || places > EXACT_FLOAT_POWER) {
        return false;
      }
      float value = (float) digits / POWERS_OF_TEN[places];
      out.addLong(Float.floatToRawIntBits(negative ? -value : value));
    } else {
      if (places > 0 || (kind == Type.TypeID.INTEGER && signed != (int) signed)) {
        return false;
      }
      out.addLong(signed);
    }
    return true;
  }

  private void addSpelt(String text, Vector out) {
    if (kind == Type.TypeID.FLOAT || kind == Type.TypeID.DOUBLE) {
      addFloating(text, out);
      return;
    }
    BigDecimal exact = new BigDecimal(NumberText.plain(text, givenMark, this));
    // An exponent can be far too large to multiply out.
    long wholeDigits = exact.signum() == 0 ? -scale - 1 : (long) exact.precision() - exact.scale();
    if (wholeDigits > precision - scale) {
      throw outOfRange();
    }
    BigDecimal rounded =
        (wholeDigits < -scale ? BigDecimal.ZERO : exact).setScale(scale, RoundingMode.HALF_UP);
    boolean changed = rounded.compareTo(exact) != 0;
    if (kind != Type.TypeID.DECIMAL) {
      addInteger(rounded.toBigInteger(), changed, out);
      return;
    }
    if (rounded.precision() > precision) {
      throw outOfRange();
    }
    if (changed) {
      countRounded();
    }
    Values.add(out, rounded);
  }

  private void addInteger(BigInteger value, boolean hadFraction, Vector out) {
    if (hadFraction) {
      throw new BadValueException("it is not a whole number");
    }
    if (value.bitLength() >= (kind == Type.TypeID.INTEGER ? Integer.SIZE : Long.SIZE)) {
      throw outOfRange();
    }
    out.addLong(value.longValue());
  }

  private void addFloating(String text, Vector out) {
    boolean finite = !mayBeSpecial(text) || !SPECIAL.matcher(text).matches();
    String plain;
    if (finite) {
      plain = isScientific(text) ? text : NumberText.plain(text, givenMark, this);
    } else {
      plain =
          text.toLowerCase(Locale.ROOT).contains("nan")
              ? "NaN"
              : text.contains("-") ? "-Infinity" : "Infinity";
    }
    double value =
        kind == Type.TypeID.FLOAT
            ? NumberInput.parseFloat(plain, true)
            : NumberInput.parseDouble(plain, true);
    if (finite && Double.isInfinite(value)) {
      throw outOfRange();
    }
    out.addLong(
        kind == Type.TypeID.FLOAT
            ? Float.floatToIntBits((float) value)
            : Double.doubleToLongBits(value));
  }

  private static boolean mayBeSpecial(String text) {
    return text.indexOf('n') >= 0 || text.indexOf('N') >= 0;
  }

  /** Whether it is a plain long or scientific number, which needs none of the slow patterns. */
  private boolean isScientific(String text) {
    int point = text.indexOf('.');
    return (givenMark == null ? pointProven : givenMark == '.')
        && point > 0
        && text.length() - point > GROUP + 1
        && NumberInput.looksLikeValidNumber(text);
  }

  private BadValueException outOfRange() {
    return new BadValueException(
        "it is out of range for " + (kind == Type.TypeID.LONG ? "bigint" : type));
  }

  private void countRounded() {
    Runnable action = onRounded == null ? rounding.to(type) : onRounded;
    onRounded = action;
    action.run();
  }
}

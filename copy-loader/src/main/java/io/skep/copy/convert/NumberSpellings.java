package io.skep.copy.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells numbers from text that merely could be read as one. A load takes {@code 007}, {@code +4712}
 * and {@code 12E4} into a numeric column, but as the evidence for a type they are codes.
 */
public final class NumberSpellings implements NumberText.Marks {
  private static final int MAX_LENGTH = 100;
  private static final String WHOLE = "(?:0|[1-9]\\d*+)";

  private static final Pattern WITH_POINT =
      Pattern.compile(
          ("-?%1$s(?:[eE][+-]\\d{1,4})?|[+-]?%1$s?\\.\\d++(?:[eE][+-]?\\d{1,4})?"
                  + "|NaN|nan|[+-]?(?:inf|Inf|Infinity)")
              .formatted(WHOLE));

  private static final Pattern GROUPED_BY_COMMAS =
      Pattern.compile("-?[1-9]\\d{0,2}(?:,\\d{3})++(?:\\.\\d++)?");

  /** Without decimals, it may be a postal code or a telephone number. */
  private static final Pattern GROUPED_BY_SPACES =
      Pattern.compile("-?[1-9]\\d{0,2}(?:[ \\u00a0\\u202f'’]\\d{3})++[.,]\\d++");

  /** Four groups without decimals may be an IP address. */
  private static final Pattern WITH_COMMA =
      Pattern.compile(
          "-?(?:%s,\\d++|[1-9]\\d{0,2}(?:(?:\\.\\d{3})++,\\d++|(?:\\.\\d{3}){1,2}))"
              .formatted(WHOLE));

  private final @Nullable Character givenMark;
  private final boolean commaMayMark;
  private final DecimalMarks.@Nullable Column marks;

  // These cache the answers of the marks. Threads may race, which only repeats a call.
  private char markIfPoint;
  private char markIfComma;

  /**
   * For one column of one file.
   *
   * @param commaMayMark false where {@code 1,2} is more likely a list than a number
   * @param marks null to take the mark of a doubtful number for a decimal mark
   */
  public NumberSpellings(
      CopyOptions options, boolean commaMayMark, DecimalMarks.@Nullable Column marks) {
    this.givenMark = options.text(Option.DECIMAL_SEPARATOR).map(it -> it.charAt(0)).orElse(null);
    this.commaMayMark = givenMark == null ? commaMayMark : givenMark == ',';
    this.marks = marks;
  }

  /** Null if the text is no number. */
  @Nullable NumberShape shapeOf(byte[] text, int from, int to) {
    NumberShape plain = NumberShape.ofPlain(text, from, to);
    if (plain != null && (plain.scale() == 0 || isDecimalPoint(plain, text, from, to))) {
      return plain;
    }
    if (to - from > MAX_LENGTH) {
      return null;
    }
    String number = new String(text, from, to - from, UTF_8);
    try {
      if (plain == null
          && !Objects.equals(givenMark, ',')
          && WITH_POINT.matcher(number).matches()) {
        return NumberShape.of(number);
      }
      return GROUPED_BY_COMMAS.matcher(number).matches()
              || GROUPED_BY_SPACES.matcher(number).matches()
              || (commaMayMark && WITH_COMMA.matcher(number).matches())
          ? NumberShape.of(NumberText.plain(number, givenMark, this))
          : null;
    } catch (BadValueException e) {
      return null;
    }
  }

  @Override
  public char settle(char found, String number) {
    char known = found == '.' ? markIfPoint : markIfComma;
    if (known != 0 || marks == null) {
      return known != 0 ? known : found;
    }
    if (found == ',') {
      markIfComma = marks.settle(found, false, number);
      return markIfComma;
    }
    try {
      markIfPoint = marks.settle(found, false, number);
    } catch (BadValueException e) {
      // The load refuses the number, and names the option that decides.
      markIfPoint = '.';
    }
    return markIfPoint;
  }

  /** Only the load needs to find a file that contradicts itself. */
  @Override
  public void prove(char mark, String number) {}

  private boolean isDecimalPoint(NumberShape plain, byte[] text, int from, int to) {
    if (givenMark != null) {
      return givenMark == '.';
    }
    boolean doubtful =
        plain.scale() == 3 && plain.whole() <= 3 && text[to - 4 - plain.whole()] != '0';
    return !doubtful
        || markIfPoint == '.'
        || settle('.', new String(text, from, to - from, UTF_8)) == '.';
  }
}

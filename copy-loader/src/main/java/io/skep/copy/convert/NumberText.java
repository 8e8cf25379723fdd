package io.skep.copy.convert;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Rewrites a number as people type it into the form that Java reads. */
final class NumberText {
  private static final int MAX_LENGTH = 1_200;
  private static final Pattern NUMBER =
      Pattern.compile("([+-]?)([0-9.,' ]*[0-9][.,]?)([eE][+-]?\\d{1,9})?");
  private static final Pattern AMBIGUOUS = Pattern.compile("[1-9]\\d{0,2}([.,])\\d{3}");

  /** In threes, or in India's twos before the last three. */
  private static final Pattern GROUPED =
      Pattern.compile("[1-9]\\d{0,2}([.,' ])(?:(?:\\d{3}\\1)*+|(?:\\d\\d\\1)++)\\d{3}");

  private static final char NO_MARK = 0;

  private NumberText() {}

  /**
   * Returns the number with a point, and no grouping.
   *
   * @param given the DECIMAL_SEPARATOR option, which no number may contradict
   * @param ambiguous finds the mark of a number that could be read either way
   */
  static String plain(String text, @Nullable Character given, IntUnaryOperator ambiguous) {
    Matcher parts = NUMBER.matcher(tidy(text));
    if (!parts.matches()) {
      throw notANumber();
    }
    String digits = parts.group(2);
    Matcher doubtful = AMBIGUOUS.matcher(digits);
    char mark;
    if (given != null) {
      mark = given;
    } else if (doubtful.matches() && parts.group(3) == null) {
      mark = (char) ambiguous.applyAsInt(doubtful.group(1).charAt(0));
    } else {
      mark = markOf(digits);
    }
    int at = digits.indexOf(mark);
    String whole = at < 0 ? digits : digits.substring(0, at);
    String fraction = at < 0 ? "" : digits.substring(at + 1);
    if (!isDigits(fraction) || !(isDigits(whole) || GROUPED.matcher(whole).matches())) {
      throw given == null
          ? notANumber()
          : new BadValueException("it is not a number with the DECIMAL_SEPARATOR '" + given + "'");
    }
    return parts.group(1)
        + "0"
        + whole.replaceAll("\\D", "")
        + "."
        + fraction
        + requireNonNullElse(parts.group(3), "");
  }

  /** The decimal mark that this number alone shows its writer to use. */
  static Optional<Character> provenMark(String text) {
    Matcher parts = NUMBER.matcher(tidy(text));
    if (!parts.matches() || AMBIGUOUS.matcher(parts.group(2)).matches()) {
      return Optional.empty();
    }
    try {
      plain(text, null, IntUnaryOperator.identity());
    } catch (BadValueException e) {
      return Optional.empty();
    }
    String digits = parts.group(2);
    char mark = markOf(digits);
    if (mark != NO_MARK) {
      return Optional.of(mark);
    }
    return digits.contains(",")
        ? Optional.of('.')
        : Optional.of(',').filter(comma -> digits.contains("."));
  }

  static BadValueException notANumber() {
    return new BadValueException("it is not a number");
  }

  /** The last point or comma, unless it repeats, which makes it a grouping mark. */
  private static char markOf(String digits) {
    int last = Math.max(digits.lastIndexOf('.'), digits.lastIndexOf(','));
    return last >= 0 && digits.indexOf(digits.charAt(last)) == last ? digits.charAt(last) : NO_MARK;
  }

  /** Unifies the spaces, apostrophes and minus signs of spreadsheets and ledgers. */
  private static String tidy(String text) {
    if (text.length() > MAX_LENGTH) {
      return "";
    }
    String number =
        text.replace('\u00a0', ' ')
            .replace('\u202f', ' ')
            .replace('\u2009', ' ')
            .replace('’', '\'')
            .replace('−', '-')
            .strip();
    if (number.startsWith("(") && number.endsWith(")")) {
      return "-" + number.substring(1, number.length() - 1);
    }
    return number.endsWith("-") ? "-" + number.substring(0, number.length() - 1) : number;
  }

  private static boolean isDigits(String text) {
    return text.chars().allMatch(c -> c >= '0' && c <= '9');
  }
}

package io.skep.copy.convert;

import static java.util.Objects.requireNonNullElse;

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

  /** Decides an ambiguous decimal mark from the other numbers, and learns from clear ones. */
  interface Marks {
    /** The decimal mark of a number whose only mark is this one, before three digits. */
    char settle(char found, String number);

    /** Told of each number that can only have this decimal mark. */
    void prove(char mark, String number);
  }

  private NumberText() {}

  /**
   * Returns the number with a point, and no grouping.
   *
   * @param given the DECIMAL_SEPARATOR option, which no number may contradict
   */
  static String plain(String text, @Nullable Character given, Marks marks) {
    Matcher parts = NUMBER.matcher(tidy(text));
    if (!parts.matches()) {
      throw notANumber();
    }
    String digits = parts.group(2);
    Matcher doubtful = AMBIGUOUS.matcher(digits);
    boolean inDoubt = doubtful.matches() && parts.group(3) == null;
    char mark =
        given != null
            ? given
            : inDoubt ? marks.settle(doubtful.group(1).charAt(0), digits) : markOf(digits);
    int at = digits.indexOf(mark);
    String whole = at < 0 ? digits : digits.substring(0, at);
    String fraction = at < 0 ? "" : digits.substring(at + 1);
    if (!isDigits(fraction) || !(isDigits(whole) || GROUPED.matcher(whole).matches())) {
      throw given == null || digits.chars().noneMatch(c -> c == '.' || c == ',')
          ? notANumber()
          : new BadValueException("it is not a number with the DECIMAL_SEPARATOR '" + given + "'");
    }
    if (given == null && !inDoubt) {
      prove(mark, digits, marks);
    }
    return parts.group(1)
        + "0"
        + whole.replaceAll("\\D", "")
        + "."
        + fraction
        + requireNonNullElse(parts.group(3), "");
  }

  /** A number without decimals shows its mark by grouping with the other one. */
  private static void prove(char mark, String digits, Marks marks) {
    if (mark != NO_MARK) {
      marks.prove(mark, digits);
    } else if (digits.contains(",")) {
      marks.prove('.', digits);
    } else if (digits.contains(".")) {
      marks.prove(',', digits);
    }
  }

  /** Refuses a number so long that reading it would take long. */
  static String bounded(String number) {
    if (number.length() > MAX_LENGTH) {
      throw notANumber();
    }
    return number;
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

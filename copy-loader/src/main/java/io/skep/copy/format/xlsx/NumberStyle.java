package io.skep.copy.format.xlsx;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.time.DurationFormatUtils;
import org.apache.poi.ss.usermodel.BuiltinFormats;
import org.apache.poi.ss.usermodel.DateUtil;
import org.apache.poi.ss.util.NumberToTextConverter;
import org.jspecify.annotations.Nullable;

/**
 * What a cell's format makes of the number in it. Excel stores dates and times as counts of days,
 * and only this tells them from other numbers.
 *
 * @param pattern for {@link Look#PADDED}, with a 0 for each digit
 */
record NumberStyle(Look look, String pattern) {
  static final NumberStyle GENERAL = new NumberStyle(Look.NUMBER, "");

  private static final int MAX_CODE_LENGTH = 1_000;
  private static final int SHOWN_DIGITS = 15;

  /** Excel counts a 29 February 1900, for Lotus's sake. */
  private static final int MISSING_DAY = 60;

  private static final int YEAR_10000 = 2_958_466;
  private static final Pattern ELAPSED = Pattern.compile("(?i)\\[(h+|m+|s+)]");

  /** Quoted text, escapes, padding, colours, locales, and two words that spell no date. */
  private static final Pattern LITERALS =
      Pattern.compile("(?i)\"[^\"]*\"|[\\\\_*].|\\[[^]]*]|general|standard");

  private static final Pattern DIGITS_AND_GAPS = Pattern.compile("0[0 /-]{0,40}0");
  private static final Pattern WHOLE = Pattern.compile("-?[1-9]\\d{0,37}");
  private static final Pattern SHORT = Pattern.compile("-?(0|[1-9]\\d*)\\.\\d*[1-9]");

  enum Look {
    NUMBER,
    PADDED,
    DATE,
    TIME,
    TIMESTAMP,
    ELAPSED
  }

  /** The code is null if the workbook gives none for the id. */
  static NumberStyle of(int id, @Nullable String code) {
    String format = code != null ? code : builtIn(id);
    String positive = StringUtils.left(format, MAX_CODE_LENGTH);
    String fields = StringUtils.substringBefore(LITERALS.matcher(positive).replaceAll(""), ';');
    boolean time = StringUtils.containsAny(fields, "hHsS");
    if (ELAPSED.matcher(positive).find()) {
      return new NumberStyle(Look.ELAPSED, "");
    } else if (StringUtils.containsAny(fields, "yYdD")
        || (!time && StringUtils.containsAny(fields, "mM"))) {
      return StringUtils.containsAny(fields, '#', '?')
          ? GENERAL
          : new NumberStyle(time ? Look.TIMESTAMP : Look.DATE, "");
    } else if (time) {
      return StringUtils.containsAny(fields, '#', '?') ? GENERAL : new NumberStyle(Look.TIME, "");
    }
    String digits =
        StringUtils.substringBefore(positive, ';').replaceAll("[\\\\\"]|\\[\\$-\\w+]", "");
    return DIGITS_AND_GAPS.matcher(digits).matches() && !digits.matches("0+ 0+/0+")
        ? new NumberStyle(Look.PADDED, digits)
        : GENERAL;
  }

  /** POI lacks the ids that stand for East Asian and Thai dates and times. */
  private static String builtIn(int id) {
    return switch (id) {
      case 32, 33, 75, 76, 78, 80 -> "h:mm";
      case 77 -> "y h";
      case 79 -> "[h]";
      case 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58, 71, 72, 73, 74, 81 ->
          "y";
      default -> Objects.requireNonNullElse(BuiltinFormats.getBuiltinFormat(id), "");
    };
  }

  /**
   * A number as Excel shows it, to 15 digits, without the noise of binary fractions. Other programs
   * write longer whole numbers, which are kept.
   */
  static String digits(String stored) {
    return WHOLE.matcher(stored).matches()
            || (stored.length() <= SHOWN_DIGITS + 1 && SHORT.matcher(stored).matches())
        ? stored
        : digits(Double.parseDouble(stored));
  }

  static String digits(double number) {
    return number == 0 ? "0" : NumberToTextConverter.toText(number);
  }

  /** A number that its format cannot show, such as a date before 1900, stays a number. */
  Cell read(int column, String stored, boolean from1904) {
    double number = Double.parseDouble(stored);
    if (!Double.isFinite(number)) {
      return Cell.of(column, Cell.Kind.ERROR, stored);
    }
    Cell special =
        switch (look) {
          case NUMBER -> null;
          case PADDED -> padded(column, digits(stored), number);
          case ELAPSED ->
              Math.abs(number) < YEAR_10000 ? formatted(column, elapsed(number), number) : null;
          case DATE, TIME, TIMESTAMP -> moment(column, number, from1904);
        };
    return special != null
        ? special
        : new Cell(column, Cell.Kind.NUMBER, digits(stored), Double.doubleToLongBits(number));
  }

  /** For a cell that holds an ISO 8601 date or time, as in the strict form of the format. */
  Cell readIso(int column, String stored) {
    String text = StringUtils.removeEnd(stored, "Z");
    try {
      if (!text.contains("-")) {
        return Cell.time(column, LocalTime.parse(StringUtils.removeStart(text, "T")));
      }
      LocalDateTime time =
          text.contains("T") ? LocalDateTime.parse(text) : LocalDate.parse(text).atStartOfDay();
      return look == Look.TIME && time.getYear() < 1900
          ? Cell.time(column, time.toLocalTime())
          : moment(column, time);
    } catch (DateTimeException | ArithmeticException e) {
      return Cell.of(column, Cell.Kind.TEXT, stored);
    }
  }

  private @Nullable Cell moment(int column, double days, boolean from1904) {
    if (days < 0 || days >= YEAR_10000 || (!from1904 && (int) days == MISSING_DAY)) {
      return null;
    }
    LocalDateTime time = DateUtil.getLocalDateTime(days, from1904, false);
    if (days < 1 && (look == Look.TIME || !from1904)) {
      return look != Look.DATE ? Cell.time(column, time.toLocalTime()) : null;
    }
    return moment(column, time);
  }

  /** A time of day that the format hides is kept. */
  private Cell moment(int column, LocalDateTime time) {
    return look != Look.TIMESTAMP && time.toLocalTime().equals(LocalTime.MIDNIGHT)
        ? Cell.date(column, time.toLocalDate())
        : Cell.timestamp(column, time);
  }

  private @Nullable Cell padded(int column, String digits, double number) {
    if (!StringUtils.isNumeric(digits)) {
      return null;
    }
    char[] shown = pattern.toCharArray();
    int left = digits.length();
    for (int i = shown.length - 1; i >= 0 && left > 0; i--) {
      if (shown[i] == '0') {
        shown[i] = digits.charAt(--left);
      }
    }
    return formatted(column, digits.substring(0, left) + new String(shown), number);
  }

  private static String elapsed(double days) {
    long millis = Math.round(Math.abs(days) * Duration.ofDays(1).toMillis());
    return (days < 0 ? "-" : "")
        + DurationFormatUtils.formatDuration(
            millis, millis % 1_000 == 0 ? "HH:mm:ss" : "HH:mm:ss.SSS");
  }

  private static Cell formatted(int column, String shown, double number) {
    return new Cell(column, Cell.Kind.FORMATTED, shown, Double.doubleToLongBits(number));
  }
}

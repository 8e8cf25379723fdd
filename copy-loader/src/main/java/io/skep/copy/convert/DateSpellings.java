package io.skep.copy.convert;

import static java.util.Objects.requireNonNullElse;

import io.skep.copy.batch.Notes;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the dates and times that can be understood without a format. */
record DateSpellings(FormatAdvice advice, Supplier<DateOrder> order, Notes notes) {
  /** Stands for the lack of a zone. It has UTC's offset, but no text is read as this object. */
  static final ZoneId NO_ZONE = ZoneId.ofOffset("UT", ZoneOffset.UTC);

  private static final int MAX_LENGTH = 100;
  private static final int MONTHS = 12;
  private static final int HALF_DAY_HOURS = 12;
  private static final int NANO_DIGITS = 9;

  private static final String CLOCK =
      "(?<hour>\\d{1,2})(?::(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d+))?)?)?"
          + " ?(?:(?<half>[ap])\\.?m\\.?)?";
  private static final Pattern TIME = Pattern.compile("(?i)(?=.*[:m])" + CLOCK);
  private static final Pattern DATE_AND_TIME =
      Pattern.compile(
          "(?i)(?<date>.+?)(?:T|,? (?:at )?)(?=\\d\\d?(?::| ?[ap]\\.?m))"
              + CLOCK
              + " ?(?<zone>Z|(?:UTC|GMT)?[+-][\\d:]+|[a-z][\\w/+-]+)?(?:\\[[\\w/+-]+])?");
  private static final Pattern YEAR_FIRST =
      Pattern.compile("(\\d{4})(?:([-/. ])(\\d\\d?|\\p{L}+)\\2(\\d\\d?)|(\\d\\d)(\\d\\d))");
  private static final Pattern YEAR_LAST =
      Pattern.compile("(\\d\\d?)([-/.]) ?(\\d\\d?)\\2 ?(\\d{4})(?!\\d)");
  private static final Pattern NAMED_MONTH =
      Pattern.compile(
          "(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
              + "(?:(\\d\\d?)(?:st|nd|rd|th|\\.)?[-/ ]?([a-z]+)|([a-z]+)\\.?[-/ ](\\d\\d?)(?:st|nd|rd|th)?)"
              + "\\.?,?[-/ ]?(\\d{4})");

  static DateOrder provenOrder(String text) {
    return requireNonNullElse(orderOf(text), DateOrder.UNSURE);
  }

  /** Null for a date that reads the same in both orders. */
  static @Nullable DateOrder orderOf(String text) {
    Matcher date = YEAR_LAST.matcher(text.strip());
    if (!date.lookingAt() || number(date, 1) == number(date, 3)) {
      return null;
    }
    if ((number(date, 1) > MONTHS) == (number(date, 3) > MONTHS)) {
      return DateOrder.UNSURE;
    }
    return number(date, 1) > MONTHS ? DateOrder.DAY_FIRST : DateOrder.MONTH_FIRST;
  }

  LocalTime time(String text) {
    Matcher time = TIME.matcher(tidy(text));
    if (!time.matches()) {
      throw unknown("time", tidy(text));
    }
    return clock(time);
  }

  /** Without a zone, it is in {@link #NO_ZONE}. */
  ZonedDateTime dateTime(String spelt) {
    String text = tidy(spelt);
    Matcher both = DATE_AND_TIME.matcher(text);
    if (!both.matches()) {
      return date(text, text).atStartOfDay(NO_ZONE);
    }
    return ZonedDateTime.of(
        date(both.group("date"), text), clock(both), zone(both.group("zone"), text));
  }

  private LocalDate date(String text, String value) {
    Matcher date = YEAR_FIRST.matcher(text);
    if (date.matches()) {
      return date.group(2) == null
          ? LocalDate.of(number(date, 1), number(date, 5), number(date, 6))
          : LocalDate.of(number(date, 1), month(date.group(3), value), number(date, 4));
    }
    date = YEAR_LAST.matcher(text);
    if (date.matches()) {
      return isDayFirst(value, number(date, 1), number(date, 3))
          ? LocalDate.of(number(date, 4), number(date, 3), number(date, 1))
          : LocalDate.of(number(date, 4), number(date, 1), number(date, 3));
    }
    date = NAMED_MONTH.matcher(text);
    if (date.matches()) {
      boolean dayFirst = date.group(1) != null;
      return LocalDate.of(
          number(date, 5),
          month(date.group(dayFirst ? 2 : 3), value),
          number(date, dayFirst ? 1 : 4));
    }
    throw unknown("date", value);
  }

  private boolean isDayFirst(String text, int first, int second) {
    if (first == second || Math.min(first, second) > MONTHS) {
      return true;
    }
    DateOrder own = provenOrder(text);
    DateOrder column = order.get();
    if (own == DateOrder.UNSURE && column == DateOrder.UNSURE) {
      throw new BadValueException("it could have its day or its month first" + advice.about(text));
    }
    if (own != DateOrder.UNSURE && column != DateOrder.UNSURE && own != column) {
      throw new BadValueException("its day and month are in another order than in earlier dates");
    }
    if (own == DateOrder.UNSURE) {
      notes.add(
          "Dates have their %s first, as others in their column show."
              .formatted(column == DateOrder.DAY_FIRST ? "day" : "month"));
    }
    return own == DateOrder.DAY_FIRST || column == DateOrder.DAY_FIRST;
  }

  private int month(String text, String value) {
    if (Character.isDigit(text.charAt(0))) {
      return Integer.parseInt(text);
    }
    String name = text.toUpperCase(Locale.ROOT);
    return Stream.of(Month.values())
        .filter(month -> name.length() >= 3 && month.name().startsWith(name))
        .findFirst()
        .orElseThrow(() -> unknown("date", value))
        .getValue();
  }

  private LocalTime clock(Matcher time) {
    int hour = Integer.parseInt(time.group("hour"));
    if (time.group("half") != null) {
      hour =
          ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % HALF_DAY_HOURS
              + (time.group("half").equalsIgnoreCase("p") ? HALF_DAY_HOURS : 0);
    }
    String fraction = requireNonNullElse(time.group("fraction"), "") + "0".repeat(NANO_DIGITS);
    if (!fraction.substring(NANO_DIGITS).matches("0*")) {
      notes.count("Times cut to whole nanoseconds");
    }
    return LocalTime.of(
        hour,
        Integer.parseInt(requireNonNullElse(time.group("minute"), "0")),
        Integer.parseInt(requireNonNullElse(time.group("second"), "0")),
        Integer.parseInt(fraction.substring(0, NANO_DIGITS)));
  }

  /** An abbreviation such as IST or CST names several zones. */
  private ZoneId zone(@Nullable String name, String value) {
    if (name == null || name.matches("(?i)z|utc|gmt")) {
      return name == null ? NO_ZONE : ZoneOffset.UTC;
    }
    if (name.matches("[A-Za-z]+")) {
      throw new BadValueException(
          "the zone " + name + " is unknown or ambiguous" + advice.about(value));
    }
    return ZoneId.of(name);
  }

  private BadValueException unknown(String what, String value) {
    return new BadValueException(
        (EpochUnit.isCount(value)
                ? "it is a number, not a " + what
                : "it is not a " + what + " in a known form")
            + advice.about(value));
  }

  static String tidy(String text) {
    return text.length() > MAX_LENGTH ? "" : text.replaceAll("[\\s\\p{Z}]+", " ").strip();
  }

  private static int number(Matcher matcher, int group) {
    return Integer.parseInt(matcher.group(group));
  }
}

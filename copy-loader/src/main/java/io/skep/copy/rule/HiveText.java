package io.skep.copy.rule;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Values to and from text, as Hive's casts do it. Text that does not parse gives NULL. */
final class HiveText {
  private static final Pattern NUMBER =
      Pattern.compile(
          "[+-]?(?:\\d{1,200}+(?:\\.\\d{0,200}+)?|\\.\\d{1,200}+)(?:[eE][+-]?\\d{1,3})?");
  private static final Pattern NOT_FINITE = Pattern.compile("NaN|[+-]?Infinity");
  private static final String CLOCK = "(\\d\\d?):(\\d\\d?)(?::(\\d\\d?)(?:\\.(\\d{1,9}))?)?";
  private static final Pattern TIME = Pattern.compile(CLOCK);
  private static final Pattern TIMESTAMP =
      Pattern.compile(
          "(?<y>\\d{4})-(?<m>\\d\\d?)-(?<d>\\d\\d?)(?:[ T](?<time>"
              + CLOCK
              + ") ?(?<zone>[A-Z+-]\\S*)?)?");
  private static final int NANO_DIGITS = 9;
  private static final DateTimeFormatter TIME_TEXT = DateTimeFormatter.ISO_LOCAL_TIME;
  private static final Set<String> FALSE_WORDS = Set.of("", "false", "off", "no", "0");

  private HiveText() {}

  static String of(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    if (value instanceof LocalDateTime moment) {
      return moment.toLocalDate() + " " + TIME_TEXT.format(moment);
    }
    if (value instanceof ByteBuffer bytes) {
      return UTF_8.decode(bytes.duplicate()).toString();
    }
    return value instanceof LocalTime time ? TIME_TEXT.format(time) : value.toString();
  }

  static boolean toBoolean(String text) {
    return !FALSE_WORDS.contains(text.toLowerCase(Locale.ROOT));
  }

  static @Nullable BigDecimal toDecimal(String text) {
    return NUMBER.matcher(text.trim()).matches() ? new BigDecimal(text.trim()) : null;
  }

  static @Nullable Double toDouble(String text) {
    String number = text.trim();
    return NUMBER.matcher(number).matches() || NOT_FINITE.matcher(number).matches()
        ? Double.valueOf(number)
        : null;
  }

  static @Nullable LocalTime toTime(String text) {
    Matcher time = TIME.matcher(text.trim());
    if (!time.matches()) {
      return null;
    }
    String nanos = requireNonNullElse(time.group(4), "") + "0".repeat(NANO_DIGITS);
    try {
      return LocalTime.of(
          Integer.parseInt(time.group(1)),
          Integer.parseInt(time.group(2)),
          Integer.parseInt(requireNonNullElse(time.group(3), "0")),
          Integer.parseInt(nanos.substring(0, NANO_DIGITS)));
    } catch (DateTimeException e) {
      return null;
    }
  }

  static @Nullable LocalDateTime toTimestamp(String text) {
    Matcher parts = TIMESTAMP.matcher(text.trim());
    LocalTime time =
        parts.matches() ? toTime(requireNonNullElse(parts.group("time"), "0:0")) : null;
    if (time == null) {
      return null;
    }
    try {
      return LocalDate.of(
              Integer.parseInt(parts.group("y")),
              Integer.parseInt(parts.group("m")),
              Integer.parseInt(parts.group("d")))
          .atTime(time)
          .atZone(ZoneId.of(requireNonNullElse(parts.group("zone"), "Z")))
          .withZoneSameInstant(ZoneOffset.UTC)
          .toLocalDateTime();
    } catch (DateTimeException e) {
      return null;
    }
  }
}

package io.skep.copy.convert;

import java.time.LocalDate;
import java.time.Month;
import java.time.Year;

/** Reads the ISO forms that programs write, straight from bytes. Any other is {@link #NONE}. */
final class IsoTimes {
  static final long NONE = Long.MIN_VALUE;
  static final int DATE_LENGTH = 10;
  static final long NANOS_PER_SECOND = 1_000_000_000;

  private static final int CLOCK_LENGTH = 8;
  private static final int YEARS = 10_000;

  /** The epoch day on which each month of each four-digit year starts. */
  private static final int[] MONTH_STARTS = monthStarts();

  private IsoTimes() {}

  /** {@code 2024-03-01}, at a place that has ten bytes. */
  static long epochDay(byte[] text, int at) {
    int century = pair(text, at);
    int year = pair(text, at + 2);
    int month = pair(text, at + 5) - 1;
    int day = pair(text, at + 8) - 1;
    if ((century | year | month | day) < 0
        || month >= 12
        || text[at + 4] != '-'
        || text[at + 7] != '-') {
      return NONE;
    }
    int index = (century * 100 + year) * 12 + month;
    int epochDay = MONTH_STARTS[index] + day;
    return epochDay < MONTH_STARTS[index + 1] ? epochDay : NONE;
  }

  /** {@code 12:00:00.123}, as nanoseconds since midnight. */
  static long nanoOfDay(byte[] text, int from, int to) {
    if (to - from < CLOCK_LENGTH || text[from + 2] != ':' || text[from + 5] != ':') {
      return NONE;
    }
    int hour = pair(text, from);
    int minute = pair(text, from + 3);
    int second = pair(text, from + 6);
    int point = from + CLOCK_LENGTH;
    if ((hour | minute | second) < 0
        || hour > 23
        || minute > 59
        || second > 59
        || (point < to && (text[point] != '.' || point + 1 == to))) {
      return NONE;
    }
    long nanos = (hour * 3600 + minute * 60 + second) * NANOS_PER_SECOND;
    long unit = NANOS_PER_SECOND;
    for (int i = point + 1; i < to; i++) {
      unit /= 10;
      if (text[i] < '0' || text[i] > '9' || unit == 0) {
        return NONE;
      }
      nanos += (text[i] - '0') * unit;
    }
    return nanos;
  }

  /**
   * As {@link #nanoOfDay}, in UTC, where the time may end in {@code Z}, {@code +01} or {@code
   * +01:00}.
   */
  static long utcNanos(byte[] text, int from, int to) {
    int zone = zoneStart(text, from, to);
    long nanos = zone > to ? NONE : nanoOfDay(text, from, zone);
    if (nanos == NONE || zone == to || (zone + 1 == to && text[zone] == 'Z')) {
      return nanos;
    }
    boolean withMinutes = to - zone == 6 && text[zone + 3] == ':';
    int hours = withMinutes || to - zone == 3 ? pair(text, zone + 1) : -1;
    int minutes = withMinutes ? pair(text, zone + 4) : 0;
    if ((hours | minutes) < 0 || hours > 17 || minutes > 59 || text[zone] == 'Z') {
      return NONE;
    }
    return nanos
        + (text[zone] == '-' ? 1 : -1) * (hours * 3600L + minutes * 60L) * NANOS_PER_SECOND;
  }

  /** Where the zone after a time of day starts. At least {@code to} if there is none. */
  static int zoneStart(byte[] text, int from, int to) {
    int zone = from + CLOCK_LENGTH;
    while (zone < to && text[zone] != 'Z' && text[zone] != '+' && text[zone] != '-') {
      zone++;
    }
    return zone;
  }

  /** Negative unless both are digits. */
  private static int pair(byte[] text, int at) {
    int tens = text[at] - '0';
    int ones = text[at + 1] - '0';
    return (tens | ones | (9 - tens) | (9 - ones)) < 0 ? -1 : tens * 10 + ones;
  }

  private static int[] monthStarts() {
    int[] starts = new int[YEARS * 12 + 1];
    starts[0] = (int) LocalDate.of(0, 1, 1).toEpochDay();
    Month[] months = Month.values();
    for (int i = 0; i < YEARS * 12; i++) {
      starts[i + 1] = starts[i] + months[i % 12].length(Year.isLeap(i / 12));
    }
    return starts;
  }
}

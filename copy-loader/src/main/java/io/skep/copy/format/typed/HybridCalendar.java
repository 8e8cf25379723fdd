package io.skep.copy.format.typed;

import io.skep.copy.convert.BadValueException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;

/**
 * The calendar of {@code java.sql.Date}, which is Julian before 15 October 1582. Iceberg's is
 * Gregorian throughout, so before then the same count of days is another date.
 */
public final class HybridCalendar {
  public static final long FIRST_GREGORIAN_DAY = LocalDate.of(1582, 10, 15).toEpochDay();

  private static final long SECONDS_PER_DAY = TimeUnit.DAYS.toSeconds(1);
  private static final TimeZone UTC = TimeZone.getTimeZone(ZoneOffset.UTC);

  private HybridCalendar() {}

  /** The day since 1970 that has the same year, month and day in Iceberg's calendar. */
  static long rebaseDay(long day) {
    if (day >= FIRST_GREGORIAN_DAY) {
      return day;
    }
    Calendar hybrid = new GregorianCalendar(UTC);
    hybrid.setTimeInMillis(TimeUnit.DAYS.toMillis(day));
    int year = hybrid.get(Calendar.YEAR);
    try {
      return LocalDate.of(
              hybrid.get(Calendar.ERA) == GregorianCalendar.BC ? 1 - year : year,
              hybrid.get(Calendar.MONTH) + 1,
              hybrid.get(Calendar.DAY_OF_MONTH))
          .toEpochDay();
    } catch (DateTimeException e) {
      throw new BadValueException(
          "its writer showed it as 29 February " + year + ", which only the Julian calendar has");
    }
  }

  /** As {@link #rebaseDay}, keeping the time of day. */
  static long rebaseSecond(long second) {
    return rebaseDay(Math.floorDiv(second, SECONDS_PER_DAY)) * SECONDS_PER_DAY
        + Math.floorMod(second, SECONDS_PER_DAY);
  }
}

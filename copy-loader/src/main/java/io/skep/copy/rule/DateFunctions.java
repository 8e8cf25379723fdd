package io.skep.copy.rule;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.time.temporal.TemporalField;
import java.time.temporal.WeekFields;
import java.util.List;
import java.util.Locale;

/** Hive's functions of dates and times, in UTC or in a load's TIME_ZONE. */
final class DateFunctions {
  private static final List<Kind> DAY = List.of(Kind.DATE);
  private static final List<Kind> TWO_DAYS = List.of(Kind.DATE, Kind.DATE);
  private static final List<Kind> DAY_AND_COUNT = List.of(Kind.DATE, Kind.INTEGER);
  private static final List<Kind> MOMENT = List.of(Kind.TIMESTAMP);

  private DateFunctions() {}

  static void defineIn(Functions all, ZonedDateTime now) {
    ZoneId zone = now.getZone();
    ValueType date = ValueType.DATE;
    Expr current = Expr.constant(ValueType.TIMESTAMP, now.toLocalDateTime());
    all.define("current_timestamp now", 0, 0, none -> current);
    all.define("current_date", 0, 0, none -> Expr.constant(date, now.toLocalDate()));
    all.define("to_date date", 1, DAY, date, a -> a.date(0));
    definePart(all, "year", ChronoField.YEAR);
    definePart(all, "quarter", IsoFields.QUARTER_OF_YEAR);
    definePart(all, "month", ChronoField.MONTH_OF_YEAR);
    definePart(all, "weekofyear week", IsoFields.WEEK_OF_WEEK_BASED_YEAR);
    definePart(all, "day dayofmonth", ChronoField.DAY_OF_MONTH);
    definePart(all, "dayofweek", WeekFields.SUNDAY_START.dayOfWeek());
    definePart(all, "hour", ChronoField.HOUR_OF_DAY);
    definePart(all, "minute", ChronoField.MINUTE_OF_HOUR);
    definePart(all, "second", ChronoField.SECOND_OF_MINUTE);
    all.define(
        "datediff", 2, TWO_DAYS, ValueType.INT, a -> ChronoUnit.DAYS.between(a.date(1), a.date(0)));
    all.define("date_add", 2, DAY_AND_COUNT, date, a -> a.date(0).plusDays(a.integer(1)));
    all.define("date_sub", 2, DAY_AND_COUNT, date, a -> a.date(0).minusDays(a.integer(1)));
    all.define("add_months", 2, DAY_AND_COUNT, date, a -> addMonths(a.date(0), a.integer(1)));
    all.define("last_day", 1, DAY, date, a -> lastDay(a.date(0)));
    all.define("trunc", 2, 2, DateFunctions::truncate);
    all.define("date_format", 2, 2, given -> format(given, zone));
    all.define(
        "unix_timestamp",
        0,
        1,
        given ->
            Arguments.call(
                given.isEmpty() ? List.of(current) : given,
                MOMENT,
                ValueType.BIGINT,
                a -> a.timestamp(0).atZone(zone).toEpochSecond()));
    all.define(
        "from_unixtime",
        1,
        List.of(Kind.INTEGER),
        ValueType.STRING,
        a -> HiveText.of(LocalDateTime.ofInstant(Instant.ofEpochSecond(a.integer(0)), zone)));
  }

  private static void definePart(Functions all, String names, TemporalField field) {
    all.define(
        names,
        1,
        1,
        given ->
            given.get(0).kind() == Kind.TIME && field.isTimeBased()
                ? given.get(0).map(ValueType.INT, time -> ((LocalTime) time).getLong(field))
                : Arguments.call(given, MOMENT, ValueType.INT, a -> a.timestamp(0).getLong(field)));
  }

  /** The last day of a month stays the last, as in Hive's {@code GenericUDFAddMonths}. */
  private static LocalDate addMonths(LocalDate date, long months) {
    return date.equals(lastDay(date)) ? lastDay(date.plusMonths(months)) : date.plusMonths(months);
  }

  private static LocalDate lastDay(LocalDate date) {
    return date.with(TemporalAdjusters.lastDayOfMonth());
  }

  private static Expr truncate(List<Expr> given) {
    Expr day = given.get(0).as(Kind.DATE);
    TemporalField field =
        switch (given.get(1).constantText("the format").toUpperCase(Locale.ROOT)) {
          case "MONTH", "MON", "MM" -> ChronoField.DAY_OF_MONTH;
          case "QUARTER", "Q" -> IsoFields.DAY_OF_QUARTER;
          case "YEAR", "YYYY", "YY" -> ChronoField.DAY_OF_YEAR;
          default -> throw new Unevaluable("the unit must be MONTH, QUARTER or YEAR");
        };
    return day.map(ValueType.DATE, date -> ((LocalDate) date).with(field, 1));
  }

  private static Expr format(List<Expr> given, ZoneId zone) {
    DateTimeFormatter formatter;
    try {
      formatter = DateTimeFormatter.ofPattern(given.get(1).constantText("the format"), Locale.US);
    } catch (IllegalArgumentException e) {
      throw new Unevaluable("the format is not valid: " + e.getMessage());
    }
    Expr moment = given.get(0).as(Kind.TIMESTAMP);
    return moment.map(ValueType.STRING, it -> formatter.format(((LocalDateTime) it).atZone(zone)));
  }
}

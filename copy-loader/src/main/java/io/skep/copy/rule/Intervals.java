package io.skep.copy.rule;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.Period;
import java.util.regex.Pattern;

/** Intervals, and the sums and differences of dates and timestamps. */
final class Intervals {
  private static final ValueType MONTHS = ValueType.of(Kind.MONTH_INTERVAL);
  private static final ValueType DAYS = ValueType.of(Kind.DAY_INTERVAL);
  private static final int MONTHS_IN_YEAR = 12;
  private static final Pattern YEAR_TO_MONTH = Pattern.compile("(\\d{1,9})-(\\d\\d?)");
  private static final Pattern DAY_TO_SECOND = Pattern.compile("(\\d+) (\\d+):(\\d+):([\\d.]+)");

  private Intervals() {}

  /** The unit is in lower case, such as "days" or "year to month". */
  static Expr literal(String text, String unit) {
    String amount = text.strip().replaceFirst("^[+-]", "");
    Expr interval;
    try {
      interval =
          switch (unit.replaceFirst("s$", "")) {
            case "year" -> Expr.constant(MONTHS, (long) Integer.parseInt(amount) * MONTHS_IN_YEAR);
            case "month" -> Expr.constant(MONTHS, Long.parseLong(amount));
            case "week" -> Expr.constant(DAYS, Duration.ofDays(7L * Integer.parseInt(amount)));
            case "day" -> Expr.constant(DAYS, Duration.parse("P" + amount + "D"));
            case "hour" -> Expr.constant(DAYS, Duration.parse("PT" + amount + "H"));
            case "minute" -> Expr.constant(DAYS, Duration.parse("PT" + amount + "M"));
            case "second" -> Expr.constant(DAYS, Duration.parse("PT" + amount + "S"));
            case "year to month" ->
                Expr.constant(
                    MONTHS,
                    Period.parse(YEAR_TO_MONTH.matcher(amount).replaceFirst("P$1Y$2M"))
                        .toTotalMonths());
            case "day to second" ->
                Expr.constant(
                    DAYS,
                    Duration.parse(DAY_TO_SECOND.matcher(amount).replaceFirst("P$1DT$2H$3M$4S")));
            default -> throw new Unevaluable("an interval cannot be in " + unit);
          };
    } catch (NumberFormatException | DateTimeException e) {
      throw new Unevaluable("the interval is not valid");
    }
    return text.strip().startsWith("-") ? negate(interval) : interval;
  }

  static boolean isInterval(Expr value) {
    return value.kind() == Kind.MONTH_INTERVAL || value.kind() == Kind.DAY_INTERVAL;
  }

  static boolean involves(Expr value) {
    return isInterval(value) || value.kind().isMoment();
  }

  static Expr negate(Expr interval) {
    return interval.map(
        interval.type(),
        value -> value instanceof Duration days ? days.negated() : Math.negateExact((Long) value));
  }

  static Expr apply(Expr left, String operator, Expr right) {
    boolean minus = operator.equals("-");
    if ((minus || operator.equals("+")) && isInterval(right)) {
      return add(left, minus ? negate(right) : right);
    }
    if (operator.equals("+") && isInterval(left)) {
      return add(right, left);
    }
    if (minus && left.kind().isMoment() && right.kind().isMoment()) {
      return moment(left)
          .combine(
              moment(right),
              DAYS,
              (end, start) -> Duration.between((LocalDateTime) start, (LocalDateTime) end));
    }
    throw new Unevaluable(
        "%s %s %s has no meaning".formatted(left.type().label(), operator, right.type().label()));
  }

  private static Expr add(Expr value, Expr interval) {
    if (value.kind() == interval.kind()) {
      return value.combine(
          interval,
          interval.type(),
          (one, other) ->
              one instanceof Duration days
                  ? days.plus((Duration) other)
                  : Math.addExact((Long) one, (Long) other));
    }
    Expr sum =
        moment(value)
            .combine(
                interval,
                ValueType.TIMESTAMP,
                (start, amount) ->
                    amount instanceof Duration days
                        ? ((LocalDateTime) start).plus(days)
                        : ((LocalDateTime) start).plusMonths((Long) amount));
    boolean staysDate = value.kind() == Kind.DATE && interval.kind() == Kind.MONTH_INTERVAL;
    return staysDate ? Conversions.convert(sum, Kind.DATE) : sum;
  }

  private static Expr moment(Expr value) {
    return Conversions.implicit(value, Kind.TIMESTAMP);
  }
}

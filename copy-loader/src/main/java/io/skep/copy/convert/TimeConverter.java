package io.skep.copy.convert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Vector;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.function.Supplier;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Reads dates, times and timestamps. The server's time zone plays no part. */
final class TimeConverter implements TextConverter {
  private static final long SECONDS_PER_DAY = 86_400;
  private static final long NANOS_PER_MICRO = 1_000;

  private final Type.TypeID kind;
  private final Option option;
  private final @Nullable String pattern;
  private final @Nullable DateTimeFormatter format;
  private final @Nullable EpochUnit unit;
  private final FormatAdvice advice;
  private final DateSpellings spellings;
  private final Notes notes;
  private final boolean zoned;

  /** Null for UTC. */
  private final @Nullable WallClock clock;

  TimeConverter(Type type, CopyOptions options, Supplier<DateOrder> order, Notes notes) {
    this.kind = type.typeId();
    this.option = optionFor(type);
    this.pattern = options.text(option).orElse(null);
    this.unit = pattern == null ? null : EpochUnit.named(option, pattern).orElse(null);
    this.format = pattern == null || unit != null ? null : SqlDateFormat.compile(option, pattern);
    this.advice = new FormatAdvice(option);
    this.spellings = new DateSpellings(advice, order, notes);
    this.notes = notes;
    this.zoned = WallClock.isZoned(type);
    WallClock given = new WallClock(options.timeZone(), notes);
    this.clock = given.isUtc() ? null : given;
  }

  static Option optionFor(Type type) {
    return switch (type.typeId()) {
      case DATE -> Option.DATE_FORMAT;
      case TIME -> Option.TIME_FORMAT;
      default -> Option.TIMESTAMP_FORMAT;
    };
  }

  @Override
  public void add(byte[] text, int from, int to, Vector out) {
    if (format == null && kind == Type.TypeID.DATE && to - from == IsoTimes.DATE_LENGTH) {
      long day = IsoTimes.epochDay(text, from);
      if (day != IsoTimes.NONE) {
        out.addLong(day);
        return;
      }
    }
    out.addLong(read(text, from, to));
  }

  private long read(byte[] text, int from, int to) {
    try {
      long value = format == null ? iso(text, from, to) : IsoTimes.NONE;
      return value != IsoTimes.NONE ? value : spelt(new String(text, from, to - from, UTF_8));
    } catch (DateTimeParseException e) {
      throw new BadValueException("it does not fit " + option + " '" + pattern + "'");
    } catch (DateTimeException e) {
      String value = DateSpellings.tidy(new String(text, from, to - from, UTF_8));
      throw new BadValueException("there is no such date, time or zone" + advice.about(value));
    } catch (ArithmeticException e) {
      throw new BadValueException(
          "it is outside the years 1677 to 2262, which nanoseconds can span");
    }
  }

  private long iso(byte[] text, int from, int to) {
    if (kind == Type.TypeID.TIME) {
      long nanos = IsoTimes.nanoOfDay(text, from, to);
      return nanos == IsoTimes.NONE ? nanos : count(0, nanos);
    }
    int gap = from + IsoTimes.DATE_LENGTH;
    if (kind == Type.TypeID.DATE
        || gap > to
        || (gap < to && text[gap] != 'T' && text[gap] != ' ')) {
      return IsoTimes.NONE;
    }
    long day = IsoTimes.epochDay(text, from);
    long nanos = gap == to ? 0 : IsoTimes.utcNanos(text, gap + 1, to);
    if (day == IsoTimes.NONE || nanos == IsoTimes.NONE) {
      return IsoTimes.NONE;
    }
    if (clock == null) {
      return count(day * SECONDS_PER_DAY, nanos);
    }
    long seconds = day * SECONDS_PER_DAY + Math.floorDiv(nanos, IsoTimes.NANOS_PER_SECOND);
    return count(
        forColumn(seconds, IsoTimes.zoneStart(text, gap + 1, to) < to),
        Math.floorMod(nanos, IsoTimes.NANOS_PER_SECOND));
  }

  private long spelt(String text) {
    if (kind == Type.TypeID.TIME) {
      return count(
          0,
          (format == null ? spellings.time(text) : LocalTime.parse(text.strip(), format))
              .toNanoOfDay());
    }
    boolean counted = unit != null && EpochUnit.isCount(text.strip());
    ZonedDateTime time =
        counted
            ? sinceEpoch(text.strip())
            : format == null
                ? spellings.dateTime(text)
                : format.parse(text.strip(), TimeConverter::withAnyZone);
    if (kind != Type.TypeID.DATE) {
      return count(
          forColumn(time.toEpochSecond(), hasZone(time)), time.get(ChronoField.NANO_OF_SECOND));
    }
    // A format that names a time says that it is to be dropped.
    if (format == null && !counted && !time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
      throw new BadValueException(
          "it has a time of day, which a date would lose" + advice.about(DateSpellings.tidy(text)));
    }
    return counted
        ? Math.floorDiv(forColumn(time.toEpochSecond(), hasZone(time)), SECONDS_PER_DAY)
        : time.toLocalDate().toEpochDay();
  }

  /** A column with a zone gets the instant, and any other the time on the clocks of TIME_ZONE. */
  private long forColumn(long seconds, boolean instant) {
    if (clock == null || instant == zoned) {
      return seconds;
    }
    return instant ? clock.toLocal(seconds) : clock.toInstant(seconds);
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean hasZone(ZonedDateTime time) {
    return time.getZone() != DateSpellings.NO_ZONE;
  }

  private ZonedDateTime sinceEpoch(String count) {
    return requireNonNull(unit)
        .read(count)
        .orElseThrow(
            () ->
                new BadValueException(
                    "as " + unit + " it is outside the years 1 to 9999" + advice.about(count)))
        .atZone(unit == EpochUnit.EPOCH_DAYS ? DateSpellings.NO_ZONE : ZoneOffset.UTC);
  }

  private static ZonedDateTime withAnyZone(TemporalAccessor parsed) {
    return parsed.query(TemporalQueries.zone()) == null
        ? LocalDateTime.from(parsed).atZone(DateSpellings.NO_ZONE)
        : ZonedDateTime.from(parsed);
  }

  /** In the column's unit. */
  private long count(long seconds, long nanos) {
    if (kind == Type.TypeID.TIMESTAMP_NANO) {
      return Math.addExact(Math.multiplyExact(seconds, IsoTimes.NANOS_PER_SECOND), nanos);
    }
    if (nanos % NANOS_PER_MICRO != 0) {
      notes.count(Casts.NANOS_DROPPED);
    }
    return seconds * (IsoTimes.NANOS_PER_SECOND / NANOS_PER_MICRO)
        + Math.floorDiv(nanos, NANOS_PER_MICRO);
  }
}

package io.skep.copy.format.typed;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.convert.WallClock;
import io.skep.copy.statement.Option;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * How a writer turned the times that it showed into the instants that it stored.
 *
 * @param zone in which it showed them, if that is known
 * @param local whether its timestamps have no zone of their own, as Hive's. Spark's are instants
 */
public record WriterClock(Counting counting, @Nullable ZoneId zone, boolean local) {
  /** For any writer that stores what the format says. */
  static final WriterClock STANDARD = new WriterClock(Counting.PROLEPTIC, null, false);

  /** From here on, {@link TimeZone} and {@link ZoneId} agree on every zone's offset. */
  private static final long YEAR_1900 =
      LocalDateTime.of(1900, 1, 1, 0, 0).toEpochSecond(ZoneOffset.UTC);

  /** How old times are counted. */
  public enum Counting {
    /** As Iceberg does. */
    PROLEPTIC,
    /** As {@code java.sql.Timestamp}: in the hybrid calendar, and without local mean time. */
    HYBRID,
    /** As Hive 4: by Iceberg's rules for the zone, but the day in UTC is the hybrid calendar's. */
    HYBRID_DAY,
    /** Either {@link #PROLEPTIC} or {@link #HYBRID_DAY}. */
    UNKNOWN
  }

  /**
   * Turns stored seconds since 1970 into those of an Iceberg type.
   *
   * @param zoned whether that type has a zone
   * @param unchangedFrom the stored second from which on the value stays as it is
   */
  public record Reading(boolean zoned, long unchangedFrom, LongUnaryOperator seconds) {
    /** Of a timestamp that is not adjusted to UTC, which every writer stores as it shows it. */
    static final Reading LOCAL = new Reading(false, Long.MIN_VALUE, LongUnaryOperator.identity());
  }

  /** A column without a zone gets the writer's wall clock, and one with a zone the instant. */
  Reading reading(String column, @Nullable Type wanted) {
    boolean zoneless = wanted != null && isZoneless(wanted);
    if (zone == null) {
      return zoneless && local
          ? new Reading(false, Long.MAX_VALUE, stored -> refuseWallClock(column))
          : new Reading(true, firstUnchanged(), stored -> instantWithoutZone(column, stored));
    }
    ZoneId known = zone.normalized();
    TimeZone old = TimeZone.getTimeZone(known);
    LongUnaryOperator wallClock =
        stored -> {
          if (counting == Counting.HYBRID && stored < YEAR_1900) {
            int offset = old.getOffset(TimeUnit.SECONDS.toMillis(stored));
            return HybridCalendar.rebaseSecond(stored + TimeUnit.MILLISECONDS.toSeconds(offset));
          }
          long instant = instantWithoutZone(column, stored);
          return instant
              + known.getRules().getOffset(Instant.ofEpochSecond(instant)).getTotalSeconds();
        };
    if (zoneless || (local && (wanted == null || !WallClock.isZoned(wanted)))) {
      return new Reading(
          false, known.equals(ZoneOffset.UTC) ? firstUnchanged() : Long.MAX_VALUE, wallClock);
    }
    return new Reading(
        true,
        firstUnchanged(),
        stored ->
            counting == Counting.HYBRID
                ? LocalDateTime.ofEpochSecond(wallClock.applyAsLong(stored), 0, ZoneOffset.UTC)
                    .atZone(known)
                    .toEpochSecond()
                : instantWithoutZone(column, stored));
  }

  /** The stored second from which on a reader that knows nothing of the writer is right. */
  public long firstStandard() {
    boolean utc = zone != null && zone.normalized().equals(ZoneOffset.UTC);
    return counting == Counting.HYBRID && utc
        ? TimeUnit.DAYS.toSeconds(HybridCalendar.FIRST_GREGORIAN_DAY)
        : firstUnchanged();
  }

  private long firstUnchanged() {
    return switch (counting) {
      case PROLEPTIC -> Long.MIN_VALUE;
      case HYBRID -> YEAR_1900;
      case HYBRID_DAY, UNKNOWN -> TimeUnit.DAYS.toSeconds(HybridCalendar.FIRST_GREGORIAN_DAY);
    };
  }

  private long instantWithoutZone(String column, long stored) {
    if (stored >= firstUnchanged()) {
      return stored;
    }
    return switch (counting) {
      case PROLEPTIC -> stored;
      case HYBRID_DAY -> HybridCalendar.rebaseSecond(stored);
      case HYBRID ->
          throw needsZone(column, "has a timestamp before 1900 in the legacy hybrid calendar");
      case UNKNOWN ->
          throw new BadFileException(
              "its column %s has a timestamp before 1582, and the file does not say in which calendar this build of Hive wrote it"
                  .formatted(column));
    };
  }

  private static long refuseWallClock(String column) {
    throw needsZone(column, "has timestamps that Hive converted to UTC");
  }

  public static BadFileException needsZone(String column, String fact) {
    return new BadFileException(
        "its column %s %s, and the file does not name its writer's time zone. Give it, as in %s 'America/New_York' or 'UTC'"
            .formatted(column, fact, Option.WRITER_TIME_ZONE));
  }

  private static boolean isZoneless(Type type) {
    return switch (type.typeId()) {
      case DATE -> true;
      case TIMESTAMP, TIMESTAMP_NANO -> !WallClock.isZoned(type);
      default -> false;
    };
  }
}

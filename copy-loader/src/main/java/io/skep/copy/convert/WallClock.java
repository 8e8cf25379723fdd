package io.skep.copy.convert;

import io.skep.copy.batch.Notes;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Converts between instants and the clock of TIME_ZONE, both as seconds since 1970. */
public record WallClock(ZoneId zone, Notes notes) {
  public static boolean isZoned(Type type) {
    return type.equals(Types.TimestampType.withZone())
        || type.equals(Types.TimestampNanoType.withZone());
  }

  public boolean isUtc() {
    return zone.equals(ZoneOffset.UTC);
  }

  /** Around a change of the clocks, it takes the offset from before it, as Java and Spark do. */
  long toInstant(long local) {
    LocalDateTime time = LocalDateTime.ofEpochSecond(local, 0, ZoneOffset.UTC);
    ZoneOffsetTransition change = zone.getRules().getTransition(time);
    if (change == null) {
      return local - zone.getRules().getOffset(time).getTotalSeconds();
    }
    notes.count(
        change.isGap()
            ? "Times that the clocks of TIME_ZONE skipped, moved forward as the clocks were"
            : "Times that the clocks of TIME_ZONE showed twice, taken as the first");
    return local - change.getOffsetBefore().getTotalSeconds();
  }

  long toLocal(long instant) {
    return instant + zone.getRules().getOffset(Instant.ofEpochSecond(instant)).getTotalSeconds();
  }
}

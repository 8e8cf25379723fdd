package io.skep.upkeep.convert;

import io.skep.copy.batch.BadFileException;
import java.util.List;
import org.apache.iceberg.Metrics;
import org.jspecify.annotations.Nullable;

/** What a manifest says of a file's content. */
record FileSummary(Metrics metrics, @Nullable List<Long> splitOffsets) {
  static final int NANOS_PER_MICRO = 1_000;
  static final FileSummary NO_ROWS = new FileSummary(new Metrics(0L), null);

  static BadFileException oldCalendar(String column) {
    return new BadFileException(
        "its column %s has dates or times so early that its writer's calendar and Iceberg's differ"
            .formatted(column));
  }

  static BadFileException nanoseconds(String column) {
    return new BadFileException(
        "its column %s has timestamps with nanoseconds, and Iceberg's end at microseconds"
            .formatted(column));
  }
}

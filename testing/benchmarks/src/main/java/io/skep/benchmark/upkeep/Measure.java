package io.skep.benchmark.upkeep;

import io.skep.benchmark.harness.Report;
import java.util.Locale;

/** A statement of Skep's, and the procedure by which Spark does the same. */
enum Measure {
  SMALL("OPTIMIZE of %s small files", 5_000),
  DELETES("OPTIMIZE of %s rows with deletes", 10_000_000),
  EXPIRE("Expiry of %s snapshots", 10_000),
  CONVERT("Conversion of %s partitions", 10_000);

  /** Spark leaves fewer than five files as they are. */
  private static final int SMALLEST = 5;

  private static final String FUTURE = "'2999-01-01 00:00:00'";

  private final String title;
  private final int fullSize;

  Measure(String title, int fullSize) {
    this.title = title;
    this.fullSize = fullSize;
  }

  int size(double scale) {
    return Math.max(SMALLEST, (int) (fullSize * scale));
  }

  String describe(int size) {
    return title.formatted(Report.count(size));
  }

  String statement(String table) {
    return switch (this) {
      case SMALL, DELETES -> "OPTIMIZE TABLE " + table;
      case EXPIRE ->
          "VACUUM TABLE %s EXPIRE SNAPSHOTS OLDER_THAN %s RETAIN_LAST 1".formatted(table, FUTURE);
      case CONVERT -> "ALTER TABLE %s CONVERT TO ICEBERG".formatted(table);
    };
  }

  String procedure(String table, int threads) {
    return switch (this) {
      case SMALL, DELETES -> "CALL iceberg.system.rewrite_data_files('%s')".formatted(table);
      case EXPIRE ->
          """
          CALL iceberg.system.expire_snapshots(table => '%s', older_than => TIMESTAMP %s,
            retain_last => 1, max_concurrent_deletes => %d)
          """
              .formatted(table, FUTURE, threads);
      case CONVERT -> "CALL spark_catalog.system.migrate('%s')".formatted(table);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

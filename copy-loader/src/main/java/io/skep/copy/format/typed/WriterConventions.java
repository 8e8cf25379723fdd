package io.skep.copy.format.typed;

import io.skep.copy.format.typed.WriterClock.Counting;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.parquet.format.FileMetaData;
import org.jspecify.annotations.Nullable;

/**
 * How a file's writer stored dates and timestamps, as far as its footer tells. Spark's rules are in
 * its {@code DataSourceUtils} and {@code RebaseDateTime}, and Hive's in its {@code
 * DataWritableWriter} and {@code NanoTimeUtils}.
 *
 * @param hybridDates whether dates are counted in the {@link HybridCalendar}
 * @param int64 for the TIMESTAMP type, if it is adjusted to UTC
 */
public record WriterConventions(boolean hybridDates, WriterClock int64, WriterClock int96) {
  private static final WriterConventions STANDARD =
      new WriterConventions(false, WriterClock.STANDARD, WriterClock.STANDARD);

  private static final String SPARK = "org.apache.spark.";
  private static final String HIVE_ZONE = "writer.time.zone";
  private static final String HIVE_PROLEPTIC = "writer.date.proleptic";
  private static final String HIVE_AVRO_PROLEPTIC = "writer.proleptic";
  private static final String HIVE_LEGACY = "writer.zone.conversion.legacy";

  public boolean isStandard() {
    return equals(STANDARD);
  }

  /** The given zone counts only for a file from Spark or Hive that names none. */
  public static WriterConventions ofParquet(FileMetaData file, @Nullable ZoneId given) {
    Map<String, String> keys = new HashMap<>();
    if (file.isSetKey_value_metadata()) {
      file.getKey_value_metadata()
          .forEach(entry -> keys.put(entry.getKey(), Objects.toString(entry.getValue(), "")));
    }
    String library = Objects.toString(file.getCreated_by(), "");
    // Spark states its version since 2.4.1.
    if (keys.containsKey(SPARK + "version")
        || keys.keySet().stream().anyMatch(key -> key.startsWith(SPARK + "legacy"))
        || (keys.containsKey(SPARK + "sql.parquet.row.metadata")
            && library.startsWith("parquet-mr"))) {
      return ofSpark(keys, zone(keys.get(SPARK + "timeZone"), given));
    }
    if (keys.containsKey(HIVE_ZONE) || keys.containsKey(HIVE_PROLEPTIC)) {
      return ofNewerHive(keys, zone(keys.get(HIVE_ZONE), given));
    }
    // Hive 3.1.0 and 3.1.1, the only ones with this library and no keys, convert nothing.
    if (file.getSchema().get(0).getName().equals("hive_schema")
        && !library.startsWith("parquet-mr version 1.10.0")) {
      return new WriterConventions(
          true, WriterClock.STANDARD, new WriterClock(Counting.HYBRID, given, true));
    }
    return STANDARD;
  }

  /**
   * From the keys in an Avro file's header. Hive's {@code AvroSerializer} converts timestamps from
   * its own zone, which it names since 3.1.2, and Hive 4 says which calendar it used.
   */
  public static WriterConventions ofAvro(Map<String, String> keys, @Nullable ZoneId given) {
    if (keys.containsKey(SPARK + "version") || keys.containsKey(SPARK + "legacyDateTime")) {
      return ofSpark(keys, zone(keys.get(SPARK + "timeZone"), given));
    }
    if (!keys.containsKey(HIVE_ZONE) && !keys.containsKey(HIVE_AVRO_PROLEPTIC)) {
      return STANDARD;
    }
    boolean hybrid = !Boolean.parseBoolean(keys.getOrDefault(HIVE_AVRO_PROLEPTIC, "true"));
    Counting old =
        Boolean.parseBoolean(keys.get(HIVE_LEGACY)) ? Counting.HYBRID : Counting.HYBRID_DAY;
    WriterClock clock =
        new WriterClock(hybrid ? old : Counting.PROLEPTIC, zone(keys.get(HIVE_ZONE), given), true);
    return new WriterConventions(hybrid, clock, clock);
  }

  /** Spark 3.0 left the hybrid calendar, but for INT96 only 3.1 did. */
  private static WriterConventions ofSpark(Map<String, String> keys, @Nullable ZoneId zone) {
    String version = keys.getOrDefault(SPARK + "version", "2.");
    boolean early = version.matches("[012]\\..*");
    boolean hybrid = early || keys.containsKey(SPARK + "legacyDateTime");
    boolean hybridInt96 =
        early || version.startsWith("3.0.") || keys.containsKey(SPARK + "legacyINT96");
    return new WriterConventions(hybrid, ofSpark(hybrid, zone), ofSpark(hybridInt96, zone));
  }

  private static WriterClock ofSpark(boolean hybrid, @Nullable ZoneId zone) {
    return new WriterClock(hybrid ? Counting.HYBRID : Counting.PROLEPTIC, zone, false);
  }

  /**
   * {@code DataWritableWriteSupport} names only the zone in Hive 3.1.2 and 3.1.3, as Trino does,
   * and writes all three keys in Hive 4.
   */
  private static WriterConventions ofNewerHive(Map<String, String> keys, @Nullable ZoneId zone) {
    Counting counting;
    if (keys.containsKey(HIVE_LEGACY)) {
      counting =
          Boolean.parseBoolean(keys.get(HIVE_LEGACY)) ? Counting.HYBRID : Counting.HYBRID_DAY;
    } else {
      counting = keys.containsKey(HIVE_PROLEPTIC) ? Counting.UNKNOWN : Counting.PROLEPTIC;
    }
    return new WriterConventions(
        !Boolean.parseBoolean(keys.getOrDefault(HIVE_PROLEPTIC, "true")),
        WriterClock.STANDARD,
        new WriterClock(counting, zone, true));
  }

  /** The zone that a file names, if Java knows it, and else the given one. */
  public static @Nullable ZoneId zone(@Nullable String named, @Nullable ZoneId given) {
    try {
      return named == null ? given : ZoneId.of(named, ZoneId.SHORT_IDS);
    } catch (DateTimeException e) {
      return given;
    }
  }
}

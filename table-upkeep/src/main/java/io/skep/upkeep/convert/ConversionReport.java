package io.skep.upkeep.convert;

import io.skep.copy.queue.JobReport;
import io.skep.copy.source.FileNames;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.TableRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/** What CONVERT TO ICEBERG returns, with notes on whatever users might not expect. */
record ConversionReport(HiveState state, Listing listing, ColumnMapping mapping) {
  private static final List<String> COLUMNS = List.of("partitions", "files", "bytes", "records");
  private static final Pattern WIDENED = Pattern.compile("\\b(tinyint|smallint|varchar)\\b(?!:)");

  JobReport ofDryRun(long files, long bytes, long rows) {
    String writer =
        listing.staging().map(" An engine is writing to it through %s."::formatted).orElse("");
    return report("can be converted to Iceberg. Nothing was changed." + writer, files, bytes, rows);
  }

  JobReport of(TableMetadata metadata) {
    Map<String, String> totals = metadata.currentSnapshot().summary();
    return report(
        "is now an Iceberg table.",
        PropertyUtil.propertyAsLong(totals, SnapshotSummary.TOTAL_DATA_FILES_PROP, 0),
        PropertyUtil.propertyAsLong(totals, SnapshotSummary.TOTAL_FILE_SIZE_PROP, 0),
        PropertyUtil.propertyAsLong(totals, SnapshotSummary.TOTAL_RECORDS_PROP, 0));
  }

  /** For a table that an Iceberg writer committed to before its conversion could be checked. */
  static JobReport inDoubt(StoredTable table) {
    String summary = table.key() + " is now an Iceberg table.";
    JobReport report = JobReport.ofRow(summary, COLUMNS, null, null, null, null);
    return new JobReport(
        summary,
        report.columns(),
        report.rows(),
        "A Hive writer may have changed the files of %s during the switch, and an Iceberg writer has committed since. Compare its directories with its files"
            .formatted(table.key()));
  }

  private JobReport report(String outcome, long files, long bytes, long rows) {
    List<String> notes = new ArrayList<>(List.of(state.stored().key() + " " + outcome));
    if (!state.ownsFiles()) {
      notes.add(
          "Its files are not its own, so gc.enabled is false, and neither DROP nor VACUUM deletes them.");
    }
    List<String> widened =
        TableRules.allColumns(state.stored().definition()).stream()
            .filter(it -> WIDENED.matcher(it.getType()).find())
            .map(FieldSchema::getName)
            .toList();
    note(
        notes,
        "Iceberg has no TINYINT, SMALLINT or VARCHAR, so INT and STRING take their place in %s.",
        widened);
    note(
        notes,
        "The files store instants in %s, so the type there is TIMESTAMP WITH TIME ZONE.",
        mapping.zoned());
    note(
        notes,
        "No partition is registered for %s, so the files there are left out.",
        listing.unregistered());
    if (state.stored().isPartitioned()
        && listing.files().stream().anyMatch(it -> it.directory().format() == FileFormat.AVRO)) {
      notes.add(
          "Trino releases from before October 2025 read the partition keys of its Avro files as NULL. For those, run OPTIMIZE TABLE with REWRITE ALL.");
    }
    if (state.directories().stream()
        .flatMap(it -> it.values().stream())
        .anyMatch(ConversionReport::isFalseInPython)) {
      notes.add(
          "PyIceberg 0.11.1 and earlier read its partition values of 0, false or 1970-01-01 as NULL. For those, run OPTIMIZE TABLE with REWRITE ALL.");
    }
    long partitions = state.stored().isPartitioned() ? state.directories().size() : 0;
    return JobReport.ofRow(String.join(" ", notes), COLUMNS, partitions, files, bytes, rows);
  }

  private static boolean isFalseInPython(@Nullable Object value) {
    return value instanceof Number number ? number.doubleValue() == 0 : Boolean.FALSE.equals(value);
  }

  private static void note(List<String> notes, String text, List<String> names) {
    if (!names.isEmpty()) {
      notes.add(text.formatted(FileNames.some(names)));
    }
  }
}

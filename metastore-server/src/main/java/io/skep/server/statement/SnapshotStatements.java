package io.skep.server.statement;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.skep.copy.queue.JobReport;
import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.model.Settings;
import io.skep.core.model.TableKey;
import io.skep.core.operations.TableReads;
import io.skep.iceberg.IcebergTables;
import io.skep.infoschema.query.QueryResult;
import io.skep.server.audit.AuditEntry;
import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.grammar.StatementParser.RollbackTableContext;
import io.skep.sql.grammar.StatementParser.ShowSnapshotsContext;
import io.skep.sql.grammar.StatementParser.TruncateTableContext;
import io.skep.upkeep.alter.RollbackTarget;
import io.skep.upkeep.alter.SnapshotEdits;
import io.skep.upkeep.alter.SnapshotEdits.Outcome;
import io.skep.upkeep.job.TableJob;
import io.skep.upkeep.validate.CheckedRollback;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** SHOW SNAPSHOTS, TRUNCATE TABLE and ROLLBACK TABLE. */
record SnapshotStatements(
    Settings settings,
    Access access,
    TableReads tableReads,
    IcebergTables iceberg,
    Constraints constraints,
    SnapshotEdits snapshots) {
  private static final int HEAP_PER_ROW = 400;

  private static final List<String> COLUMNS =
      List.of(
          "committed_at",
          "snapshot_id",
          "parent_id",
          "operation",
          "is_current",
          "refs",
          "added_records",
          "deleted_records",
          "total_records",
          "total_data_files",
          "total_delete_files");

  /** The oldest first. Whoever may see the table may read its metadata file too. */
  QueryResult show(Caller caller, ShowSnapshotsContext statement) {
    StoredTable stored = tableReads.stored(caller, ObjectNames.table(statement.name()));
    TableMetadata table = iceberg.current(caller, IcebergTables.requireTable(stored)).table();
    Reservation.charge((long) HEAP_PER_ROW * table.snapshots().size());
    Map<Long, List<String>> refs = new HashMap<>();
    new TreeMap<>(table.refs())
        .forEach(
            (name, ref) ->
                refs.computeIfAbsent(ref.snapshotId(), id -> new ArrayList<>()).add(name));
    return QueryResult.of(
        COLUMNS,
        table.snapshots().stream()
            .sorted(Comparator.comparingLong(Snapshot::timestampMillis))
            .map(it -> row(it, table, refs.getOrDefault(it.snapshotId(), List.of())))
            .toList());
  }

  QueryResult truncate(Caller caller, TruncateTableContext statement) {
    TableKey key = ObjectNames.writableTable(statement.name());
    String name = ObjectNames.write(key);
    Outcome outcome = snapshots.truncate(caller, key, new Deadline(settings));
    if (!outcome.changed()) {
      return QueryResult.done("Table %s is empty. Nothing changed.".formatted(name));
    }
    return QueryResult.done("Truncated table %s.".formatted(name))
        .withNotices(
            List.of(
                "Files that were loaded stay loaded. To load them again, use COPY INTO with FORCE true.",
                wayBack(name, outcome)));
  }

  /** Whether the rows that come back must be read, which may take long. */
  boolean needsJob(Caller caller, RollbackTableContext statement) {
    TableKey key = ObjectNames.writableTable(statement.name());
    access.require(caller, Permission.DELETE, key);
    StoredTable table = IcebergTables.requireTable(tableReads.stored(caller, key));
    return CheckedRollback.isNeededBy(
        constraints.of(key), iceberg.current(caller, table).table().schema());
  }

  TableJob job(RollbackTableContext statement) {
    return new CheckedRollback(
        constraints,
        snapshots,
        target(statement),
        (key, outcome) -> {
          QueryResult result = rolledBack(key, outcome);
          String text =
              Stream.concat(result.rows().get(0).stream(), result.notices().stream())
                  .map(String::valueOf)
                  .collect(joining(" "));
          return new JobReport(text, result.columns(), List.of(Arrays.asList(text)), null);
        });
  }

  QueryResult rollBack(Caller caller, RollbackTableContext statement, AuditEntry action) {
    TableKey key = ObjectNames.writableTable(statement.name());
    Outcome outcome = snapshots.rollBack(caller, key, target(statement), new Deadline(settings));
    action.with("snapshot", outcome.to());
    return rolledBack(key, outcome);
  }

  private static RollbackTarget target(RollbackTableContext statement) {
    return statement.time != null
        ? RollbackTarget.asOf(Clauses.instant(statement.time))
        : RollbackTarget.snapshot(snapshotId(statement));
  }

  private static QueryResult rolledBack(TableKey key, Outcome outcome) {
    String name = ObjectNames.write(key);
    if (!outcome.changed()) {
      return QueryResult.done(
          "Table %s is at snapshot %s already. Nothing changed.".formatted(name, outcome.to()));
    }
    return QueryResult.done("Rolled back table %s to snapshot %s.".formatted(name, outcome.to()))
        .withNotices(outcome.from() == null ? List.of() : List.of(wayBack(name, outcome)));
  }

  private static String wayBack(String table, Outcome outcome) {
    return "Until that snapshot expires, ROLLBACK TABLE %s TO SNAPSHOT '%s' takes this back."
        .formatted(table, outcome.from());
  }

  private static long snapshotId(RollbackTableContext statement) {
    try {
      return Long.parseLong(
          statement.snapshot == null
              ? statement.INTEGER().getText()
              : SqlText.string(statement.snapshot).strip());
    } catch (NumberFormatException e) {
      throw StatementException.at(
          statement.stop, "a snapshot's id is a number, as SHOW SNAPSHOTS gives it");
    }
  }

  private static List<@Nullable Object> row(
      Snapshot snapshot, TableMetadata table, List<String> refs) {
    Map<String, String> summary = requireNonNullElse(snapshot.summary(), Map.of());
    return Arrays.asList(
        DateTimeUtil.formatTimestampMillis(snapshot.timestampMillis()),
        snapshot.snapshotId(),
        snapshot.parentId(),
        snapshot.operation(),
        snapshot.equals(table.currentSnapshot()),
        refs,
        count(summary.getOrDefault(SnapshotSummary.ADDED_RECORDS_PROP, "0")),
        count(summary.getOrDefault(SnapshotSummary.DELETED_RECORDS_PROP, "0")),
        count(summary.get(SnapshotSummary.TOTAL_RECORDS_PROP)),
        count(summary.get(SnapshotSummary.TOTAL_DATA_FILES_PROP)),
        count(summary.get(SnapshotSummary.TOTAL_DELETE_FILES_PROP)));
  }

  private static @Nullable Long count(@Nullable String text) {
    long count = NumberUtils.toLong(text, -1);
    return count < 0 ? null : count;
  }
}

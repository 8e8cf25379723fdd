package io.skep.upkeep.validate;

import io.skep.copy.history.TargetTable;
import io.skep.copy.key.KeyedTables;
import io.skep.copy.queue.JobReport;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.catalog.constraint.RowConstraint;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Failure;
import io.skep.core.model.TableKey;
import io.skep.iceberg.TableChange;
import io.skep.upkeep.alter.RollbackTarget;
import io.skep.upkeep.alter.SnapshotEdits;
import io.skep.upkeep.job.Counts;
import io.skep.upkeep.job.JobContext;
import io.skep.upkeep.job.TableJob;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;

/**
 * ROLLBACK of a table with enabled constraints. It reads the files that come back, and is refused
 * if their rows would violate one.
 *
 * @param describe words the outcome, for the table's name
 */
public record CheckedRollback(
    Constraints constraints,
    SnapshotEdits edits,
    RollbackTarget snapshot,
    BiFunction<TableKey, SnapshotEdits.Outcome, JobReport> describe)
    implements TableJob {
  /** Required columns are checked without a job, and a default says nothing of stored rows. */
  public static boolean isNeededBy(SQLAllTableConstraints all, Schema schema) {
    return RowConstraint.split(all).stream().anyMatch(it -> needsReading(it, schema));
  }

  @Override
  public String operation() {
    return "ROLLBACK TABLE";
  }

  @Override
  public List<Permission> permissions() {
    return List.of(Permission.DELETE);
  }

  @Override
  public void run(JobContext context) {
    context.untilNotOvertaken(() -> rollBack(context));
  }

  private static boolean needsReading(RowConstraint constraint, Schema schema) {
    return constraint.enabled()
        && switch (constraint.kind()) {
          case PRIMARY_KEY, UNIQUE, FOREIGN_KEY, CHECK -> true;
          case NOT_NULL ->
              constraint.columns().stream()
                  .map(schema::caseInsensitiveFindField)
                  .anyMatch(column -> column == null || column.isOptional());
          case DEFAULT -> false;
        };
  }

  private void rollBack(JobContext context) {
    TargetTable target = context.target();
    StoredTable stored = target.find();
    KeyedTables tables = new KeyedTables(target, stored);
    TableMetadata before = tables.own().metadata();
    TableScanner scanner =
        new TableScanner(
            context,
            tables,
            constraints.chosen(target.caller(), stored.id(), before, name -> true).stream()
                .filter(it -> needsReading(it, before.schema()))
                .toList());
    scanner.skipPresentRows();
    SnapshotEdits.Edit edit =
        edits.rollback(target.caller().toBeChecked(), snapshot, context::check);
    List<TableChange> changes = new ArrayList<>(tables.holdOthers(tables::advanceUnaltered));
    changes.add(
        TableChange.of(
            () -> tables.findUnderSameName(stored),
            target.io(),
            (now, table) -> {
              edit.stage(now, table);
              tables.advanceUnaltered(stored.id(), table.operations().current());
              scanner.catchUp();
              scanner.findings().forEach(it -> requireHolds(it, stored, edit));
            }));
    edit.atCommit(it -> context.succeed(it, describe.apply(stored.key(), edit.outcome())));
    context.commit(changes, edit);
    edit.updateLoadHistory();
  }

  /** It shows no row, since the user may have no right to read the table. */
  private static void requireHolds(Finding finding, StoredTable table, SnapshotEdits.Edit edit) {
    if (finding.obstacle != null) {
      throw finding.obstacle;
    }
    if (!finding.holds()) {
      throw Failure.INVALID_OPERATION.because(
          "Cannot roll back %s: %s of snapshot %s would violate %s. Drop the constraint first",
          table.key(),
          Counts.of(finding.violations.rows(), "row"),
          edit.outcome().to(),
          finding.constraint.describe());
    }
  }
}

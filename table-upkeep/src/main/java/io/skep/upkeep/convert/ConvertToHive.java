package io.skep.upkeep.convert;

import io.skep.copy.queue.JobReport;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.operations.Conversion;
import io.skep.iceberg.IcebergTables;
import io.skep.upkeep.job.JobContext;
import io.skep.upkeep.job.TableJob;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * {@code ALTER TABLE t CONVERT TO HIVE}, which undoes a conversion while the table is unwritten.
 */
record ConvertToHive(Converter converter, boolean dryRun) implements TableJob {
  @Override
  public String operation() {
    return "CONVERT TO HIVE";
  }

  @Override
  public List<Permission> permissions() {
    return List.of(Permission.ALTER);
  }

  @Override
  public void check(Caller caller, StoredTable table) {
    requireUndoable(caller, table);
  }

  @Override
  public void run(JobContext context) {
    StartOver.retry(
        context,
        tried -> {
          StoredTable table = converter.find(context);
          Conversion conversion = requireUndoable(context.target().caller(), table);
          if (dryRun) {
            context.succeed(
                report("%s can be a Hive table again. Nothing was changed.", table, null));
            return;
          }
          converter.undo(
              context,
              table,
              conversion,
              (transaction, count) ->
                  context.succeed(transaction, report("%s is a Hive table again.", table, count)));
        });
  }

  private Conversion requireUndoable(Caller caller, StoredTable table) {
    IcebergTables.requireTable(table);
    Conversion conversion =
        converter
            .conversionOf(table)
            .orElseThrow(
                () -> refusal(table, "it was not converted by Skep, so it has no Hive form"));
    Optional<String> objection = converter.whyNotUndoable(caller, table, conversion);
    if (objection.isPresent()) {
      throw refusal(table, objection.get());
    }
    return conversion;
  }

  private static MetastoreException refusal(StoredTable table, String reason) {
    return Failure.INVALID_OPERATION.because(
        "%s cannot be converted to Hive: %s", table.key(), reason);
  }

  private static JobReport report(String summary, StoredTable table, @Nullable Long partitions) {
    return JobReport.ofRow(summary.formatted(table.key()), List.of("partitions"), partitions);
  }
}

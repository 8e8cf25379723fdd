package io.skep.copy.job;

import io.skep.copy.commit.OvertakenException;
import io.skep.copy.commit.SnapshotCommit;
import io.skep.copy.history.CurrentVersion;
import io.skep.copy.history.LiveFiles;
import io.skep.copy.history.LoadSnapshot;
import io.skep.copy.history.Rewrites;
import io.skep.copy.history.TargetTable;
import io.skep.copy.history.UndoneLoad;
import io.skep.copy.key.ReferencedRows;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.queue.LoadAttempt;
import io.skep.copy.queue.LoadStatus;
import io.skep.copy.queue.LoadStore;
import io.skep.core.memory.Reservation;
import io.skep.core.postgres.Transaction;
import io.skep.iceberg.IcebergTables;
import io.skep.iceberg.TableChange;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DeleteFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;

/**
 * UNDO LOAD: takes a load's data files out of the table in one snapshot. They stay in storage until
 * the snapshots before it expire.
 */
record UndoExecution(
    TargetTable target, LoadAttempt attempt, UndoneLoad load, ReferencedRows referenced)
    implements SnapshotCommit.Change {

  static void run(TargetTable target, LoadAttempt attempt, UUID id, Resources resources) {
    for (int changes = 0; changes < CopyExecution.MAX_TABLE_CHANGES; changes++) {
      Reservation memory = Reservation.current().part("The undo");
      try (memory) {
        CurrentVersion current = CurrentVersion.of(target, attempt::check);
        TableMetadata table = current.version().table();
        // Called only to refuse a table that Skep cannot write to.
        IcebergTables.dataLocations(current.stored(), table);
        UndoneLoad load = target.read(t -> target.commits().findToUndo(t, table, id));
        new SnapshotCommit(target, attempt, current.lineage(), List.of(), List.of())
            .run(
                new UndoExecution(
                    target,
                    attempt,
                    load,
                    new ReferencedRows(target, current.stored(), resources, attempt.progress())));
        return;
      } catch (OvertakenException e) {
        // The table has changed, so bring the history up to date and try again.
      }
    }
    throw CurrentVersion.keptChanging(target);
  }

  /** Every file must be there and untouched, or copies of its rows may be in other files. */
  @Override
  public DeleteFiles update(Table table, TableMetadata base) {
    Map<String, Long> files = new HashMap<>();
    if (base.currentSnapshot() != null) {
      LiveFiles.forEach(
          base.currentSnapshot(),
          table.io(),
          file -> {
            if (file.addedBy() == load.snapshotId()) {
              files.put(file.location(), file.records());
            }
          });
    }
    if (files.values().stream().mapToLong(Long::longValue).sum() != load.records()) {
      throw Rewrites.ofFiles(table, load);
    }
    DeleteFiles delete =
        table.newDelete().set(LoadSnapshot.UNDONE, String.valueOf(load.snapshotId()));
    try (CloseableIterable<FileScanTask> tasks =
        table.newScan().planWith(SnapshotCommit.callingThread()).planFiles()) {
      for (FileScanTask task : tasks) {
        attempt.check();
        if (files.containsKey(task.file().location())) {
          if (!task.deletes().isEmpty()) {
            throw Rewrites.ofRows(table, load, task.deletes().get(0));
          }
          delete.deleteFile(task.file());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the manifests of " + target.name(), e);
    }
    return delete.validateFilesExist();
  }

  @Override
  public List<TableChange> heldTables() {
    return referenced.holdChildren();
  }

  @Override
  public void check(TableMetadata base, TableMetadata next) {
    referenced.check(base, next);
  }

  @Override
  public void finish(Transaction transaction, long snapshotId) {
    referenced.requireSameChildren(transaction);
    target.retries().requireNoRetry(transaction, load.id());
    List<String> origins = target.retries().originsOf(transaction, load.commit());
    String note =
        "Took out the %s of load %s. %s"
            .formatted(
                load.records() == 1 ? "1 row" : load.records() + " rows",
                load.id(),
                origins.isEmpty()
                    ? "Its %s can be loaded again."
                        .formatted(load.files() == 1 ? "file" : load.files() + " files")
                    : "RETRY LOAD '%s' can load its records again.".formatted(origins.get(0)));
    LoadStore.succeed(
        transaction,
        attempt,
        new LoadStatus.Result(0, 0, 0, 0, 0L, 0L, load.records(), snapshotId, List.of(note)));
  }

  @Override
  public void record(Transaction transaction, long commit) {
    target.commits().markUndo(transaction, commit, load.snapshotId());
  }
}

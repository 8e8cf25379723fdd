package io.skep.copy.history;

import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.jobs.Batches;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.postgres.Postgres;
import java.util.List;
import org.apache.iceberg.TableMetadata;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks loaded tables for rollbacks soon after each commit by an engine. At the next load it could
 * be too late: once their snapshots expire, a rollback and a compaction look alike.
 */
public record Checkpoints(Postgres postgres, Tables tables, TargetTables targets) {
  private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);

  public boolean isBehind() {
    return !postgres.autocommit(CheckpointStore::behind).isEmpty();
  }

  /** Brings each table's checkpoint up to its current version. */
  public void advance() {
    Batches.forEach(
        postgres.autocommit(CheckpointStore::behind),
        id -> postgres.snapshot(it -> tables.byIds(it, List.of(id))).forEach(this::advance));
  }

  /** Does so for one table. It leaves a fault for the next load to report. */
  public void advance(StoredTable table) {
    Reservation memory = Reservation.current().part();
    try (memory) {
      save(targets.openToRead(table), () -> {});
    } catch (RuntimeException e) {
      // The next load meets the same fault, and reports it.
      LOG.debug("Could not follow the loads of {}: {}", table.key(), e.getMessage());
      if (e instanceof MetastoreException fault && fault.failure() != Failure.UNAVAILABLE) {
        postgres.execute(transaction -> CheckpointStore.passOver(transaction, table));
      }
    }
  }

  /** Brings the table's checkpoint up to its current version now, if it has ever been loaded. */
  public static void settle(TargetTable target, Runnable checkCancelled) {
    TableMetadata table = target.tables().current(target.caller(), target.find()).table();
    if (LoadSnapshot.last(table) != null
        || LoadSnapshot.loadsSince(table, 0).findAny().isPresent()
        || !target.read(target.history(table)::isEmpty)) {
      save(target, checkCancelled);
    }
  }

  private static void save(TargetTable target, Runnable checkCancelled) {
    CurrentVersion current = CurrentVersion.of(target, checkCancelled);
    target.write(
        it -> CheckpointStore.save(it, target.id(), current.version(), current.lineage().head()));
  }
}

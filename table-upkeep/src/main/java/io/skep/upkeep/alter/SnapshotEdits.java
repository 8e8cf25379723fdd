package io.skep.upkeep.alter;

import static java.util.Objects.requireNonNull;

import io.skep.copy.commit.SnapshotCommit;
import io.skep.copy.history.Checkpoints;
import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.constraint.ConstraintUses;
import io.skep.core.catalog.constraint.ConstraintUses.Referrer;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.TableKey;
import io.skep.core.operations.TableReads;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.Transaction;
import io.skep.iceberg.CommitHook;
import io.skep.iceberg.EntryKind;
import io.skep.iceberg.IcebergTables;
import io.skep.iceberg.MetadataVersion;
import io.skep.upkeep.query.TableReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DeleteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * TRUNCATE and ROLLBACK. Both need DELETE, delete no file, and are refused while they could take a
 * row from under another table's enabled foreign key.
 */
public record SnapshotEdits(
    Access access,
    TableReads tableReads,
    Tables rows,
    IcebergTables tables,
    ConstraintUses uses,
    Checkpoints checkpoints) {
  /** The current snapshots before and after a statement. They are equal if nothing was changed. */
  public record Outcome(@Nullable Long from, @Nullable Long to) {
    public boolean changed() {
      return !Objects.equals(from, to);
    }
  }

  private static final int HEAP_PER_REMOVED_FILE = 1_000;

  public Outcome truncate(Caller caller, TableKey key, Runnable checkWanted) {
    return commit(
        key,
        new Edit(
            caller,
            "truncate",
            checkWanted,
            table -> {
              if (new TableReader(table, checkWanted).hasDataFiles()) {
                Reservation.charge(HEAP_PER_REMOVED_FILE * files(table.currentSnapshot(), table));
                DeleteFiles delete =
                    table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue());
                SnapshotCommit.useCallingThread(delete);
                delete.commit();
              }
            }));
  }

  /** It checks no constraint on the rows that come back, except that of a required column. */
  public Outcome rollBack(
      Caller caller, TableKey key, RollbackTarget target, Runnable checkWanted) {
    return commit(key, rollback(caller, target, checkWanted));
  }

  /** The same, for the caller to commit. */
  public Edit rollback(Caller caller, RollbackTarget target, Runnable checkWanted) {
    return new Edit(
        caller,
        "roll back",
        checkWanted,
        table -> {
          long id = target.in(table);
          if (!Objects.equals(idOf(table.currentSnapshot()), id)) {
            requireFit(table, table.snapshot(id), checkWanted);
            table.manageSnapshots().setCurrentSnapshot(id).commit();
          }
        });
  }

  /** The schema stays as it is, and engines fail on a NULL in a required column. */
  private static void requireFit(BaseTable table, Snapshot target, Runnable checkWanted) {
    Schema then = SnapshotUtil.schemaFor(table, target.snapshotId());
    TableReader reader = new TableReader(table, target, checkWanted);
    for (NestedField column : table.schema().columns()) {
      NestedField earlier = then.findField(column.fieldId());
      if (column.isRequired()
          && (earlier == null || earlier.isOptional())
          && reader.findNulls(column) == TableReader.Nulls.SOME) {
        throw Failure.INVALID_OPERATION.because(
            "Cannot roll back %1$s: %2$s is required now, but is NULL in rows of snapshot %3$d. Run ALTER COLUMN %2$s DROP NOT NULL first",
            table.name(), column.name(), target.snapshotId());
      }
    }
  }

  private Outcome commit(TableKey key, Edit edit) {
    tables.change(edit.caller, key, Permission.DELETE, edit::stage, edit);
    edit.updateLoadHistory();
    return edit.outcome();
  }

  /** The tables whose enabled foreign keys refer to this one. Fails unless they are all empty. */
  private Map<TableKey, StoredTable> emptyChildren(
      Caller caller, StoredTable parent, String verb, Runnable checkWanted) {
    Map<TableKey, StoredTable> children = new HashMap<>();
    for (Referrer referrer : uses.referrers(parent)) {
      if (referrer.enabled()) {
        StoredTable child = tableReads.stored(caller.admitted(), referrer.table());
        if (!EntryKind.TABLE.holds(child)
            || new TableReader(tables.open(caller, child), checkWanted).hasRows()) {
          throw Failure.INVALID_OPERATION.because(
              "Cannot %s %s: %s is enabled and refers to it. Empty that table first, or drop the foreign key or the key that it references",
              verb, parent.key(), uses.describe(caller, referrer));
        }
        children.put(child.key(), child);
      }
    }
    return children;
  }

  private static long files(Snapshot snapshot, BaseTable table) {
    return TableReader.liveFiles(snapshot.allManifests(table.io()));
  }

  private static @Nullable Long idOf(@Nullable Snapshot snapshot) {
    return snapshot == null ? null : snapshot.snapshotId();
  }

  private record Try(StoredTable stored, Outcome outcome, Map<TableKey, StoredTable> children) {}

  /** One statement. As a hook, it makes sure that the children are still empty at the commit. */
  public final class Edit implements CommitHook {
    private final Caller caller;
    private final String verb;
    private final Runnable checkWanted;
    private final Consumer<BaseTable> change;
    private Consumer<Transaction> extra = transaction -> {};
    private @Nullable Try tried;

    private Edit(Caller caller, String verb, Runnable checkWanted, Consumer<BaseTable> change) {
      this.caller = caller;
      this.verb = verb;
      this.checkWanted = checkWanted;
      this.change = change;
    }

    /** Call it on each try. */
    public void stage(StoredTable stored, BaseTable table) {
      Long from = idOf(table.currentSnapshot());
      change.accept(table);
      Outcome outcome = new Outcome(from, idOf(table.currentSnapshot()));
      tried =
          new Try(
              stored,
              outcome,
              outcome.changed() ? emptyChildren(caller, stored, verb, checkWanted) : Map.of());
    }

    /** Adds work to the commit's transaction. */
    public void atCommit(Consumer<Transaction> work) {
      extra = extra.andThen(work);
    }

    /** Of the latest try. */
    public Outcome outcome() {
      return requireNonNull(tried).outcome();
    }

    /** After the commit, so that load_files is right at once, even if the snapshots expire soon. */
    public void updateLoadHistory() {
      if (outcome().changed()) {
        checkpoints.advance(requireNonNull(tried).stored());
      }
    }

    @Override
    public Map<TableKey, RowLock> locks() {
      return requireNonNull(tried).children().keySet().stream()
          .collect(Collectors.toMap(key -> key, key -> RowLock.SHARED));
    }

    @Override
    public boolean stillApplies(Transaction transaction) {
      Try last = requireNonNull(tried);
      return !last.outcome().changed()
          || uses.referrers(transaction, last.stored()).stream()
              .filter(Referrer::enabled)
              .allMatch(it -> isAsSeen(transaction, last.children().get(it.table())));
    }

    @Override
    public Consumer<Transaction> prepare(List<MetadataVersion> next) {
      TableKey key = requireNonNull(tried).stored().key();
      return extra.andThen(it -> access.require(it, caller, Permission.DELETE, key));
    }

    private boolean isAsSeen(Transaction transaction, @Nullable StoredTable child) {
      return child != null
          && rows.find(transaction, child.key(), RowLock.NONE)
              .filter(now -> now.parameters().equals(child.parameters()))
              .isPresent();
    }
  }
}

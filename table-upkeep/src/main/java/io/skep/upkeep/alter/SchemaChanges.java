package io.skep.upkeep.alter;

import static java.util.Objects.requireNonNull;

import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.constraint.ConstraintUses;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Caller;
import io.skep.core.model.TableKey;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.Transaction;
import io.skep.iceberg.CommitHook;
import io.skep.iceberg.IcebergTables;
import io.skep.iceberg.MetadataVersion;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Commits changes to columns together with what they do to constraints. They need ALTER. */
public record SchemaChanges(
    Access access, IcebergTables tables, Constraints constraints, ConstraintUses uses) {
  /**
   * The statement is run again if another writer gets ahead.
   *
   * @param checkWanted is run while the table's files are read, and may end that by throwing
   * @return notices for the user
   */
  public List<String> apply(
      Caller caller, TableKey key, Runnable checkWanted, Consumer<SchemaChange> statement) {
    Hook hook = new Hook(caller);
    tables.change(
        caller,
        key,
        Permission.ALTER,
        (stored, table) -> {
          TableMetadata base = table.operations().current();
          SchemaChange change =
              new SchemaChange(
                  stored,
                  table,
                  uses.of(caller, stored, base),
                  referrer -> uses.describe(caller, referrer),
                  checkWanted);
          hook.base = base;
          hook.change = change;
          statement.accept(change);
          change.commit();
        },
        hook);
    return requireNonNull(hook.change).notices();
  }

  /** Acts for the latest try. */
  private final class Hook implements CommitHook {
    private final Caller caller;
    private @Nullable TableMetadata base;
    private @Nullable SchemaChange change;

    Hook(Caller caller) {
      this.caller = caller;
    }

    @Override
    public Map<TableKey, RowLock> locks() {
      return Constraints.tablesLocked(requireNonNull(change).addedConstraints());
    }

    @Override
    public boolean stillApplies(Transaction transaction) {
      StoredTable stored = requireNonNull(change).stored();
      access.require(transaction, caller, Permission.ALTER, stored.key());
      return uses.of(transaction, stored, requireNonNull(base)).equals(change.uses());
    }

    @Override
    public Consumer<Transaction> prepare(List<MetadataVersion> next) {
      SchemaChange tried = requireNonNull(change);
      Consumer<Transaction> add = constraints.prepareAdd(caller, tried.addedConstraints());
      return transaction -> {
        uses.drop(transaction, caller, tried.stored(), tried.removedConstraints());
        add.accept(transaction);
      };
    }
  }
}

package io.skep.iceberg;

import io.skep.core.model.TableKey;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.Transaction;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Work that commits with a change to tables, or not at all. Throwing stops the commit. */
@FunctionalInterface
public interface CommitHook {
  CommitHook NONE = of(transaction -> {});

  /**
   * Called on each try, outside any transaction, before the new metadata files are written.
   *
   * @param next each table's version after the commit
   * @return what to do once the tables' rows are locked and changed. It may be run more than once
   */
  Consumer<Transaction> prepare(List<MetadataVersion> next);

  /** The tables that the work locks, so that they can be locked in order with the commit's own. */
  default Map<TableKey, RowLock> locks() {
    return Map.of();
  }

  /**
   * Asked once the tables' rows are locked, before they are changed. If something that this try
   * relied on has changed meanwhile, the commit starts over.
   */
  default boolean stillApplies(Transaction transaction) {
    return true;
  }

  /** Whether the work makes sure that the commit's new rows satisfy every enabled constraint. */
  default boolean checksRows() {
    return false;
  }

  static CommitHook of(Consumer<Transaction> work) {
    return next -> work;
  }
}

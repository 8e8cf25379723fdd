package io.skep.upkeep.job;

import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Caller;
import io.skep.iceberg.IcebergTables;
import java.util.List;

/**
 * A long statement on one table. It is made from the statement's text twice: to be checked when it
 * is submitted, and again by the replica that runs it.
 */
public interface TableJob {
  /** The statement's name for views and the audit log, such as {@code OPTIMIZE}. */
  String operation();

  /** What the caller needs on the table. */
  List<Permission> permissions();

  default boolean dryRun() {
    return false;
  }

  /** Refuses at once what cannot succeed. The caller has the permissions. */
  default void check(Caller caller, StoredTable table) {
    IcebergTables.requireTable(table);
  }

  /**
   * Does the work, and ends with {@link JobContext#succeed}. A MetastoreException is the job's
   * final answer. After a crash it runs again from the start, as a caller who is already admitted.
   */
  void run(JobContext context);
}

package io.skep.upkeep.query;

import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.TableKey;
import io.skep.core.operations.TableReads;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.WaitQueues;
import io.skep.iceberg.EntryKind;
import io.skep.iceberg.IcebergTables;
import java.util.function.Function;

/** Lets a few callers at a time read tables' rows. It needs SELECT. */
public record TableQueries(
    Postgres postgres, Access access, TableReads tableReads, IcebergTables iceberg) {
  private static final int AT_ONCE = 4;

  /** Runs the query on the table's current snapshot, as it is when the caller's turn comes. */
  public <T> T run(
      Caller caller, TableKey key, Runnable checkWanted, Function<TableReader, T> query) {
    WaitQueues.Place turn =
        postgres
            .queues()
            .await(WaitQueues.Kind.QUERY, "a turn to read a table", AT_ONCE, checkWanted);
    try (turn) {
      access.require(caller, Permission.SELECT, key);
      StoredTable stored = tableReads.stored(caller, key);
      if (!EntryKind.TABLE.holds(stored)) {
        throw Failure.UNSUPPORTED.because(
            "%s is not an Iceberg table. To read it, use an engine such as Spark or Trino", key);
      }
      return query.apply(new TableReader(iceberg.open(caller, stored), checkWanted));
    }
  }
}

package io.skep.core.ddl;

import io.skep.core.model.TableKey;
import io.skep.core.model.TableKinds;
import io.skep.core.sql.RowLock;
import io.skep.core.sql.Transaction;
import io.skep.core.table.StoredTable;
import org.apache.hadoop.hive.metastore.api.Table;
import org.jspecify.annotations.Nullable;

/** Reads one table as clients see it. The result is shared, and must not be changed. */
public final class TableReads {
  private final Subjects subjects;

  public TableReads(Subjects subjects) {
    this.subjects = subjects;
  }

  public Table get(TableKey key) {
    Table table =
        subjects.postgres().autocommit(transaction -> find(transaction, key)).definition();
    return TableKinds.isMaterializedView(table)
        ? subjects
            .postgres()
            .snapshot(
                transaction ->
                    subjects.materializedViews().describe(transaction, find(transaction, key)))
        : table;
  }

  /** The table with the column statistics that one engine wrote, if there are any. */
  public Table getWithStatistics(TableKey key, @Nullable String engine) {
    return subjects
        .postgres()
        .snapshot(
            transaction -> {
              StoredTable stored = find(transaction, key);
              Table table = subjects.materializedViews().describe(transaction, stored).deepCopy();
              subjects
                  .statistics()
                  .ofTable(transaction, stored, engine)
                  .ifPresent(table::setColStats);
              return table;
            });
  }

  private StoredTable find(Transaction transaction, TableKey key) {
    return subjects.tables().require(transaction, key, RowLock.NONE);
  }
}

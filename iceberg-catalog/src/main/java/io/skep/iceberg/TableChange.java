package io.skep.iceberg;

import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.TableKey;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hadoop.hive.metastore.api.CreateTableRequest;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;

/** What a commit does to one table or view. */
public sealed interface TableChange {
  /**
   * Both functions are called again on each try, outside any transaction, and may throw.
   *
   * @param table finds the table, by its name or by its id
   * @param next gives the metadata that follows the current version, or none if nothing changes
   */
  record Update(
      Supplier<StoredTable> table,
      BiFunction<StoredTable, MetadataVersion, Optional<Metadata>> next)
      implements TableChange {}

  /** {@code complete} adds what the metadata does not say, such as constraints. */
  record Create(TableKey key, Metadata first, Consumer<CreateTableRequest> complete)
      implements TableChange {
    public Create(TableKey key, Metadata first) {
      this(key, first, request -> {});
    }
  }

  /**
   * A change through Iceberg's own API, as in {@code it -> it.updateSchema().addColumn(...)
   * .commit()}. All that the operations commit becomes one version. The files that they write on a
   * try that fails are for the caller to delete.
   */
  static TableChange of(Supplier<StoredTable> table, FileIO io, Consumer<Table> operations) {
    return of(table, io, (stored, staged) -> operations.accept(staged));
  }

  /** The same, for operations that need the table's row. */
  static TableChange of(
      Supplier<StoredTable> table, FileIO io, BiConsumer<StoredTable, BaseTable> operations) {
    return new Update(
        table,
        (stored, base) -> StagedTable.apply(stored, base, io, it -> operations.accept(stored, it)));
  }
}

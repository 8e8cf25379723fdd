package io.skep.transfer.local;

import static io.skep.core.acid.transaction.StatisticsWriterStore.WHOLE_TABLE;
import static java.util.Objects.requireNonNull;

import io.skep.core.acid.transaction.TransactionCopyStore;
import io.skep.core.auth.grants.Privileges;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.catalog.constraint.RowChange;
import io.skep.core.catalog.constraint.SchemaEvolution;
import io.skep.core.catalog.database.DatabaseStore;
import io.skep.core.catalog.database.StoredDatabase;
import io.skep.core.catalog.partition.Partitions;
import io.skep.core.catalog.partition.Selection;
import io.skep.core.catalog.partition.StoredPartition;
import io.skep.core.catalog.statistics.StaleStatisticsStore;
import io.skep.core.catalog.statistics.StatisticsCopyStore;
import io.skep.core.catalog.table.ColumnChanges;
import io.skep.core.catalog.table.MaterializedViewStore;
import io.skep.core.catalog.table.PointerGuard;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.TableRules;
import io.skep.core.catalog.table.Tables;
import io.skep.core.catalog.undrop.DroppedFileState;
import io.skep.core.catalog.undrop.DroppedStore;
import io.skep.core.model.Caller;
import io.skep.core.model.DatabaseKey;
import io.skep.core.model.Failure;
import io.skep.core.model.Hints;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.TableKey;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.LocationStore;
import io.skep.transfer.model.CanonicalObject;
import io.skep.transfer.model.ObjectChange;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.metastore.api.ColumnStatistics;
import org.apache.hadoop.hive.metastore.api.CreationMetadata;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;

/** Writes tables and partitions, with their statistics. It locks the table and touches no file. */
public record LocalTables(
    DatabaseStore databases,
    Tables tables,
    MaterializedViewStore materializedViews,
    Partitions partitions,
    Constraints constraints,
    Privileges privileges,
    DroppedStore dropped,
    Transaction transaction) {
  static MetastoreException madeMeanwhile(Object name) {
    return Failure.ALREADY_EXISTS.because("%s was created at the target meanwhile", name);
  }

  void writeTable(DatabaseKey database, ObjectChange change) {
    TableKey key = new TableKey(database, change.name());
    StoredTable before =
        change.before() == null ? null : tables.require(transaction, key, RowLock.EXCLUSIVE);
    if (before != null && change.removesTable()) {
      drop(before);
      before = null;
    }
    CanonicalObject wanted = change.after();
    if (wanted == null) {
      return;
    }
    // Make a copy, since the cache keeps it. Creation metadata is stored separately.
    Table table = TableRules.canonical(wanted.as(Table.class), null);
    table.setTableType(wanted.as(Table.class).getTableType());
    StoredTable stored = before == null ? insert(key, table) : update(before, table);
    wanted
        .writeIds()
        .ifPresent(
            ids ->
                TransactionCopyStore.replaceWriteIds(
                    transaction, key, ids.getWriteIdHighWaterMark(), ids.getInvalidWriteIds()));
    CreationMetadata build = wanted.as(Table.class).getCreationMetadata();
    if (build != null) {
      materializedViews.record(transaction, stored, build, build.getMaterializationTime());
    }
    StatisticsCopyStore.save(transaction, stored.id(), Map.of(WHOLE_TABLE, wanted.statistics()));
  }

  void writePartitions(TableKey key, List<ObjectChange> changes) {
    StoredTable table = tables.require(transaction, key, RowLock.EXCLUSIVE);
    Map<String, StoredPartition> held = new HashMap<>();
    List<String> heldNames =
        changes.stream().filter(change -> change.before() != null).map(ObjectChange::name).toList();
    if (!heldNames.isEmpty()) {
      partitions
          .list(transaction, table, Selection.named(heldNames), RowLock.EXCLUSIVE)
          .forEach(one -> held.put(one.name(), one));
      StaleStatisticsStore.dropPartitions(transaction, table.id(), ids(held.values()));
    }
    List<StoredPartition> added = new ArrayList<>();
    List<StoredPartition> written = new ArrayList<>();
    Map<String, List<ColumnStatistics>> statistics = new HashMap<>();
    for (ObjectChange change : changes) {
      CanonicalObject wanted = change.after();
      if (wanted != null) {
        StoredPartition old = held.remove(change.name());
        (old == null ? added : written)
            .add(row(old == null ? 0 : old.id(), change.name(), wanted.as(Partition.class)));
        statistics.put(change.name(), wanted.statistics());
      }
    }
    if (!held.isEmpty()) {
      partitions.delete(transaction, table, List.copyOf(held.values()));
      privileges.dropPartitions(transaction, table.id(), ids(held.values()));
    }
    if (!written.isEmpty()) {
      partitions.update(transaction, table, written);
    }
    if (!added.isEmpty()) {
      written.addAll(partitions.insert(transaction, table, added));
    }
    Map<Long, List<ColumnStatistics>> byId = new HashMap<>();
    written.forEach(one -> byId.put(one.id(), requireNonNull(statistics.get(one.name()))));
    StatisticsCopyStore.save(transaction, table.id(), byId);
  }

  private StoredTable insert(TableKey key, Table table) {
    StoredDatabase database = databases.require(transaction, key.database(), RowLock.KEEP);
    return tables.insert(transaction, database, table).orElseThrow(() -> madeMeanwhile(key));
  }

  private StoredTable update(StoredTable before, Table table) {
    // The guard must remember the Iceberg metadata file that the copy supersedes.
    PointerGuard.admit(
        transaction, before, table, Hints.NONE.with(PointerGuard.DELIBERATE, "true"));
    ColumnChanges columns = ColumnChanges.byName(before.columns(), table);
    RowChange.ANY.follow(transaction, before, table);
    // A copy skips commits, so its current-schema may be new here and yet out of date.
    SchemaEvolution.follow(transaction, before, table, columns, Optional.empty());
    StoredTable stored = tables.update(transaction, before, before.databaseId(), table, columns);
    if (!stored.partitionKeys().equals(before.partitionKeys())) {
      partitions.resort(transaction, stored);
    }
    MaterializedViewStore.forget(transaction, List.of(stored.id()));
    StaleStatisticsStore.dropPartitions(transaction, stored.id(), List.of(WHOLE_TABLE));
    return stored;
  }

  private void drop(StoredTable table) {
    List<Long> ids = List.of(table.id());
    dropped.keepTables(transaction, Caller.ANONYMOUS, ids, DroppedStore.newMark());
    if (table.location() != null) {
      dropped.noteFiles(transaction, table.id(), DroppedFileState.LEFT);
      LocationStore.add(transaction, table.id(), List.of(table.location()));
    }
    materializedViews.release(transaction, Caller.ANONYMOUS.admitted(), ids);
    constraints.release(transaction, ids);
    tables.delete(transaction, ids);
  }

  private static List<Long> ids(Collection<StoredPartition> rows) {
    return rows.stream().map(StoredPartition::id).toList();
  }

  private static StoredPartition row(long id, String name, Partition partition) {
    StorageDescriptor storage = partition.getSd();
    return new StoredPartition(
        id,
        name,
        partition.getValues(),
        storage,
        storage == null ? null : storage.getLocation(),
        partition.getCreateTime(),
        partition.getLastAccessTime(),
        partition.getParameters());
  }
}

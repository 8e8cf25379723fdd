package io.skep.core.operations;

import io.skep.core.acid.transaction.SequenceStore;
import io.skep.core.acid.transaction.StatisticsWriterStore;
import io.skep.core.acid.transaction.TransactionalWrite;
import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.Permission;
import io.skep.core.auth.grants.Principal;
import io.skep.core.catalog.constraint.RowChange;
import io.skep.core.catalog.constraint.SchemaEvolution;
import io.skep.core.catalog.database.DatabaseStore;
import io.skep.core.catalog.database.StoredDatabase;
import io.skep.core.catalog.partition.Partitions;
import io.skep.core.catalog.partition.Selection;
import io.skep.core.catalog.schema.DeclaredSchemas;
import io.skep.core.catalog.statistics.StaleStatisticsStore;
import io.skep.core.catalog.table.ColumnChanges;
import io.skep.core.catalog.table.MaterializedViewStore;
import io.skep.core.catalog.table.PointerGuard;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.TableRules;
import io.skep.core.catalog.table.TableSettings;
import io.skep.core.catalog.table.Tables;
import io.skep.core.catalog.table.TransactionalRules;
import io.skep.core.event.Event;
import io.skep.core.event.EventLog;
import io.skep.core.lock.EngineTurnStore;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.Hints;
import io.skep.core.model.HiveTime;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Settings;
import io.skep.core.model.StatisticsAccuracy;
import io.skep.core.model.TableKey;
import io.skep.core.model.TableKinds;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.ChangeOwner;
import io.skep.core.storage.FileChanges;
import io.skep.core.storage.TableDirectories;
import io.skep.core.storage.Warehouse;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.hadoop.hive.metastore.api.CreationMetadata;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;
import org.jspecify.annotations.Nullable;

/** Replaces a table's definition. Its partitions, constraints, statistics and files follow. */
public record AlterTable(
    Settings settings,
    Postgres postgres,
    Warehouse warehouse,
    Access access,
    EventLog eventLog,
    DatabaseStore databases,
    Tables tables,
    MaterializedViewStore materializedViews,
    Partitions partitions,
    TableRights rights,
    DefaultLocations locations,
    FileStatistics fileStatistics,
    TableMoves moves,
    TransactionalFiles transactionalFiles) {
  static final String PARTITION_KEY_CHANGE = "allow_partition_key_change";

  public void alter(Caller caller, TableKey key, @Nullable Table sent, Hints hints) {
    WriterCommit commit = new WriterCommit(warehouse);
    while (true) {
      try {
        warehouse.execute(
            caller,
            (transaction, files) ->
                alter(transaction, files, caller, key, sent, hints, commit, RowChange.ANY));
        return;
      } catch (WriterCommit.FilesUnread unread) {
        unread.read();
      } catch (MetastoreException e) {
        if (PointerGuard.isConflict(e)) {
          EngineTurnStore.grant(postgres, key);
        }
        throw e;
      }
    }
  }

  /** As part of the caller's own transaction, after {@link #checkProperties} for a commit. */
  public void alter(
      Transaction transaction,
      FileChanges files,
      Caller caller,
      TableKey key,
      @Nullable Table sent,
      Hints hints) {
    alter(transaction, files, caller, key, sent, hints, RowChange.ANY);
  }

  /** The same, for a commit that knows what it does to the table's rows. */
  public void alter(
      Transaction transaction,
      FileChanges files,
      Caller caller,
      TableKey key,
      @Nullable Table sent,
      Hints hints,
      RowChange rows) {
    alter(transaction, files, caller, key, sent, hints, WriterCommit.PARAMETERS_ONLY, rows);
  }

  /** Each phase changes {@code after} in place, and the next one relies on that. */
  private void alter(
      Transaction transaction,
      FileChanges files,
      Caller caller,
      TableKey key,
      @Nullable Table sent,
      Hints hints,
      WriterCommit commit,
      RowChange rows) {
    Table after = checked(key, sent);

    // 1. Lock: a database before its table, as every writer does.
    Optional<StoredDatabase> destination = renameDestination(transaction, key, after);
    StoredTable before =
        tables.require(transaction, key, RowLock.EXCLUSIVE, Failure.INVALID_OPERATION);

    if (destination.isPresent()) {
      tables.lockName(transaction, TableRules.key(after));
      requireFreeName(transaction, TableRules.key(after));
    }

    // 2. Check the definition as it was sent. The guard knows a repeated alter by its hash, so
    // nothing that differs between two tries, such as a time, may be in it yet.
    boolean mayAlter = rights.checkAlter(transaction, caller, before, after);
    if (PointerGuard.admit(transaction, before, after, hints) == PointerGuard.Verdict.REPLAY) {
      return;
    }
    // After the pointer guard, so that a writer whom an owner has overtaken is told to retry.
    if (!mayAlter && TableKinds.isIceberg(after)) {
      commit.check(caller, before, after, hints);
    }
    if (commit != WriterCommit.PARAMETERS_ONLY
        && destination.isEmpty()
        && Objects.equals(
            DeclaredSchemas.pointer(before.definition()), DeclaredSchemas.pointer(after))) {
      LateHiveWrites.refuse(warehouse, caller, before);
    }
    TransactionalRules.checkChange(before.definition(), after);
    checkColumns(transaction, caller, before, after, hints);

    // 3. Complete it: its times, location and statistics. Files and partitions follow.
    complete(transaction, files, caller, before, destination, after, hints);
    followTransactions(transaction, caller, before, after, hints);
    followColumns(transaction, before, after, hints);
    rows.follow(transaction, before, after);

    // 4. Store it. Nothing may change it from here on, since the cache and the events keep it.
    store(transaction, caller, before, destination, after, hints);
  }

  /** For an interface that writes a table's next metadata file before it alters the table. */
  public void checkRights(Caller caller, StoredTable before, Table sent) {
    if (access.checks(caller)) {
      Table after = checked(before.key(), sent);
      postgres.scan(transaction -> rights.checkAlter(transaction, caller, before, after));
    }
  }

  /** For the same interface: checks a change to the properties in the metadata file. */
  public void checkProperties(
      Caller caller, TableKey key, Map<String, String> before, Map<String, String> after) {
    List<String> changed =
        access.checks(caller) ? GuardedProperties.changed(before, after) : List.of();
    if (!changed.isEmpty()) {
      postgres.scan(transaction -> rights.checkProperties(transaction, caller, key, changed));
    }
  }

  /** Changes nothing else, whatever commits meanwhile. */
  public void setOwner(Caller caller, TableKey key, Principal owner) {
    warehouse.execute(
        caller,
        (transaction, files) -> {
          Table table = tables.require(transaction, key, RowLock.EXCLUSIVE).copy();
          access.require(transaction, caller, Permission.OWN, key);
          table.setOwner(owner.name());
          table.setOwnerType(owner.type());
          Hints hints = Hints.NONE.with(Hints.KEEP_STATISTICS, "true");
          alter(transaction, files, caller.admitted(), key, table, hints);
        });
  }

  /** Records that a materialized view has been rebuilt. */
  public void updateCreationMetadata(Caller caller, TableKey key, @Nullable CreationMetadata sent) {
    CreationMetadata metadata = Failure.required(sent, "The creation metadata is missing");
    postgres.execute(
        transaction -> {
          Map<TableKey, RowLock> locks = MaterializedViewStore.sourceLocks(key.catalog(), metadata);
          locks.put(key, RowLock.EXCLUSIVE);
          tables.lock(transaction, locks);
          StoredTable view =
              tables.require(transaction, key, RowLock.EXCLUSIVE, Failure.INVALID_OPERATION);
          access.require(transaction, caller, Permission.WRITE, key);
          if (!TableKinds.isMaterializedView(view.definition())) {
            throw Failure.INVALID_OPERATION.because("%s is not a materialized view", key);
          }
          Table before = materializedViews.describe(transaction, view);
          materializedViews.record(transaction, view, metadata);
          rights.checkSources(transaction, caller, view);
          Table after = materializedViews.describe(transaction, view);
          eventLog.record(transaction, caller, Event.alterTable(before, after, false));
        });
  }

  private Table checked(TableKey key, @Nullable Table sent) {
    Table table = TableRules.canonical(sent, key.catalog());
    TableRules.check(table, Failure.INVALID_OPERATION);
    TableRules.checkBuckets(table);
    if (!table.getCatName().equals(key.catalog())) {
      throw Failure.INVALID_OPERATION.because(
          "Table %s cannot be moved to another catalog, %s", key, table.getCatName());
    }
    table.getSd().setLocation(locations.qualify(table.getSd().getLocation()));
    return table;
  }

  private void complete(
      Transaction transaction,
      FileChanges files,
      Caller caller,
      StoredTable before,
      Optional<StoredDatabase> destination,
      Table after,
      Hints hints) {
    after.setCreateTime(before.definition().getCreateTime());
    HiveTime.stampDdlTime(after.getParameters());
    if (!after.getSd().isSetLocation() && !TableKinds.isView(after) && before.location() != null) {
      if (destination.isEmpty()) {
        throw Failure.REFUSED.because("The new definition of %s has no location", before.key());
      }
      after.getSd().setLocation(before.location());
    }
    if (destination.isPresent()) {
      moves.follow(transaction, files, before, destination.get(), after);
    } else {
      fileStatistics.ofAlteredTable(caller, after, hints);
    }

    Set<String> newDirectories = TableDirectories.of(after);
    newDirectories.removeAll(TableDirectories.of(before.definition()));
    files.claim(ChangeOwner.NOBODY, newDirectories);
  }

  private void store(
      Transaction transaction,
      Caller caller,
      StoredTable before,
      Optional<StoredDatabase> destination,
      Table after,
      Hints hints) {
    ColumnChanges changes = ColumnChanges.between(before, after, hints);
    SchemaEvolution.Outcome constraints =
        SchemaEvolution.follow(
            transaction,
            before,
            after,
            changes,
            DeclaredSchemas.sentFieldIds(before.definition(), after));
    List<Event> events = new ArrayList<>(constraints.drops());
    long databaseId = destination.map(StoredDatabase::id).orElse(before.databaseId());
    StoredTable stored = tables.update(transaction, before, databaseId, after, changes);
    if (!same(before.partitionKeys(), stored.partitionKeys(), FieldSchema::getType)) {
      partitions.resort(transaction, stored);
    }
    Event altered = Event.alterTable(before.definition(), stored.definition(), false);
    Event renaming = changes.rename().map(it -> altered.renaming(it.from())).orElse(altered);
    events.add(constraints.restated() ? renaming.restatingConstraints() : renaming);
    eventLog.record(transaction, caller, events);
  }

  private void followTransactions(
      Transaction transaction, Caller caller, StoredTable before, Table after, Hints hints) {
    if (!TableKinds.isTransactional(after)) {
      return;
    }
    if (TableKinds.isTransactional(before.definition())) {
      long whole = StatisticsWriterStore.WHOLE_TABLE;
      StatisticsWriterStore.vet(
          transaction,
          before.definition(),
          Map.of(whole, before.parameters()),
          Map.of(whole, after.getParameters()),
          TransactionalWrite.of(hints));
    } else {
      after.getParameters().remove(StatisticsAccuracy.PARAMETER);
      if (!TableKinds.isInsertOnly(after)) {
        transactionalFiles.convert(transaction, caller, before);
      }
    }
    if (!TableRules.key(after).equals(before.key())) {
      SequenceStore.rename(transaction, before.key(), TableRules.key(after));
    }
  }

  /** If the alter is a rename, locks the database that the table ends up in. */
  private Optional<StoredDatabase> renameDestination(
      Transaction transaction, TableKey key, Table after) {
    TableKey renamed = TableRules.key(after);
    if (renamed.equals(key)) {
      return Optional.empty();
    }
    StoredDatabase database =
        databases.require(transaction, renamed.database(), RowLock.KEEP, Failure.INVALID_OPERATION);
    requireFreeName(transaction, renamed);
    return Optional.of(database);
  }

  private void requireFreeName(Transaction transaction, TableKey renamed) {
    if (tables.find(transaction, renamed, RowLock.NONE).isPresent()) {
      // Iceberg's HiveCatalog.renameTableOrView matches on HiveAlterHandler.alterTable's wording.
      throw Failure.INVALID_OPERATION.because(
          "new table %s.%s already exists", renamed.database().name(), renamed.name());
    }
  }

  private void checkColumns(
      Transaction transaction, Caller caller, StoredTable before, Table after, Hints hints) {
    if (caller.view(settings).get(TableSettings.CHECK_COLUMN_TYPE_CHANGES)) {
      TableRules.checkTypeChanges(before.definition(), after);
    }
    if (same(before.partitionKeys(), after.getPartitionKeys(), FieldSchema::getName)) {
      return;
    }
    if (!TableKinds.isView(before.definition()) && !hints.isTrue(PARTITION_KEY_CHANGE)) {
      throw Failure.INVALID_OPERATION.because(
          "The partition keys can not be changed on %s", before.key());
    }
    if (partitions.count(transaction, before, Selection.all().limit(1)) > 0) {
      throw Failure.INVALID_OPERATION.because(
          "The partition keys can not be changed while %s has partitions", before.key());
    }
  }

  /** Cascades the columns if asked, and drops statistics that no longer describe a column. */
  private void followColumns(
      Transaction transaction, StoredTable before, Table after, Hints hints) {
    List<FieldSchema> columns = after.getSd().getCols();
    if (columns.equals(before.dataColumns())) {
      return;
    }
    Set<String> stale = new HashSet<>(ColumnChanges.staleNames(before.dataColumns(), columns));
    if (before.isPartitioned() && hints.isTrue(Hints.CASCADE)) {
      partitions.replaceColumns(
          transaction,
          before,
          columns,
          replaced -> stale.addAll(ColumnChanges.staleNames(replaced, columns)));
    }
    if (stale.isEmpty()) {
      return;
    }
    List<String> names = List.copyOf(stale);
    StatisticsAccuracy.unmark(after.getParameters(), names);
    StaleStatisticsStore.dropTableColumns(transaction, before.id(), names);
    if (before.isPartitioned()) {
      StaleStatisticsStore.dropPartitionColumns(transaction, before.id(), null, names);
      partitions.unmarkStatistics(transaction, before, names);
    }
  }

  private static boolean same(
      List<FieldSchema> before, List<FieldSchema> after, Function<FieldSchema, String> part) {
    return before.stream().map(part).toList().equals(after.stream().map(part).toList());
  }
}

package io.skep.upkeep.alter;

import static org.apache.iceberg.TableProperties.GC_ENABLED;

import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.database.DatabaseStore;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.event.Event;
import io.skep.core.event.EventLog;
import io.skep.core.model.Caller;
import io.skep.core.model.DatabaseKey;
import io.skep.core.model.Failure;
import io.skep.core.model.Hints;
import io.skep.core.model.HiveTime;
import io.skep.core.model.TableKey;
import io.skep.core.model.TableKinds;
import io.skep.core.operations.AlterTable;
import io.skep.core.operations.DatabaseDdl;
import io.skep.core.operations.TableReads;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.RowLock;
import io.skep.core.storage.Warehouse;
import io.skep.iceberg.CommitHook;
import io.skep.iceberg.EntryKind;
import io.skep.iceberg.FileOwnership;
import io.skep.iceberg.IcebergTables;
import io.skep.iceberg.TableChange;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** Changes the properties or the name of a table of any kind, and a database's properties. */
public record DefinitionChanges(
    Postgres postgres,
    Warehouse warehouse,
    Access access,
    EventLog events,
    DatabaseStore databases,
    Tables tables,
    TableReads tableReads,
    AlterTable alterTable,
    DatabaseDdl databaseDdl,
    IcebergTables iceberg) {
  public static final String COMMENT = "comment";

  /** The two have no name in common. */
  public record Change(Map<String, String> set, Set<String> unset) {
    void applyTo(Map<String, String> properties) {
      properties.keySet().removeAll(unset);
      properties.putAll(set);
    }
  }

  private static final Hints KEEP_STATISTICS = Hints.NONE.with(Hints.KEEP_STATISTICS, "true");

  /** It needs ALTER. */
  public void setProperties(Caller caller, TableKey key, Change change) {
    access.require(caller, Permission.ALTER, key);
    StoredTable table = tableReads.stored(caller, key);
    change.set().forEach((name, value) -> PropertyRules.checkChange(table, name, value));
    change.unset().forEach(name -> PropertyRules.checkChange(table, name, null));
    if (EntryKind.TABLE.holds(table)) {
      setInTableMetadata(caller, key, change);
    } else if (EntryKind.VIEW.holds(table)) {
      setInViewMetadata(caller, key, change);
    } else {
      warehouse.execute(
          caller,
          (transaction, files) -> {
            Table next = tables.require(transaction, key, RowLock.EXCLUSIVE).copy();
            access.require(transaction, caller, Permission.ALTER, key);
            if (TableKinds.isIceberg(next) != TableKinds.isIceberg(table.definition())) {
              throw Failure.UNAVAILABLE.because("%s was converted meanwhile. Try again", key);
            }
            change.applyTo(next.getParameters());
            next.getParameters().remove(HiveTime.LAST_DDL_TIME);
            alterTable.alter(transaction, files, caller, key, next, KEEP_STATISTICS);
          });
    }
  }

  /** It needs ALTER. As in the REST catalog, the property {@code comment} is its description. */
  public void setProperties(Caller caller, DatabaseKey key, Change change) {
    if (change.set().containsKey("location")) {
      throw PropertyRules.refusal("location", "it would not move the database");
    }
    postgres.execute(
        transaction ->
            databaseDdl.change(
                transaction,
                caller,
                key,
                database -> {
                  Map<String, String> properties = new TreeMap<>(database.getParameters());
                  change.applyTo(properties);
                  if (change.set().containsKey(COMMENT) || change.unset().contains(COMMENT)) {
                    database.setDescription(properties.remove(COMMENT));
                  }
                  database.setParameters(properties);
                }));
  }

  /** With the rights, and the move of a managed table's directory, that a Thrift rename has. */
  public void rename(Caller caller, TableKey from, TableKey to) {
    warehouse.execute(
        caller,
        (transaction, files) -> {
          databases.require(transaction, to.database(), RowLock.KEEP);
          Table table = tables.require(transaction, from, RowLock.EXCLUSIVE).copy();
          access.require(transaction, caller, Permission.ALTER, from);
          if (tables.find(transaction, to, RowLock.NONE).isPresent()) {
            throw Failure.ALREADY_EXISTS.because("Table %s already exists", to);
          }
          // Hive locks such a table against its readers, and Spark keeps the path in its options.
          if (TableKinds.isTransactional(table)
              || (TableKinds.movesDataOnRename(table)
                  && table.getParameters().containsKey("spark.sql.sources.provider"))) {
            throw Failure.UNSUPPORTED.because(
                "Rename %s in %s, which has more to do than move its directory",
                from, TableKinds.isTransactional(table) ? "Hive" : "Spark");
          }
          table.setCatName(to.catalog());
          table.setDbName(to.database().name());
          table.setTableName(to.name());
          alterTable.alter(transaction, files, caller, from, table, KEEP_STATISTICS);
        });
  }

  private void setInTableMetadata(Caller caller, TableKey key, Change change) {
    Map<String, String> set = FileOwnership.toIceberg(change.set());
    Set<String> unset = new HashSet<>(change.unset());
    // Whether the table owns its files is one setting under two names.
    if (set.containsKey(GC_ENABLED)) {
      unset.add(TableKinds.PURGE_FLAG);
      unset.remove(GC_ENABLED);
    } else if (unset.contains(TableKinds.PURGE_FLAG)) {
      unset.add(GC_ENABLED);
    }
    iceberg.change(
        caller,
        key,
        Permission.ALTER,
        (stored, table) -> {
          UpdateProperties update = table.updateProperties();
          set.forEach(update::set);
          unset.forEach(update::remove);
          update.commit();
        },
        followInParameters(caller, key, new Change(set, unset)));
  }

  private void setInViewMetadata(Caller caller, TableKey key, Change change) {
    UpdateTableRequest request =
        new UpdateTableRequest(
            List.of(),
            List.of(
                new MetadataUpdate.SetProperties(change.set()),
                new MetadataUpdate.RemoveProperties(change.unset())));
    iceberg.commit(
        caller,
        new TableChange.Update(
            () -> tableReads.stored(caller, key),
            (stored, base) -> base.metadata().updated(request)),
        followInParameters(caller, key, change));
  }

  /**
   * A commit copies to the parameters only what it changes in the metadata file. That would miss a
   * parameter which was set through Thrift, or which the table had before it was converted.
   */
  private CommitHook followInParameters(Caller caller, TableKey key, Change change) {
    return CommitHook.of(
        transaction -> {
          access.require(transaction, caller, Permission.ALTER, key);
          StoredTable table = tables.require(transaction, key, RowLock.EXCLUSIVE);
          Map<String, String> parameters = new HashMap<>(table.parameters());
          change.applyTo(parameters);
          if (change.set().containsKey(TableProperties.FORMAT_VERSION)) {
            parameters.remove(TableProperties.FORMAT_VERSION);
          }
          if (change.set().containsKey(GC_ENABLED)) {
            parameters.put(TableKinds.PURGE_FLAG, parameters.remove(GC_ENABLED));
          }
          if (!parameters.equals(table.parameters())) {
            StoredTable after = tables.updateParameters(transaction, table, parameters);
            events.record(
                transaction,
                caller,
                Event.alterTable(table.definition(), after.definition(), false));
          }
        });
  }
}

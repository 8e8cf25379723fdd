package io.skep.iceberg;

import io.skep.core.Metastore;
import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.catalog.table.PointerGuard;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.Hints;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.TableKey;
import io.skep.core.model.TableKinds;
import io.skep.core.operations.AlterTable;
import io.skep.core.operations.CreateTable;
import io.skep.core.operations.DropResult;
import io.skep.core.operations.DropTable;
import io.skep.core.operations.TableReads;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.FileChanges;
import io.skep.core.storage.StreamedFiles;
import io.skep.core.storage.Warehouse;
import io.skep.core.storage.WarehouseFileIo;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.hadoop.hive.metastore.api.CreateTableRequest;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * Creates, registers, reads, commits to and drops Iceberg tables and views, for REST, SQL and loads
 * alike. A server has one, since it holds the cache of metadata files. Each version that it returns
 * is charged to the thread's reservation, so a loop needs one for each turn.
 */
public final class IcebergTables {
  private static final int SUFFIX_LENGTH = 8;

  private static final Hints REPOINT = Commits.OWN_STATISTICS.with(PointerGuard.DELIBERATE, "true");

  private final Warehouse warehouse;
  private final Access access;
  private final Tables tables;
  private final TableReads tableReads;
  private final Constraints constraints;
  private final CreateTable createTable;
  private final AlterTable alterTable;
  private final DropTable dropTable;
  private final MetadataFiles files;
  private final Commits commits;

  public IcebergTables(Metastore metastore) {
    this.warehouse = metastore.warehouse;
    this.access = metastore.access;
    this.tables = metastore.tables;
    this.tableReads = metastore.tableReads;
    this.constraints = metastore.constraints;
    this.createTable = metastore.createTable;
    this.alterTable = metastore.alterTable;
    this.dropTable = metastore.dropTable;
    this.files = new MetadataFiles(warehouse, metastore.memory);
    this.commits =
        new Commits(
            metastore.settings,
            metastore.postgres,
            warehouse,
            access,
            metastore.databases,
            tables,
            metastore.locks,
            files,
            createTable,
            alterTable);
  }

  /** The table and its constraints appear together, once the metadata file is safely written. */
  public void create(Caller caller, NewTable table) {
    commit(caller, table.at(locate(caller, table.key(), table.location())), CommitHook.NONE);
  }

  /** Refuses a table that the caller may not create in that directory, but creates nothing. */
  public DraftTable draft(Caller caller, NewTable table, String directory) {
    TableChange.Create creation = table.at(directory);
    commits.checkRights(caller, creation);
    return new DraftTable(creation);
  }

  /**
   * Changes a table's schema, partitioning or properties, and adds the constraints in the same
   * transaction, so they may name a new column. It needs ALTER. The operations are run again if
   * another writer gets ahead, and reach only the files that the table's location allows.
   */
  public MetadataVersion alter(
      Caller caller,
      TableKey key,
      Consumer<org.apache.iceberg.Table> operations,
      SQLAllTableConstraints added) {
    return change(
        caller,
        key,
        Permission.ALTER,
        (stored, table) -> operations.accept(table),
        new CommitHook() {
          @Override
          public Consumer<Transaction> prepare(List<MetadataVersion> next) {
            return constraints.prepareAdd(caller, added);
          }

          @Override
          public Map<TableKey, RowLock> locks() {
            return Constraints.tablesLocked(added);
          }
        });
  }

  /**
   * As {@link #alter}, for any operations that a client waits for. The manifests that a failed try
   * has written are deleted.
   */
  public MetadataVersion change(
      Caller caller,
      TableKey key,
      Permission permission,
      BiConsumer<StoredTable, BaseTable> operations,
      CommitHook hook) {
    Queue<Runnable> undo = new ConcurrentLinkedQueue<>();
    TableChange change =
        new TableChange.Update(
            () -> {
              access.require(caller, permission, key);
              return requireTable(tableReads.stored(caller, key));
            },
            (stored, base) -> {
              runAll(undo);
              StreamedFiles confined = filesOf(caller, stored);
              FileIO io =
                  new WarehouseFileIo(
                      confined, file -> undo.add(() -> confined.delete(List.of(file))));
              try {
                return StagedTable.apply(stored, base, io, it -> operations.accept(stored, it));
              } catch (ValidationException | IllegalArgumentException | IllegalStateException e) {
                throw Failure.INVALID_OPERATION.because(
                    "Iceberg refuses the change to %s: %s", key, e.getMessage());
              }
            });
    try {
      return commit(caller, change, hook);
    } catch (CommitFailedException e) {
      runAll(undo);
      throw Failure.UNAVAILABLE.because("%s, so nothing was changed", e.getMessage());
    } catch (MetastoreException e) {
      if (e.failure() != Failure.OUTCOME_UNKNOWN) {
        runAll(undo);
      }
      throw e;
    }
  }

  /** The table as it is now, to read its files. It checks no permission. */
  public BaseTable open(Caller caller, StoredTable stored) {
    MetadataVersion version = files.current(caller, requireTable(stored), Footprint::changing);
    return StagedTable.open(
        stored, version, new WarehouseFileIo(filesOf(caller, stored), file -> {}));
  }

  /** For a client whose commit is refused as stale. Loads hold back while it tries again. */
  public void giveTurn(TableKey key) {
    commits.giveTurn(key);
  }

  /** Commits to one table, with the retries that suit a client who waits for the answer. */
  public MetadataVersion commit(Caller caller, TableChange change, CommitHook extra) {
    return commit(caller, List.of(change), extra, RetryPolicy.ofRequest()).get(0);
  }

  /**
   * Makes the changes, each to a different table, and does the extra work, in one transaction. To
   * everyone who watches, each is an ordinary create or alter. Nothing has changed if this throws,
   * unless the failure is {@link Failure#OUTCOME_UNKNOWN}.
   *
   * @return each table's version after the commit
   * @throws CommitFailedException if other writers are still ahead after the last retry
   */
  public List<MetadataVersion> commit(
      Caller caller, List<TableChange> changes, CommitHook extra, RetryPolicy retries) {
    return commits.commit(caller, changes, extra, retries);
  }

  /**
   * Makes a table or view of a metadata file that exists. The table does not own its files,
   * whatever the metadata says, since another table may.
   *
   * @param overwrite whether to point an Iceberg table of that name at the file, if there is one
   */
  public MetadataVersion register(
      Caller caller,
      EntryKind kind,
      TableKey key,
      String pointer,
      boolean overwrite,
      CommitHook extra) {
    MetadataVersion version = readForeign(caller, kind, key, pointer);
    Consumer<Transaction> more = extra.prepare(List.of(version));
    warehouse.execute(
        caller,
        (transaction, directories) -> {
          Optional<StoredTable> replaced =
              overwrite ? tables.find(transaction, key, RowLock.EXCLUSIVE) : Optional.empty();
          if (replaced.filter(EntryKind.TABLE::holds).isPresent()) {
            access.require(transaction, caller, Permission.ALTER, key);
            Table table = replaced.get().copy();
            HiveDefinitions.repoint(table, version.table(), pointer);
            FileOwnership.register(table, pointer);
            alterTable.alter(transaction, directories, caller, key, table, REPOINT);
          } else {
            Table table = version.metadata().define(key, caller, pointer);
            FileOwnership.register(table, pointer);
            commits.insert(transaction, directories, caller, key, new CreateTableRequest(table));
          }
          // A purge may have deleted the file since it was read. Later purges see this table. With
          // permissions on, this also refuses a file outside the location, which none could read.
          if (!warehouse.exists(
              warehouse.confine(caller, version.metadata().location()), pointer)) {
            throw MetadataFiles.missing(pointer);
          }
          more.accept(transaction);
        });
    return version;
  }

  /** Points a table at another of its own metadata files, older or newer. It keeps what it owns. */
  public void repoint(Caller caller, TableKey key, String pointer) {
    TableMetadata next = readForeign(caller, EntryKind.TABLE, key, pointer).table();
    warehouse.execute(
        caller,
        (transaction, directories) -> {
          Table table = requireTable(tables.require(transaction, key, RowLock.EXCLUSIVE)).copy();
          String uuid = table.getParameters().get(TableProperties.UUID);
          if (uuid != null && !uuid.equals(next.uuid())) {
            throw Failure.REFUSED.because("%s belongs to another table than %s", pointer, key);
          }
          HiveDefinitions.repoint(table, next, pointer);
          alterTable.alter(transaction, directories, caller, key, table, REPOINT);
        });
  }

  /** As Hive drops a table: its files go if it owns them. */
  public DropResult drop(Caller caller, TableKey key, Hints hints) {
    return dropTable.drop(caller, key, true, hints);
  }

  /** As Iceberg drops a table, whose row the transaction has locked: its files go with a purge. */
  public void drop(
      Transaction transaction,
      FileChanges directories,
      Caller caller,
      StoredTable stored,
      boolean purge) {
    dropTable.dropIceberg(transaction, directories, caller, stored.key(), purge);
  }

  /**
   * Finds an Iceberg table by its id, and so follows it through renames.
   *
   * @param name what to call it if it is gone
   */
  public StoredTable find(Transaction transaction, long id, TableKey name) {
    return requireTable(tables.requireById(transaction, id, name));
  }

  /** Finds an Iceberg table that this transaction has created or locked. */
  public StoredTable find(Transaction transaction, TableKey key) {
    return requireTable(tables.require(transaction, key, RowLock.NONE));
  }

  /** Refuses anything but an Iceberg table. */
  public static StoredTable requireTable(StoredTable table) {
    if (EntryKind.resembling(table) == EntryKind.VIEW) {
      throw Failure.INVALID_OPERATION.because("%s is a view, not an Iceberg table", table.key());
    }
    if (!EntryKind.TABLE.holds(table)) {
      throw Failure.INVALID_OPERATION.because("%s is not an Iceberg table", table.key());
    }
    return table;
  }

  /** What the metadata file of an Iceberg table or view holds now. */
  public MetadataVersion current(Caller caller, StoredTable stored) {
    return files.current(caller, stored, Footprint::held);
  }

  /** As {@link #current}, for a caller that keeps only the version's JSON. */
  public MetadataVersion currentToSend(Caller caller, StoredTable stored) {
    return files.current(caller, stored, Footprint::reply);
  }

  /** As {@link #current}, with room to derive other metadata from it. */
  public MetadataVersion currentToCopy(Caller caller, StoredTable stored) {
    return files.current(caller, stored, Footprint::reading);
  }

  /** Reads one of a table's metadata files, whether or not it is the current one. */
  public TableMetadata read(Caller caller, String pointer) {
    return files.read(caller, EntryKind.TABLE, pointer).table();
  }

  /** Where the table's new data files go. Refuses a table whose files Skep cannot write. */
  public static LocationProvider dataLocations(StoredTable stored, TableMetadata metadata) {
    PointerGuard.requireNotBehind(stored);
    return StagedTable.dataLocations(stored.key(), stored.parameters(), metadata);
  }

  /**
   * Where a new table goes. A renamed Iceberg table keeps its directory. The suffix keeps a later
   * table of the old name out of it, and lets a dropped table's files stay where they are.
   */
  public String locate(Caller caller, TableKey key, @Nullable String wanted) {
    Table probe = HiveDefinitions.named(key);
    probe.getSd().setCols(List.of());
    probe.getSd().setLocation(wanted);
    TableKinds.makeExternal(probe);
    String location =
        createTable.preview(caller, new CreateTableRequest(probe)).getSd().getLocation();
    return wanted != null
        ? location
        : location + "-" + UUID.randomUUID().toString().substring(0, SUFFIX_LENGTH);
  }

  static boolean hasRandomSuffix(String location) {
    return location.matches(".*-[0-9a-f]{" + SUFFIX_LENGTH + "}");
  }

  /** Whether the file is a metadata file with a higher version in its name than the pointer's. */
  public static boolean isLaterMetadataFile(String file, String pointer) {
    return isMetadataFile(file) && MetadataFiles.number(file) > MetadataFiles.number(pointer);
  }

  static boolean isMetadataFile(String location) {
    return location.endsWith(".metadata.json") || location.endsWith(".metadata.json.gz");
  }

  private StreamedFiles filesOf(Caller caller, StoredTable stored) {
    return warehouse.files(warehouse.confine(caller, stored.location()));
  }

  private static void runAll(Queue<Runnable> deletions) {
    while (!deletions.isEmpty()) {
      MetadataFiles.quietly(deletions.remove());
    }
  }

  /** The file is opened only if the caller could put the table where it lies. */
  private MetadataVersion readForeign(Caller caller, EntryKind kind, TableKey key, String pointer) {
    String file = warehouse.qualify(pointer);
    String directory = file.substring(0, file.lastIndexOf('/') + 1);
    createTable.checkLocation(caller, key, directory);
    return files.read(warehouse.confine(caller, directory), kind, pointer);
  }
}

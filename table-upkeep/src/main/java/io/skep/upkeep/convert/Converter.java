package io.skep.upkeep.convert;

import static java.util.Objects.requireNonNull;

import io.skep.core.catalog.partition.PartitionSettings;
import io.skep.core.catalog.partition.Partitions;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.lock.Locks;
import io.skep.core.model.Caller;
import io.skep.core.model.Settings;
import io.skep.core.operations.Conversion;
import io.skep.core.operations.ConversionStore;
import io.skep.core.operations.ConvertTable;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.FileChanges;
import io.skep.core.storage.Locations;
import io.skep.core.storage.Warehouse;
import io.skep.iceberg.IcebergTables;
import io.skep.iceberg.TableLock;
import io.skep.upkeep.job.JobContext;
import io.skep.upkeep.job.TableJob;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.TableMetadata;

/** Makes the jobs of CONVERT, and takes the steps in the metastore that both directions need. */
public record Converter(
    Settings settings,
    Postgres postgres,
    Warehouse warehouse,
    Tables tables,
    Partitions partitions,
    Locks locks,
    IcebergTables iceberg,
    ConvertTable convertTable) {
  public TableJob toIceberg(boolean dryRun) {
    return new ConvertToIceberg(this, dryRun);
  }

  public TableJob toHive(boolean dryRun) {
    return new ConvertToHive(this, dryRun);
  }

  public boolean hasConverted(StoredTable table) {
    return conversionOf(table).isPresent();
  }

  /** Empty unless the job's table was converted. */
  public Optional<LateFiles> lateFiles(JobContext context) {
    return postgres.snapshot(transaction -> LateFiles.of(transaction, warehouse, context));
  }

  StoredTable find(JobContext context) {
    return postgres.autocommit(transaction -> find(transaction, context));
  }

  /** The job's table, under whichever name. */
  StoredTable find(Transaction transaction, JobContext context) {
    return tables.requireById(transaction, context.target().id(), context.target().name());
  }

  Optional<Conversion> conversionOf(StoredTable table) {
    return postgres.autocommit(transaction -> new ConversionStore(transaction, table.id()).find());
  }

  HiveTable read(Caller caller, StoredTable table) {
    return HiveTable.of(table, warehouse.files(caller));
  }

  /** The table and its directories, as they are now. */
  HiveState read(JobContext context) {
    StoredTable stored = find(context);
    HiveTable table = read(context.target().caller(), stored);
    return postgres.snapshot(transaction -> read(transaction, stored, table));
  }

  /** Starts over unless the row that was read is still the table's. */
  HiveState read(Transaction transaction, StoredTable stored, HiveTable table) {
    if (tables
        .find(transaction, stored.key(), RowLock.NONE)
        .filter(it -> it.token() == stored.token())
        .isEmpty()) {
      throw StartOver.written();
    }
    String nullName = settings.get(PartitionSettings.DEFAULT_PARTITION_NAME);
    return new HiveState(
        stored, table, HiveDirectory.of(transaction, partitions, stored, table, nullName));
  }

  Listing list(JobContext context, HiveState state) {
    Workers workers = Workers.of(context, state.table().location());
    Listing listing =
        Listing.of(
            warehouse, workers, context.target().caller(), state.table(), state.directories());
    AvroPartitions.requireReadable(state.stored(), listing);
    return listing;
  }

  FileSurvey survey(JobContext context, HiveState state) {
    return new FileSurvey(warehouse, context, state.table(), state.stored().parameters());
  }

  /** Refuses a schema or properties that Iceberg does not take. */
  void checkDefinition(HiveState state, ColumnMapping mapping) {
    Staging.emptyTable(
        warehouse, state.table(), mapping, TableParameters.ofIceberg(state.stored(), true));
  }

  Staging stage(JobContext context, HiveState state) {
    return new Staging(warehouse, context, state.table(), survey(context, state));
  }

  /**
   * Does the work with the table's row locked, if no client has or wants a lock on the table. It
   * never queues for that lock: a writer behind it would have planned for the table's old form.
   */
  <T> T exclusively(JobContext context, Exclusive<T> work) {
    Caller caller = context.target().caller();
    return warehouse.write(
        caller,
        (transaction, files) -> {
          Tables.lock(transaction, context.target().id(), context.target().name());
          StoredTable table = find(transaction, context);
          if (!TableLock.holdIfFree(transaction, locks, caller, List.of(table.key()))) {
            throw new StartOver("A client holds a lock on it; see information_schema.locks");
          }
          return work.run(transaction, files, table);
        });
  }

  void switchToIceberg(
      Transaction transaction,
      FileChanges files,
      Caller caller,
      StoredTable hive,
      Staging.Result staged,
      Listing listing,
      String job) {
    Conversion conversion =
        new Conversion(hive.definition(), staged.uuid(), staged.directory(), job);
    convertTable.toIceberg(transaction, files, caller, hive, staged.definition(), conversion);
    new ConversionStore(transaction, hive.id())
        .saveFiles(LateFiles.fingerprints(warehouse, listing));
  }

  /** Why the table cannot get its Hive form back, if it cannot. */
  Optional<String> whyNotUndoable(Caller caller, StoredTable table, Conversion conversion) {
    TableMetadata metadata = iceberg.current(caller, table).table();
    if (!metadata.uuid().equals(conversion.tableUuid())) {
      return Optional.of("it has been replaced by another Iceberg table");
    }
    if (metadata.lastSequenceNumber() != 1 || metadata.currentSnapshot() == null) {
      return Optional.of(
          "it has been written since it was converted, and Hive would not read the same rows");
    }
    if (metadata.schemas().size() > 1
        || metadata.specs().size() > 1
        || metadata.currentSchemaId() != 0
        || metadata.defaultSpecId() != 0) {
      return Optional.of("its columns or its partitioning have changed since it was converted");
    }
    return Optional.of("its location has changed since it was converted")
        .filter(
            reason ->
                !Locations.same(
                    Locations.parent(conversion.directory()), requireNonNull(table.location())));
  }

  /**
   * Gives an unwritten table its Hive form back, and deletes Iceberg's metadata, which Hive would
   * take for rows. The last step gets the number of partitions, inside the transaction.
   */
  void undo(
      JobContext context,
      StoredTable seen,
      Conversion conversion,
      ObjLongConsumer<Transaction> last) {
    Caller caller = context.target().caller();
    TableMetadata metadata = iceberg.current(caller, seen).table();
    String folder = Locations.child(requireNonNull(seen.location()), "metadata");
    List<String> own = new ArrayList<>(List.of(conversion.directory()));
    Stream.of(
            Stream.of(metadata.metadataFileLocation()),
            metadata.previousFiles().stream().map(TableMetadata.MetadataLogEntry::file),
            metadata.statisticsFiles().stream().map(StatisticsFile::path),
            metadata.partitionStatisticsFiles().stream().map(PartitionStatisticsFile::path))
        .flatMap(Function.identity())
        // A client can log any path.
        .filter(file -> Locations.same(Locations.parent(file), folder))
        .forEach(own::add);
    exclusively(
        context,
        (transaction, files, table) -> {
          if (table.token() != seen.token()
              || !new ConversionStore(transaction, table.id())
                  .find()
                  .equals(Optional.of(conversion))) {
            throw StartOver.written();
          }
          Table hive = TableParameters.restore(conversion.hive(), table);
          last.accept(
              transaction, convertTable.toHive(transaction, files, caller, table, hive, own));
          return true;
        });
  }

  /** Work in the transaction that has locked the table. */
  interface Exclusive<T> {
    T run(Transaction transaction, FileChanges files, StoredTable table);
  }
}

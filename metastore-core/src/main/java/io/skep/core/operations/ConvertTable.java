package io.skep.core.operations;

import static java.util.Objects.requireNonNull;

import io.skep.core.catalog.constraint.SchemaEvolution;
import io.skep.core.catalog.partition.Partitions;
import io.skep.core.catalog.partition.Selection;
import io.skep.core.catalog.partition.StoredPartition;
import io.skep.core.catalog.table.PointerGuard;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.event.Event;
import io.skep.core.event.EventLog;
import io.skep.core.model.Caller;
import io.skep.core.model.Hints;
import io.skep.core.model.StatisticsAccuracy;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.ChangeOwner;
import io.skep.core.storage.FileChanges;
import io.skep.core.storage.LocationStore;
import io.skep.core.storage.Locations;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;

/**
 * Swaps a Hive table's definition and partitions for an Iceberg definition, and back. The table
 * keeps its row, and so its id, constraints, grants and history. The caller holds its exclusive
 * lock. As when Hive migrates a table, partitions have events of their own, and keep their files.
 */
public record ConvertTable(
    EventLog eventLog,
    Tables tables,
    Partitions partitions,
    DropPartitions dropPartitions,
    AlterTable alterTable) {
  private static final Hints SWAP =
      Hints.NONE
          .with(Hints.KEEP_STATISTICS, "true")
          .with(PointerGuard.DELIBERATE, "true")
          .with(AlterTable.PARTITION_KEY_CHANGE, "true");

  public void toIceberg(
      Transaction transaction,
      FileChanges files,
      Caller caller,
      StoredTable hive,
      Table iceberg,
      Conversion conversion) {
    String home = iceberg.getSd().getLocation();
    ConversionStore saved = new ConversionStore(transaction, hive.id());
    saved.save(conversion);
    Set<String> elsewhere = new LinkedHashSet<>();
    partitions.scan(
        transaction,
        hive,
        Partitions.gathering(
            elsewhere,
            batch -> {
              saved.savePartitions(batch);
              dropPartitions.delete(transaction, caller, hive, batch);
              locations(batch).filter(it -> !Locations.isWithin(it, home)).forEach(elsewhere::add);
            }));
    alterTable.alter(transaction, files, caller, hive.key(), iceberg, SWAP);
    // The manifests name these too, but a rename or a drop does not wait until they are read.
    LocationStore.add(transaction, hive.id(), elsewhere);
    SchemaEvolution.recheck(transaction, List.of(hive.id()));
  }

  /**
   * Returns the number of partitions that are back.
   *
   * @param metadata the Iceberg table's own files and directories, which are deleted
   */
  public long toHive(
      Transaction transaction,
      FileChanges files,
      Caller caller,
      StoredTable iceberg,
      Table hive,
      Collection<String> metadata) {
    ChangeOwner owner = ChangeOwner.table(iceberg.id(), requireNonNull(iceberg.location()));
    files.deleteAndPrune(owner, metadata, true);
    alterTable.alter(transaction, files, caller, iceberg.key(), hive, SWAP);
    StoredTable table = tables.require(transaction, iceberg.key(), RowLock.NONE);
    ConversionStore saved = new ConversionStore(transaction, table.id());
    saved.scanPartitions(
        table.partitionKeys(),
        batch -> {
          // Column statistics went with the partitions, and files may have come since.
          batch.forEach(it -> it.parameters().remove(StatisticsAccuracy.PARAMETER));
          files.claim(owner, locations(batch).toList());
          List<Partition> added =
              partitions.insert(transaction, table, batch).stream()
                  .map(it -> it.toThrift(table.key()))
                  .toList();
          eventLog.record(transaction, caller, Event.addPartitions(table.definition(), added));
        });
    saved.delete();
    return partitions.count(transaction, table, Selection.all());
  }

  private static Stream<String> locations(List<StoredPartition> partitions) {
    return partitions.stream().map(StoredPartition::location).filter(Objects::nonNull);
  }
}

package io.skep.core.operations;

import io.skep.core.catalog.partition.DistinctDescriptors;
import io.skep.core.catalog.partition.PartitionNames;
import io.skep.core.catalog.partition.PartitionSettings;
import io.skep.core.catalog.partition.StoredPartition;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.HiveTime;
import io.skep.core.model.Names;
import io.skep.core.model.Settings;
import io.skep.core.model.StorageDescriptors;
import io.skep.core.model.TableKey;
import io.skep.core.model.TableKinds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.jspecify.annotations.Nullable;

/** Checks the partitions that a client sent, and puts them in the form in which they are stored. */
public record PartitionValidator(Settings settings, DefaultLocations locations) {

  /** The table's parameters that its new partitions get too. */
  Map<String, String> inheritedFrom(StoredTable table) {
    Map<String, String> inherited = new HashMap<>(table.parameters());
    List<String> keys = settings.get(PartitionSettings.INHERITED_TABLE_PROPERTIES);
    if (!keys.contains("*")) {
      inherited.keySet().retainAll(keys);
    }
    return inherited;
  }

  /**
   * The partitions with parameters of their own, and with no location where none was sent.
   *
   * @param tableColumns whether an empty column list stands for the table's
   */
  List<StoredPartition> read(StoredTable table, List<Partition> sent, boolean tableColumns) {
    if (TableKinds.isIceberg(table.definition()) && !table.isPartitioned() && !sent.isEmpty()) {
      throw Failure.REFUSED.because(
          "%s is an Iceberg table, so it takes no Hive partitions. Write to it through Iceberg",
          table.key());
    }
    DistinctDescriptors distinct = new DistinctDescriptors();
    List<StorageDescriptor> canonical = new ArrayList<>();
    List<StoredPartition> partitions = new ArrayList<>(sent.size());
    Set<String> names = new HashSet<>();
    for (Partition partition : sent) {
      checkOwner(table.key(), partition);
      String name = PartitionNames.of(table.partitionKeys(), partition.getValues());
      if (!names.add(name)) {
        throw Failure.REFUSED.because("Duplicate partitions in the list: %s", name);
      }
      StorageDescriptor storage = null;
      if (partition.isSetSd()) {
        int slot = distinct.slot(partition.getSd(), null);
        if (slot == canonical.size()) {
          canonical.add(canonical(table, distinct.all().get(slot), tableColumns));
        }
        storage = canonical.get(slot);
      } else if (!TableKinds.isView(table.definition())) {
        throw Failure.REFUSED.because("The partition %s has no storage descriptor", name);
      }
      partitions.add(stored(table, name, partition, storage));
    }
    return partitions;
  }

  /** Refuses relative locations too, as {@code HMSHandler.createLocationForAddedPartition} does. */
  List<StoredPartition> readNew(StoredTable table, List<Partition> sent, boolean tableColumns) {
    for (Partition partition : sent) {
      if (partition.isSetSd() && isRelative(partition.getSd().getLocation())) {
        throw Failure.REFUSED.because(
            "The location %s is malformed: its path is not absolute",
            Names.abbreviate(partition.getSd().getLocation()));
      }
    }
    return read(table, sent, tableColumns);
  }

  /** Checks the name and values of a partition that is new or is being renamed. */
  void checkNew(Caller caller, StoredPartition partition) {
    PartitionNames.checkLength(partition.name());
    checkValues(caller, partition.values());
  }

  void checkValues(Caller caller, List<String> values) {
    caller
        .view(settings)
        .optional(PartitionSettings.PARTITION_VALUE_PATTERN)
        .map(ValuePattern::new)
        .ifPresent(pattern -> values.forEach(pattern::check));
  }

  private StoredPartition stored(
      StoredTable table, String name, Partition sent, @Nullable StorageDescriptor storage) {
    Map<String, String> parameters =
        sent.isSetParameters() ? new HashMap<>(sent.getParameters()) : new HashMap<>();
    HiveTime.stampDdlTime(parameters);
    return new StoredPartition(
        0,
        name,
        sent.getValues(),
        storage,
        storage == null ? null : location(table, sent.getSd().getLocation()),
        sent.getCreateTime(),
        sent.getLastAccessTime(),
        parameters);
  }

  /** A relative location is below the table's, as in Hive's AlterTableAddPartitionOperation. */
  private @Nullable String location(StoredTable table, @Nullable String sent) {
    String home = table.location();
    return locations.qualify(isRelative(sent) && home != null ? home + "/" + sent : sent);
  }

  private static boolean isRelative(@Nullable String location) {
    return location != null
        && !location.isBlank()
        && !location.startsWith("/")
        && !location.contains(":");
  }

  private static StorageDescriptor canonical(
      StoredTable table, StorageDescriptor sent, boolean tableColumns) {
    StorageDescriptor storage = StorageDescriptors.canonical(sent);
    if (tableColumns && storage.getColsSize() == 0) {
      storage.setCols(table.dataColumns());
    }
    return storage;
  }

  private static void checkOwner(TableKey table, Partition partition) {
    TableKey owner = TableKey.of(table.catalog(), partition.getDbName(), partition.getTableName());
    if (!owner.equals(table)) {
      throw Failure.REFUSED.because(
          "The partition %s belongs to %s, not to %s", partition.getValues(), owner, table);
    }
  }
}

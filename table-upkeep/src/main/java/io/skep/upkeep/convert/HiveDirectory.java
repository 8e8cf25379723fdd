package io.skep.upkeep.convert;

import io.skep.core.catalog.partition.Partitions;
import io.skep.core.catalog.partition.StoredPartition;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.memory.Reservation;
import io.skep.core.operations.ConversionStore;
import io.skep.core.postgres.Transaction;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Where the files of a partition are, or those of a table without partitions.
 *
 * @param values of the partition keys, in Iceberg's internal form
 */
record HiveDirectory(String location, FileFormat format, List<@Nullable Object> values) {
  private static final int HEAP = 400;

  /** All of a table's, in the order of the partitions' names. */
  static List<HiveDirectory> of(
      Transaction transaction,
      Partitions partitions,
      StoredTable stored,
      HiveTable table,
      String nullName) {
    if (!stored.isPartitioned()) {
      FileFormat format = HiveFormats.of(stored.definition(), stored.definition().getSd());
      return List.of(new HiveDirectory(table.location(), format, List.of()));
    }
    if (new ConversionStore(transaction, stored.id()).hasPartitionGrants()) {
      throw HiveTable.partitionGrants();
    }
    List<HiveDirectory> all = new ArrayList<>();
    Reservation memory = Reservation.current();
    partitions.scan(
        transaction,
        stored,
        batch -> {
          memory.grow((long) HEAP * batch.size());
          batch.forEach(partition -> all.add(of(stored, table, partition, nullName)));
        });
    return all;
  }

  private static HiveDirectory of(
      StoredTable stored, HiveTable table, StoredPartition partition, String nullName) {
    try {
      if (partition.location() == null || partition.storage() == null) {
        throw new NotConvertible("it has no location");
      }
      if (Boolean.parseBoolean(partition.parameters().get("is_archived"))) {
        throw new NotConvertible("it is archived");
      }
      List<NestedField> keys = table.schema().keys();
      List<@Nullable Object> values = new ArrayList<>();
      for (int i = 0; i < keys.size(); i++) {
        String type = stored.partitionKeys().get(i).getType();
        values.add(PartitionValues.read(keys.get(i), type, partition.values().get(i), nullName));
      }
      return new HiveDirectory(
          partition.location(), HiveFormats.of(stored.definition(), partition.storage()), values);
    } catch (NotConvertible e) {
      throw new NotConvertible("in the partition %s, %s", partition.name(), e.getMessage());
    }
  }
}

package io.skep.core.operations;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.skep.core.catalog.partition.PartitionNames;
import io.skep.core.catalog.partition.StoredPartition;
import io.skep.core.model.ThriftBytes;
import io.skep.core.postgres.Transaction;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.PartitionSpecWithSharedSD;
import org.apache.hadoop.hive.metastore.api.PartitionWithoutSD;
import org.apache.hadoop.hive.metastore.api.Table;
import org.jspecify.annotations.Nullable;

/** The saved Hive form of one converted table. Writers hold the table's exclusive lock. */
public record ConversionStore(Transaction transaction, long tableId) {
  public Optional<Conversion> find() {
    return transaction
        .query(
            "SELECT definition, table_uuid, directory, pending_job FROM skep.conversions WHERE table_id = ?")
        .bind(tableId)
        .first(
            row ->
                new Conversion(
                    ThriftBytes.decode(row.getBytes("definition"), new Table()),
                    row.getString("table_uuid"),
                    row.getString("directory"),
                    row.getNullableString("pending_job")));
  }

  /** Makes the conversion final. False if it has been undone. */
  public boolean confirm(String tableUuid) {
    return transaction
            .query(
                "UPDATE skep.conversions SET pending_job = NULL WHERE table_id = ? AND table_uuid = ?")
            .bind(tableId)
            .bind(tableUuid)
            .update()
        == 1;
  }

  public void saveFiles(byte[] fingerprints) {
    transaction
        .query("UPDATE skep.conversions SET files = ? WHERE table_id = ?")
        .bind(fingerprints)
        .bind(tableId)
        .update();
  }

  /** The fingerprints of the files that the Hive table had. */
  public byte[] files() {
    return transaction
        .query("SELECT files FROM skep.conversions WHERE table_id = ?")
        .bind(tableId)
        .first(row -> row.getBytes("files"))
        .orElse(new byte[0]);
  }

  public boolean hasPartitionGrants() {
    return transaction
        .query("SELECT FROM skep.grants WHERE table_id = ? AND partition_id IS NOT NULL LIMIT 1")
        .bind(tableId)
        .exists();
  }

  void save(Conversion conversion) {
    delete();
    transaction
        .query(
            """
            INSERT INTO skep.conversions (table_id, definition, table_uuid, directory, pending_job)
            VALUES (?, ?, ?, ?, ?)
            """)
        .bind(tableId)
        .bind(ThriftBytes.encode(conversion.hive()))
        .bind(conversion.tableUuid())
        .bind(conversion.directory())
        .bind(conversion.pendingJob())
        .update();
  }

  void savePartitions(List<StoredPartition> partitions) {
    List<byte @Nullable []> batches = new ArrayList<>();
    partitions.stream()
        .collect(groupingBy(StoredPartition::storage, IdentityHashMap::new, toList()))
        .forEach(
            (storage, alike) ->
                batches.add(
                    ThriftBytes.encode(
                        new PartitionSpecWithSharedSD(
                            alike.stream().map(ConversionStore::withoutStorage).toList(),
                            storage))));
    transaction
        .query(
            """
            INSERT INTO skep.converted_partitions (table_id, batch, partitions)
            SELECT ?, number + (SELECT coalesce(max(batch), 0) FROM skep.converted_partitions
                                WHERE table_id = ?), partitions
            FROM unnest(?) WITH ORDINALITY AS n (partitions, number)
            """)
        .bind(tableId)
        .bind(tableId)
        .bindBytesArray(batches)
        .update();
  }

  /** Gives the saved partitions in batches. The sink may run other statements. */
  public void scanPartitions(List<FieldSchema> keys, Consumer<List<StoredPartition>> sink) {
    transaction
        .query("SELECT partitions FROM skep.converted_partitions WHERE table_id = ? ORDER BY batch")
        .bind(tableId)
        .forEachBatch(
            row -> row.getBytes("partitions"),
            rows -> rows.forEach(bytes -> sink.accept(decode(keys, bytes))));
  }

  void delete() {
    transaction.query("DELETE FROM skep.conversions WHERE table_id = ?").bind(tableId).update();
    transaction
        .query("DELETE FROM skep.converted_partitions WHERE table_id = ?")
        .bind(tableId)
        .update();
  }

  /** The whole location takes the place of the relative path. */
  private static PartitionWithoutSD withoutStorage(StoredPartition partition) {
    return new PartitionWithoutSD(
        partition.values(),
        partition.createTime(),
        partition.lastAccessTime(),
        partition.location(),
        partition.parameters());
  }

  private static List<StoredPartition> decode(List<FieldSchema> keys, byte[] bytes) {
    PartitionSpecWithSharedSD batch = ThriftBytes.decode(bytes, new PartitionSpecWithSharedSD());
    return batch.getPartitions().stream()
        .map(
            it ->
                new StoredPartition(
                    0,
                    PartitionNames.of(keys, it.getValues()),
                    it.getValues(),
                    batch.getSd(),
                    it.getRelativePath(),
                    it.getCreateTime(),
                    it.getLastAccessTime(),
                    it.getParameters()))
        .toList();
  }
}

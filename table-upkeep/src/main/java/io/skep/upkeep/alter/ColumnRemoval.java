package io.skep.upkeep.alter;

import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.upkeep.query.Columns;
import io.skep.upkeep.query.TableReader;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.types.Types.NestedField;

/** Checks that a table's files can still be read and written without some field. */
record ColumnRemoval(BaseTable table, NestedField field, Runnable checkWanted) {
  /** Returns the earlier partition specs that must go with it, as engines could not bind them. */
  Set<Integer> check(List<TableReader> branches) {
    Set<Integer> ids = Columns.idsIn(field);
    if (table.sortOrder().fields().stream().anyMatch(it -> ids.contains(it.sourceId()))) {
      throw refusal("the table is sorted by it. Run WRITE UNORDERED or WRITE ORDERED BY first");
    }
    if (branches.stream().anyMatch(it -> !Collections.disjoint(it.equalityFieldIds(), ids))) {
      throw refusal("equality deletes find their rows by it. Run OPTIMIZE TABLE first");
    }
    Set<Integer> specs = new HashSet<>();
    for (PartitionSpec spec : table.specs().values()) {
      for (PartitionField partition : spec.fields()) {
        if (ids.contains(partition.sourceId())) {
          requireFormer(spec, partition);
          specs.add(spec.specId());
        }
      }
    }
    if (!specs.isEmpty()) {
      requireUnused(specs);
    }
    return specs;
  }

  MetastoreException refusal(String reason) {
    return Failure.INVALID_OPERATION.because(
        "Cannot drop %s from %s: %s",
        table.schema().findColumnName(field.fieldId()), table.name(), reason);
  }

  private void requireFormer(PartitionSpec spec, PartitionField partition) {
    if (spec.specId() == table.spec().specId()) {
      throw refusal(
          partition.transform().isVoid()
              ? "it was a partition field, which format version 1 keeps in the partition spec"
              : "the table is partitioned by it. Run DROP PARTITION FIELD first");
    }
  }

  private void requireUnused(Set<Integer> specs) {
    for (Snapshot snapshot : table.snapshots()) {
      checkWanted.run();
      // A snapshot keeps its list of manifests once it has read it, so read from a copy.
      Snapshot copy = SnapshotParser.fromJson(SnapshotParser.toJson(snapshot));
      Reservation memory = Reservation.current().part();
      try (memory) {
        List<ManifestFile> manifests =
            copy.allManifests(table.io()).stream()
                .filter(manifest -> specs.contains(manifest.partitionSpecId()))
                .toList();
        if (!manifests.isEmpty()) {
          throw refusal(
              "snapshot %d lists files that are partitioned by it, and engines could not read that without it. %s, expire the snapshots before that commit"
                  .formatted(
                      snapshot.snapshotId(),
                      manifests.stream().anyMatch(it -> it.hasAddedFiles() || it.hasExistingFiles())
                          ? "Run OPTIMIZE TABLE. After the next load or other write"
                          : "After the next load or other write"));
        }
      }
    }
  }
}

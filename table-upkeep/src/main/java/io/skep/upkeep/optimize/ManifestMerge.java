package io.skep.upkeep.optimize;

import static java.util.stream.Collectors.groupingBy;

import io.skep.copy.write.WriteSettings;
import io.skep.core.memory.Reservation;
import io.skep.iceberg.CommitHook;
import io.skep.upkeep.job.JobContext;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.BinPacking;

/** Merges a table's small manifests of data files. */
public final class ManifestMerge {
  /** A commit that has lost a race holds the table's lock, so each does a bounded amount. */
  private static final long MOST_BYTES = 16 << 20;

  /** Fewer than these are not worth a snapshot of their own, unless the statement names them. */
  static final int MANY = 20;

  private ManifestMerge() {}

  /** The small manifests that have another of their partition spec to be merged with. */
  public static List<ManifestFile> candidates(TableMetadata table, FileIO io) {
    if (table.currentSnapshot() == null) {
      return List.of();
    }
    long target =
        WriteSettings.number(
            table,
            TableProperties.MANIFEST_TARGET_SIZE_BYTES,
            TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT);
    return table.currentSnapshot().dataManifests(io).stream()
        .filter(manifest -> manifest.length() < Math.min(target, MOST_BYTES) / 2)
        .collect(groupingBy(ManifestFile::partitionSpecId))
        .values()
        .stream()
        .filter(ofOneSpec -> ofOneSpec.size() > 1)
        .flatMap(List::stream)
        .toList();
  }

  /** Does nothing if there are fewer than {@code least}. Returns how many it has merged. */
  static long run(JobContext context, int least) {
    List<ManifestFile> all = candidates(context.current().table(), context.target().io());
    if (all.size() < least) {
      return 0;
    }
    long merged = 0;
    for (List<ManifestFile> batch :
        new BinPacking.ListPacker<ManifestFile>(MOST_BYTES, 1, false)
            .pack(all, ManifestFile::length)) {
      Set<ManifestFile> wanted = new HashSet<>(batch);
      long[] found = {0};
      Reservation memory = Reservation.current().part();
      try (memory) {
        context.commit(
            table -> found[0] = merge(context, table, wanted), List.of(), CommitHook.NONE);
      }
      merged += found[0];
    }
    return merged;
  }

  /** Another writer may have merged some of them already. */
  private static long merge(JobContext context, Table table, Set<ManifestFile> wanted) {
    Snapshot snapshot = table.currentSnapshot();
    long present =
        snapshot == null
            ? 0
            : snapshot.dataManifests(table.io()).stream().filter(wanted::contains).count();
    if (present < 2) {
      return 0;
    }
    context.commitSnapshot(
        table.rewriteManifests().clusterBy(file -> "").rewriteIf(wanted::contains));
    return present;
  }
}

package io.skep.upkeep.vacuum;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.TableMetadata;

/** The files that a table's metadata named for snapshots that have expired. */
record ExpiredFiles(List<String> manifestLists, List<String> statistics) {
  static ExpiredFiles between(TableMetadata before, TableMetadata after) {
    Predicate<Long> expired = id -> after.snapshot(id) == null;
    return new ExpiredFiles(
        before.snapshots().stream()
            .filter(snapshot -> expired.test(snapshot.snapshotId()))
            .map(Snapshot::manifestListLocation)
            .filter(Objects::nonNull)
            .toList(),
        Stream.concat(
                before.statisticsFiles().stream()
                    .filter(file -> expired.test(file.snapshotId()))
                    .map(StatisticsFile::path),
                before.partitionStatisticsFiles().stream()
                    .filter(file -> expired.test(file.snapshotId()))
                    .map(PartitionStatisticsFile::path))
            .toList());
  }

  static ExpiredFiles join(Stream<ExpiredFiles> parts) {
    ExpiredFiles all = new ExpiredFiles(new ArrayList<>(), new ArrayList<>());
    parts.forEach(
        part -> {
          all.manifestLists.addAll(part.manifestLists);
          all.statistics.addAll(part.statistics);
        });
    return all;
  }

  boolean isEmpty() {
    return manifestLists.isEmpty() && statistics.isEmpty();
  }
}

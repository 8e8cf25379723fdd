package io.skep.upkeep.query;

import io.skep.copy.batch.Batch;
import io.skep.copy.scan.TableRows;
import io.skep.core.memory.Reservation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * Reads one snapshot of an Iceberg table on the calling thread, and no more of it than the answer
 * needs.
 *
 * @param snapshot null for a table that has none
 * @param checkWanted is run often, and may end the reading by throwing
 */
public record TableReader(BaseTable table, @Nullable Snapshot snapshot, Runnable checkWanted) {
  /** What a column holds. */
  public enum Nulls {
    NONE,
    /** No row has a NULL, but the files may hold deleted rows that had. */
    NONE_LIVE,
    SOME
  }

  private static final int MOST_SORTED_FILES = 1_000;
  private static final int HEAP_PER_DELETE_FILE = 1_000;

  /** Of the current snapshot. */
  public TableReader(BaseTable table, Runnable checkWanted) {
    this(table, table.currentSnapshot(), checkWanted);
  }

  /** Engines read every branch with the current schema. */
  public static List<TableReader> ofBranches(BaseTable table, Runnable checkWanted) {
    return table.refs().values().stream()
        .filter(SnapshotRef::isBranch)
        .map(branch -> new TableReader(table, table.snapshot(branch.snapshotId()), checkWanted))
        .toList();
  }

  public boolean hasDataFiles() {
    return !forEachFile(UnaryOperator.identity(), task -> false);
  }

  public boolean hasRows() {
    try (TableRows rows = rows(new Schema())) {
      return !forEachFile(
          UnaryOperator.identity(),
          task ->
              !(task.deletes().isEmpty() && task.file().recordCount() > 0)
                  && read(rows, task, batch -> false));
    }
  }

  /** Opens only the data files that position deletes or equality deletes apply to. */
  public long count() {
    LongAdder count = new LongAdder();
    try (TableRows rows = rows(new Schema())) {
      forEachFile(
          UnaryOperator.identity(),
          task -> {
            // Old imports of Avro files did not count their rows.
            if (task.file().recordCount() >= 0
                && task.deletes().stream().allMatch(ContentFileUtil::isDV)) {
              count.add(task.file().recordCount());
              task.deletes().forEach(vector -> count.add(-vector.recordCount()));
              return true;
            }
            return read(
                rows,
                task,
                batch -> {
                  count.add(batch.size());
                  return true;
                });
          });
    }
    return count.sum();
  }

  /**
   * Gives batches of rows until the sink returns false. The files of one commit come in the order
   * of their partitions, whichever order their writer finished them in.
   */
  public void read(Schema projection, Predicate<Batch> sink) {
    List<FileScanTask> ofOneCommit = new ArrayList<>();
    try (TableRows rows = rows(projection)) {
      Predicate<FileScanTask> visitor =
          task ->
              (continues(ofOneCommit, task) || drain(ofOneCommit, rows, sink))
                  && ofOneCommit.add(task);
      if (forEachFile(UnaryOperator.identity(), visitor)) {
        drain(ofOneCommit, rows, sink);
      }
    }
  }

  /** Opens only the data files whose manifest does not show that the column is full. */
  public Nulls findNulls(NestedField column) {
    int id = column.fieldId();
    AtomicBoolean deletes = new AtomicBoolean();
    try (TableRows rows = rows(new Schema(column.asOptional()))) {
      boolean none =
          forEachFile(
              scan ->
                  scan.schema().findField(id) == null
                      ? scan
                      : scan.includeColumnStats(List.of(scan.schema().findColumnName(id))),
              task -> {
                Map<Integer, Long> nulls = task.file().nullValueCounts();
                if (nulls != null && Objects.equals(nulls.get(id), 0L)) {
                  return true;
                }
                deletes.compareAndSet(false, !task.deletes().isEmpty());
                return read(rows, task, batch -> !batch.column(0).hasNulls());
              });
      return !none ? Nulls.SOME : deletes.get() ? Nulls.NONE_LIVE : Nulls.NONE;
    }
  }

  /** The fields by which equality deletes still remove rows. */
  public Set<Integer> equalityFieldIds() {
    Set<Integer> ids = new HashSet<>();
    if (snapshot != null && !snapshot.deleteManifests(table.io()).isEmpty()) {
      forEachFile(
          UnaryOperator.identity(),
          task -> {
            task.deletes().stream()
                .filter(file -> file.content() == FileContent.EQUALITY_DELETES)
                .forEach(file -> ids.addAll(file.equalityFieldIds()));
            return true;
          });
    }
    return ids;
  }

  private static boolean continues(List<FileScanTask> files, FileScanTask next) {
    return files.isEmpty()
        || (files.size() < MOST_SORTED_FILES
            && next.spec().isPartitioned()
            && Objects.equals(
                files.get(0).file().dataSequenceNumber(), next.file().dataSequenceNumber()));
  }

  /** Reads the files and empties the list. False if the sink wants no more. */
  private boolean drain(List<FileScanTask> files, TableRows rows, Predicate<Batch> sink) {
    files.sort(Comparator.comparing(task -> task.spec().partitionToPath(task.partition())));
    boolean more = files.stream().allMatch(task -> read(rows, task, sink));
    files.clear();
    return more;
  }

  private TableRows rows(Schema projection) {
    return new TableRows(table.operations().current(), table.io(), projection);
  }

  private boolean read(TableRows rows, FileScanTask task, Predicate<Batch> sink) {
    checkWanted.run();
    return rows.read(
        task,
        batch -> {
          checkWanted.run();
          return sink.test(batch);
        });
  }

  /** False if the visitor stopped it. */
  private boolean forEachFile(UnaryOperator<TableScan> refine, Predicate<FileScanTask> visitor) {
    if (snapshot == null) {
      return true;
    }
    // Iceberg plans a scan with all the delete files in memory.
    Reservation.charge(HEAP_PER_DELETE_FILE * liveFiles(snapshot.deleteManifests(table.io())));
    TableScan scan =
        TableRows.scan(table.operations().current(), table.io()).useSnapshot(snapshot.snapshotId());
    try (CloseableIterable<FileScanTask> tasks = refine.apply(scan).planFiles()) {
      for (FileScanTask task : tasks) {
        checkWanted.run();
        if (!visitor.test(task)) {
          return false;
        }
      }
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the manifests of " + table.name(), e);
    }
  }

  /** How many files the manifests hold, as far as their list tells. */
  public static long liveFiles(List<ManifestFile> manifests) {
    return manifests.stream()
        .flatMap(manifest -> Stream.of(manifest.addedFilesCount(), manifest.existingFilesCount()))
        .filter(Objects::nonNull)
        .mapToLong(Integer::longValue)
        .sum();
  }
}

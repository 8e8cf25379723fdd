package io.skep.upkeep.optimize;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.skep.copy.history.LiveFiles;
import io.skep.copy.history.LoadSnapshot;
import io.skep.copy.write.WriteSettings;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.actions.SizeBasedFileRewritePlanner;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * Which files are worth rewriting.
 *
 * @param automatic if so, it leaves alone what costs much to rewrite and gains little
 * @param eligible false for the files that must stay as they are
 */
public record FileRules(
    TableMetadata table,
    long targetBytes,
    long minBytes,
    long maxBytes,
    int minInputFiles,
    boolean everyFile,
    boolean automatic,
    Predicate<DataFile> eligible) {
  /** Automatic upkeep applies a file's deletes once they may cover this share of its rows. */
  private static final double DELETED_SHARE = 0.1;

  private static final int MANY_DELETE_FILES = 10;

  static FileRules of(TableMetadata table, OptimizeOptions options) {
    Predicate<DataFile> eligible =
        options.partitions() == null
            ? file -> true
            : PartitionFilter.of(options.partitions(), table);
    return of(table, options, false, eligible);
  }

  /** For automatic upkeep, which leaves the files of loads since that time for UNDO LOAD. */
  public static FileRules automatic(TableMetadata table, FileIO io, long loadsSince) {
    Set<Long> loads =
        LoadSnapshot.loadsSince(table, loadsSince).map(Snapshot::snapshotId).collect(toSet());
    Set<String> young = new HashSet<>();
    if (!loads.isEmpty() && table.currentSnapshot() != null) {
      LiveFiles.forEach(
          table.currentSnapshot(),
          io,
          file -> {
            if (loads.contains(file.addedBy()) && young.add(file.location())) {
              Reservation.charge(FileSurvey.HEAP_PER_PATH + file.location().length());
            }
          });
    }
    return of(table, OptimizeOptions.DEFAULTS, true, file -> !young.contains(file.location()));
  }

  /** For a survey that only counts. */
  public static FileRules none(TableMetadata table) {
    return of(table, OptimizeOptions.DEFAULTS, true, file -> false);
  }

  /** The same rules for a later version of the table. */
  FileRules on(TableMetadata later) {
    return new FileRules(
        later, targetBytes, minBytes, maxBytes, minInputFiles, everyFile, automatic, eligible);
  }

  FileRules except(Set<String> locations) {
    return new FileRules(
        table,
        targetBytes,
        minBytes,
        maxBytes,
        minInputFiles,
        everyFile,
        automatic,
        eligible.and(file -> !locations.contains(file.location())));
  }

  boolean isSmall(DataFile file) {
    return file.fileSizeInBytes() < minBytes;
  }

  /** Whether the file is worth rewriting even if there is none to merge it with. */
  boolean needsRewrite(FileScanTask task) {
    if (automatic) {
      return task.deletes().size() >= MANY_DELETE_FILES
          || task.deletes().stream()
                  .filter(ContentFileUtil::isFileScoped)
                  .mapToLong(DeleteFile::recordCount)
                  .sum()
              > DELETED_SHARE * task.file().recordCount();
    }
    DataFile file = task.file();
    return everyFile
        || !task.deletes().isEmpty()
        || file.fileSizeInBytes() > maxBytes
        || file.specId() != table.defaultSpecId()
        || (table.sortOrder().isSorted()
            && !Objects.equals(file.sortOrderId(), table.defaultSortOrderId()));
  }

  private static FileRules of(
      TableMetadata table,
      OptimizeOptions options,
      boolean automatic,
      Predicate<DataFile> eligible) {
    long target =
        requireNonNullElse(
            options.targetBytes(),
            WriteSettings.number(
                table,
                TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
                TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT));
    long min =
        requireNonNullElse(
            options.minBytes(),
            (long) (target * SizeBasedFileRewritePlanner.MIN_FILE_SIZE_DEFAULT_RATIO));
    long max =
        requireNonNullElse(
            options.maxBytes(),
            (long) (target * SizeBasedFileRewritePlanner.MAX_FILE_SIZE_DEFAULT_RATIO));
    if (target <= 0 || min > target || max < target) {
      throw Failure.INVALID_INPUT.because(
          "The target size of files, %d bytes, must be positive and lie between the minimum, %d, and the maximum, %d",
          target, min, max);
    }
    int minInputFiles =
        requireNonNullElse(
            options.minInputFiles(),
            automatic ? SizeBasedFileRewritePlanner.MIN_INPUT_FILES_DEFAULT : 2);
    return new FileRules(
        table, target, min, max, minInputFiles, options.everyFile(), automatic, eligible);
  }
}

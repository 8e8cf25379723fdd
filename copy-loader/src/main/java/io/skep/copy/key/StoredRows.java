package io.skep.copy.key;

import static java.util.stream.Collectors.toSet;

import io.skep.copy.scan.TableRows;
import io.skep.core.memory.Reservation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.BaseFileScanTask;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.ResidualEvaluator;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table, as far as a check of its rows goes.
 *
 * @param metadata a copy that no cache shares, since it keeps the manifests that are read
 */
public record StoredRows(TableMetadata metadata, FileIO io) {
  private static final int HEAP_PER_FILE = 1_000;
  private static final int HEAP_PER_DELETE_FILE = 100;

  /** A data file with the deletes that apply to it. Its live rows are the same in any version. */
  public record LiveFile(String location, Set<String> deletes) {
    public static LiveFile of(FileScanTask task) {
      return new LiveFile(
          task.file().location(),
          task.deletes().stream()
              .map(
                  file ->
                      file.contentOffset() == null
                          ? file.location()
                          : file.location() + "@" + file.contentOffset())
              .collect(toSet()));
    }

    public static Set<LiveFile> of(List<FileScanTask> tasks) {
      return tasks.stream().map(LiveFile::of).collect(toSet());
    }
  }

  /** The tasks that are not among these. */
  public static List<FileScanTask> without(List<FileScanTask> tasks, Set<LiveFile> files) {
    return tasks.stream().filter(task -> !files.contains(LiveFile.of(task))).toList();
  }

  public boolean isSameAs(StoredRows other) {
    return Objects.equals(metadata.currentSnapshot(), other.metadata.currentSnapshot());
  }

  /** Whether it is the same table, with the same columns. */
  public boolean isShapedAs(StoredRows earlier) {
    return (earlier.metadata.uuid() == null || earlier.metadata.uuid().equals(metadata.uuid()))
        && earlier.metadata.schema().sameSchema(metadata.schema())
        && Objects.equals(earlier.nameMapping(), nameMapping());
  }

  private @Nullable String nameMapping() {
    return metadata.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
  }

  public List<FileScanTask> files() {
    return files(Expressions.alwaysTrue());
  }

  /** The files that may have matching rows. They are charged to the thread's reservation. */
  public List<FileScanTask> files(Expression filter) {
    Reservation kept = Reservation.current();
    List<FileScanTask> tasks = new ArrayList<>();
    Reservation manifests = kept.part();
    try (manifests;
        CloseableIterable<FileScanTask> planned =
            TableRows.scan(metadata, io).filter(filter).ignoreResiduals().planFiles()) {
      for (FileScanTask task : planned) {
        kept.grow(HEAP_PER_FILE + (long) HEAP_PER_DELETE_FILE * task.deletes().size());
        tasks.add(task);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the manifests of " + metadata.location(), e);
    }
    return tasks;
  }

  /** Lets a file that is not committed yet be read as one of the table's. */
  FileScanTask taskOf(DataFile file) {
    return new BaseFileScanTask(
        file,
        new DeleteFile[0],
        SchemaParser.toJson(metadata.schema()),
        PartitionSpecParser.toJson(metadata.spec(file.specId())),
        ResidualEvaluator.unpartitioned(Expressions.alwaysTrue()));
  }
}

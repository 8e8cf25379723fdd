package io.skep.upkeep.optimize;

import static java.util.stream.Collectors.toSet;

import io.skep.copy.scan.TableRows;
import io.skep.core.memory.Reservation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.DeleteFileSet;

/** One pass over a snapshot's manifests: how many files it has, and which might be rewritten. */
public final class FileSurvey {
  static final int HEAP_PER_PATH = 100;

  /** A file's entry without its metrics, and its task. */
  private static final int HEAP_PER_FILE = 700;

  private final FileRules rules;
  private final List<FileScanTask> candidates = new ArrayList<>();
  private final DeleteFileSet deleteFiles = DeleteFileSet.create();

  /** The delete files that apply to a data file that is no candidate. */
  private final DeleteFileSet needed = DeleteFileSet.create();

  private long dataFiles;
  private long dataBytes;
  private long smallFiles;

  private FileSurvey(FileRules rules) {
    this.rules = rules;
  }

  /** What it keeps is charged to the thread's reservation. */
  public static FileSurvey of(FileRules rules, FileIO io, Runnable checkCancelled) {
    FileSurvey survey = new FileSurvey(rules);
    Snapshot snapshot = rules.table().currentSnapshot();
    if (snapshot == null) {
      return survey;
    }
    try {
      for (ManifestFile manifest : snapshot.deleteManifests(io)) {
        survey.addDeletes(manifest, io);
      }
      try (CloseableIterable<FileScanTask> tasks = TableRows.scan(rules.table(), io).planFiles()) {
        for (FileScanTask task : tasks) {
          checkCancelled.run();
          survey.add(task);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the manifests of " + rules.table().location(), e);
    }
    return survey;
  }

  public long dataFiles() {
    return dataFiles;
  }

  public long dataBytes() {
    return dataBytes;
  }

  public long smallFiles() {
    return smallFiles;
  }

  public long deleteFiles() {
    return deleteFiles.size();
  }

  public long deleteRecords() {
    return deleteFiles.stream().mapToLong(DeleteFile::recordCount).sum();
  }

  /** Whether an OPTIMIZE under these rules would change the table's files. */
  public boolean showsWork() {
    return !FileGroups.of(this, 1).isEmpty() || !unneededAfter(List.of()).isEmpty();
  }

  FileRules rules() {
    return rules;
  }

  TableMetadata table() {
    return rules.table();
  }

  List<FileScanTask> candidates() {
    return candidates;
  }

  /** The delete files that apply to nothing once these candidates are gone. */
  List<DeleteFile> unneededAfter(Collection<FileScanTask> rewritten) {
    Set<String> gone = rewritten.stream().map(task -> task.file().location()).collect(toSet());
    DeleteFileSet applied = DeleteFileSet.of(needed);
    candidates.stream()
        .filter(task -> !gone.contains(task.file().location()))
        .forEach(task -> applied.addAll(task.deletes()));
    return deleteFiles.stream().filter(file -> !applied.contains(file)).toList();
  }

  private void addDeletes(ManifestFile manifest, FileIO io) throws IOException {
    try (ManifestReader<DeleteFile> files =
        ManifestFiles.readDeleteManifest(manifest, io, table().specsById())) {
      for (DeleteFile file : files) {
        // The scan's own index holds each of them too, with its bounds.
        Reservation.current().grow(3L * (HEAP_PER_FILE + file.location().length()));
        deleteFiles.add(file.copyWithoutStats());
      }
    }
  }

  private void add(FileScanTask task) {
    DataFile file = task.file();
    dataFiles++;
    dataBytes += file.fileSizeInBytes();
    smallFiles += rules.isSmall(file) ? 1 : 0;
    if ((rules.isSmall(file) || rules.needsRewrite(task)) && rules.eligible().test(file)) {
      Reservation.current()
          .grow(HEAP_PER_FILE + file.location().length() + 2L * Long.BYTES * task.deletes().size());
      candidates.add(task);
    } else {
      needed.addAll(task.deletes());
    }
  }
}

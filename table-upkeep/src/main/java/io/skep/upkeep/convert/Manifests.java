package io.skep.upkeep.convert;

import io.skep.copy.commit.SnapshotCommit;
import io.skep.core.jobs.Batches;
import io.skep.core.model.Failure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.io.FileIO;

/**
 * The manifests of a Hive table's files. When the files change, only the manifests that they touch
 * are written again, so starting over is quick.
 */
final class Manifests {
  static final int FORMAT_VERSION = 2;
  private static final int FILES_PER_MANIFEST = 2_000;

  /** {@code bytes} leaves out the files without rows, as the manifest does. */
  private record Part(List<HiveFile> files, ManifestFile manifest, long bytes) {}

  private final FileSurvey survey;
  private final Workers workers;
  private final FileIO io;
  private final String directory;
  private final List<Part> parts = new ArrayList<>();

  Manifests(FileSurvey survey, Workers workers, FileIO io, String directory) {
    this.survey = survey;
    this.workers = workers;
    this.io = io;
    this.directory = directory;
  }

  /** Makes the manifests list exactly these files. */
  void update(List<HiveFile> files) {
    Set<HiveFile> unlisted = new LinkedHashSet<>(files);
    for (Iterator<Part> each = parts.iterator(); each.hasNext(); ) {
      Part part = each.next();
      if (unlisted.containsAll(part.files())) {
        part.files().forEach(unlisted::remove);
      } else {
        each.remove();
        io.deleteFile(part.manifest().path());
      }
    }
    Batches.slices(List.copyOf(unlisted), FILES_PER_MANIFEST).forEach(it -> parts.add(write(it)));
  }

  /**
   * The table's first snapshot. Iceberg does not add up the sizes in a manifest that it is given.
   */
  void appendTo(org.apache.iceberg.Table table) {
    AppendFiles append = table.newFastAppend().scanManifestsWith(SnapshotCommit.callingThread());
    parts.stream()
        .map(Part::manifest)
        .filter(ManifestFile::hasAddedFiles)
        .forEach(append::appendManifest);
    long bytes = parts.stream().mapToLong(Part::bytes).sum();
    append.set(SnapshotSummary.ADDED_FILE_SIZE_PROP, Long.toString(bytes)).commit();
  }

  private Part write(List<HiveFile> files) {
    String location = directory + UUID.randomUUID() + "-m0.avro";
    ManifestWriter<DataFile> writer =
        ManifestFiles.write(FORMAT_VERSION, survey.spec(), io.newOutputFile(location), null);
    LongAdder bytes = new LongAdder();
    try (writer) {
      workers.forEach(
          files,
          file ->
              survey
                  .describe(file)
                  .ifPresent(
                      described -> {
                        bytes.add(file.length());
                        synchronized (writer) {
                          writer.add(described);
                        }
                      }));
    } catch (IOException | UncheckedIOException e) {
      throw Failure.UNAVAILABLE.because("Cannot write %s: %s", location, e.getMessage());
    }
    ManifestFile manifest = writer.toManifestFile();
    if (!manifest.hasAddedFiles()) {
      io.deleteFile(location);
    }
    return new Part(files, manifest, bytes.sum());
  }
}

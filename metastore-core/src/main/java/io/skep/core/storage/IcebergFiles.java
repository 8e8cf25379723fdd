package io.skep.core.storage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.skep.common.Json;
import io.skep.core.jobs.Batches;
import io.skep.core.memory.MemoryBudget;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/**
 * Reads which files an Iceberg table's metadata reaches. A file that is missing or damaged fails as
 * REFUSED, and storage that is out of reach as UNAVAILABLE.
 */
public record IcebergFiles(IcebergTable table, StreamedFiles files) {
  /** How many of a manifest's files are held at once. */
  static final int BATCH = 2_000;

  /** Longer than HDFS, S3 or Linux allows. */
  private static final int LONGEST_PATH = 10_000;

  /** What a path takes, apart from its text, in a set or on its way through a purge. */
  private static final int HEAP_PER_PATH = 100;

  /** Why Skep must not delete this table's files, if its metadata file gives a reason. */
  public Optional<String> whyNotDeletable() {
    Reservation memory = scope();
    try (memory) {
      return whyNotDeletable(metadata());
    } catch (MetastoreException e) {
      failOnOutage(e);
      return Optional.of("its metadata cannot be read (%s)".formatted(e.getMessage()));
    }
  }

  /** Why an engine could not read the table's current rows, if it could not. */
  public Optional<String> whyNotReadable() {
    Reservation memory = scope();
    try (memory) {
      TableMetadata metadata = metadata();
      if (metadata.currentSnapshot() != null && !isEncrypted(metadata)) {
        for (ManifestFile manifest : manifests(metadata.currentSnapshot(), false)) {
          forEachListed(metadata, manifest, false, this::requirePresent);
        }
      }
      return Optional.empty();
    } catch (MetastoreException e) {
      failOnOutage(e);
      return Optional.of(e.getMessage());
    }
  }

  /** Reads gc.enabled from the metadata, as Iceberg's CatalogUtil.dropTableData does. */
  public static Optional<String> whyNotDeletable(TableMetadata metadata) {
    if (!metadata.propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
      return Optional.of("gc.enabled is false");
    }
    return Optional.of("it is encrypted, so its manifests cannot be read")
        .filter(reason -> isEncrypted(metadata));
  }

  boolean exists() {
    return files.length(table.find(table.pointer())).isPresent();
  }

  /** It is charged to the thread's reservation. */
  TableMetadata metadata() {
    return IcebergMetadata.readWithoutSummaries(files, table.find(table.pointer()));
  }

  /**
   * Gives every file that the table's metadata refers to, in batches. A file comes before the one
   * that lists it, so a deletion in this order can be interrupted and run again.
   *
   * @param lenient whether to pass over a manifest that is missing or damaged
   */
  void forEachReached(TableMetadata metadata, boolean lenient, Consumer<List<String>> sink) {
    forEachOfSnapshots(metadata, lenient, sink);
    try (Reservation remembered = scope()) {
      Batches.slices(earlierMetadataFiles(metadata, remembered), BATCH)
          .forEach(batch -> give(batch, sink));
    }
    sink.accept(List.of(table.pointer()));
  }

  /** As above, without the metadata files. */
  void forEachOfSnapshots(TableMetadata metadata, boolean lenient, Consumer<List<String>> sink) {
    Set<String> manifests = new LinkedHashSet<>();
    List<String> rest = new ArrayList<>();
    Reservation remembered = scope();
    try (remembered) {
      for (Snapshot snapshot : metadata.snapshots()) {
        forEachManifest(
            snapshot,
            lenient,
            manifest -> {
              if (remember(manifests, manifest.path(), remembered)) {
                forEachListed(metadata, manifest, lenient, sink);
              }
            });
        Optional.ofNullable(snapshot.manifestListLocation()).ifPresent(rest::add);
      }
      metadata.statisticsFiles().forEach(file -> rest.add(file.path()));
      metadata.partitionStatisticsFiles().forEach(file -> rest.add(file.path()));
      for (List<String> all : List.of(List.copyOf(manifests), rest)) {
        Batches.slices(all, BATCH).forEach(batch -> give(batch, sink));
      }
    }
  }

  /** The manifest list is held only meanwhile. */
  void forEachManifest(Snapshot snapshot, boolean lenient, Consumer<ManifestFile> sink) {
    Reservation memory = scope();
    try (memory) {
      manifests(snapshot, lenient).forEach(sink);
    }
  }

  /** As above, for a snapshot of which only the manifest list is known. It may be gone. */
  void forEachManifest(String manifestList, Consumer<ManifestFile> sink) {
    ObjectNode snapshot =
        Json.MAPPER
            .createObjectNode()
            .put("snapshot-id", 1)
            .put("timestamp-ms", 0)
            .put("manifest-list", manifestList);
    forEachManifest(SnapshotParser.fromJson(snapshot.toString()), true, sink);
  }

  /** Gives the data files or delete files that the manifest lists as present, in batches. */
  void forEachListed(
      TableMetadata metadata, ManifestFile manifest, boolean lenient, Consumer<List<String>> sink) {
    try (CloseableGroup open = new CloseableGroup()) {
      Iterator<String> paths =
          read(manifest.path(), lenient, () -> paths(metadata, manifest, open))
              .orElse(Collections.emptyIterator());
      List<String> batch;
      do {
        batch = read(manifest.path(), lenient, () -> nextBatch(paths)).orElse(List.of());
        give(batch, sink);
      } while (batch.size() == BATCH);
    } catch (IOException e) {
      throw broken(manifest.path(), e);
    }
  }

  /** Adds the path to the set, and to the reservation if it is new. */
  static boolean remember(Set<String> paths, String path, Reservation memory) {
    boolean isNew = paths.add(path);
    if (isNew) {
      memory.grow(HEAP_PER_PATH + path.length());
    }
    return isNew;
  }

  static Reservation scope() {
    return Reservation.nested(0, "The list of an Iceberg table's files");
  }

  /** Lets a caller give up on a table whose files cannot be read, but not because of an outage. */
  static void failOnOutage(MetastoreException failure) {
    if (failure.failure() == Failure.UNAVAILABLE) {
      throw failure;
    }
  }

  /** A file that finds no room in memory is not damaged, and may name files that must stay. */
  private static <T> Optional<T> unlessDamaged(Supplier<T> read) {
    try {
      return Optional.of(read.get());
    } catch (MetastoreException e) {
      if (e.failure() == Failure.UNAVAILABLE || MemoryBudget.refused(e)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private List<ManifestFile> manifests(Snapshot snapshot, boolean lenient) {
    // A snapshot caches its manifests, and those of a long history would fill the heap.
    return read(
            snapshot.manifestListLocation(),
            lenient,
            () ->
                SnapshotParser.fromJson(SnapshotParser.toJson(snapshot)).allManifests(new Reader()))
        .orElse(List.of());
  }

  private Iterator<String> paths(
      TableMetadata metadata, ManifestFile manifest, CloseableGroup open) {
    ManifestReader<? extends ContentFile<?>> reader =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, new Reader(), metadata.specsById())
            : ManifestFiles.readDeleteManifest(manifest, new Reader(), metadata.specsById());
    open.addCloseable(reader);
    return CloseableIterator.transform(
        reader.select(List.of("file_path")).iterator(), ContentFile::location);
  }

  /** A path that no file system allows is a sign of damage, and could be of any length. */
  private static List<String> nextBatch(Iterator<String> paths) {
    List<String> batch = new ArrayList<>();
    while (batch.size() < BATCH && paths.hasNext()) {
      batch.add(requireShort(paths.next()));
    }
    return batch;
  }

  private static String requireShort(String path) {
    if (path.length() > LONGEST_PATH) {
      throw new IllegalArgumentException("A path of " + path.length() + " characters");
    }
    return path;
  }

  /** The sink parses each path, and looks up who else uses it. */
  private static void give(List<String> batch, Consumer<List<String>> sink) {
    try (Reservation memory = scope()) {
      memory.grow(batch.stream().mapToLong(path -> 4L * (HEAP_PER_PATH + path.length())).sum());
      sink.accept(batch);
    }
  }

  private void requirePresent(List<String> paths) {
    Optional<String> missing = files.anyMissing(paths.stream().map(table::find).toList());
    if (missing.isPresent()) {
      throw Failure.REFUSED.because("%s is gone", missing.get());
    }
  }

  /** Each metadata file lists only the last hundred, so this follows the oldest further back. */
  private List<String> earlierMetadataFiles(TableMetadata metadata, Reservation remembered) {
    Set<String> all = new HashSet<>();
    List<String> log = log(metadata);
    while (!all.containsAll(log)) {
      log.forEach(file -> remember(all, file, remembered));
      String oldest = table.find(log.get(0));
      Reservation memory = scope();
      try (memory) {
        log =
            unlessDamaged(() -> log(IcebergMetadata.readWithoutSummaries(files, oldest)))
                .orElse(List.of());
      }
    }
    return List.copyOf(all);
  }

  static List<String> log(TableMetadata metadata) {
    return metadata.previousFiles().stream().map(TableMetadata.MetadataLogEntry::file).toList();
  }

  private static boolean isEncrypted(TableMetadata metadata) {
    return metadata.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY);
  }

  /** The file is null for a snapshot of format 1 that lists its manifests itself. */
  private static <T> Optional<T> read(@Nullable String file, boolean lenient, Supplier<T> iceberg) {
    Supplier<T> read =
        () -> {
          try {
            return iceberg.get();
          } catch (RuntimeException e) {
            throw broken(file, e);
          }
        };
    return lenient ? unlessDamaged(read) : Optional.of(read.get());
  }

  private static MetastoreException broken(@Nullable String file, Exception cause) {
    MetastoreException known = ExceptionUtils.throwableOfType(cause, MetastoreException.class);
    return known != null ? known : WarehouseFileIo.damaged(file);
  }

  /** Opens each file where it is now. */
  @SuppressWarnings("serial") // FileIO is Serializable for engines' sake. This one stays here.
  private final class Reader implements FileIO {
    @Override
    public InputFile newInputFile(String location) {
      if (FileFormat.fromFileName(location) == FileFormat.PARQUET) {
        throw WarehouseFileIo.damaged(location);
      }
      return new WarehouseFileIo(files, created -> {}).newInputFile(table.find(location));
    }

    @Override
    public OutputFile newOutputFile(String location) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void deleteFile(String location) {
      throw new UnsupportedOperationException();
    }
  }
}

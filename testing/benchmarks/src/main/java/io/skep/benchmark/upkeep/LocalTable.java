package io.skep.benchmark.upkeep;

import java.nio.file.Path;
import java.util.UUID;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;

/**
 * Builds an Iceberg table's history on the local disk, with one metadata file at the end. Each
 * commit sees only the snapshot before it, so the ten thousandth is as quick as the first.
 */
final class LocalTable implements TableOperations {
  static final FileIO FILES = new LocalFiles();

  private final TableMetadata.Builder history;
  private TableMetadata current;

  LocalTable(String pointer) {
    current = TableMetadataParser.read(FILES, pointer);
    history = TableMetadata.buildFrom(current);
  }

  static Path path(String location) {
    return Path.of(location.replaceFirst("^file:", ""));
  }

  Table table() {
    return new BaseTable(this, "input", report -> {});
  }

  /** Writes the metadata file, and returns its location. */
  String finish() {
    String pointer = metadataFileLocation("00001-" + UUID.randomUUID() + ".metadata.json");
    TableMetadataParser.write(history.build(), FILES.newOutputFile(pointer));
    return pointer;
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    Snapshot added = next.currentSnapshot();
    // The copy has not cached its manifests.
    history.setBranchSnapshot(
        SnapshotParser.fromJson(SnapshotParser.toJson(added)), SnapshotRef.MAIN_BRANCH);
    current =
        TableMetadata.buildFrom(next).removeSnapshots(base.snapshots()).discardChanges().build();
  }

  @Override
  public FileIO io() {
    return FILES;
  }

  @Override
  public String metadataFileLocation(String name) {
    return current.location() + "/metadata/" + name;
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(current.location(), current.properties());
  }

  /** Hadoop's local file system is slow to create a file, and writes a checksum beside each. */
  private record LocalFiles() implements FileIO {
    @Override
    public InputFile newInputFile(String location) {
      return org.apache.iceberg.Files.localInput(path(location).toFile());
    }

    @Override
    public OutputFile newOutputFile(String location) {
      return org.apache.iceberg.Files.localOutput(path(location).toFile());
    }

    @Override
    public void deleteFile(String location) {
      FileUtils.deleteQuietly(path(location).toFile());
    }
  }
}

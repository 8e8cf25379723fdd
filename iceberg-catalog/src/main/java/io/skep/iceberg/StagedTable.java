package io.skep.iceberg;

import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Failure;
import io.skep.core.model.TableKey;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.lang3.RandomUtils;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Lets Iceberg's operations work on one version of a table. What they commit stays in memory. */
final class StagedTable implements TableOperations {
  private final TableKey key;
  private final Map<String, String> parameters;
  private final FileIO io;
  private TableMetadata current;

  StagedTable(StoredTable stored, TableMetadata base, FileIO io) {
    this(stored.key(), stored.parameters(), base, io);
  }

  StagedTable(TableKey key, Map<String, String> parameters, TableMetadata base, FileIO io) {
    this.key = key;
    this.parameters = parameters;
    this.current = base;
    this.io = io;
  }

  /** Empty if the operations commit nothing. */
  static Optional<Metadata> apply(
      StoredTable stored, MetadataVersion base, FileIO io, Consumer<? super BaseTable> operations) {
    BaseTable table = open(stored, base, io);
    operations.accept(table);
    TableMetadata next = table.operations().current();
    // TableMetadata.Builder gives metadata that has changes no file location.
    return next.metadataFileLocation() == null
        ? Optional.of(new Metadata.OfTable(next))
        : Optional.empty();
  }

  static BaseTable open(StoredTable stored, MetadataVersion version, FileIO io) {
    return new BaseTable(
        new StagedTable(stored, version.privateCopy(), io), stored.key().toString(), report -> {});
  }

  static LocationProvider dataLocations(
      TableKey key, Map<String, String> parameters, TableMetadata metadata) {
    requireUnencrypted(key, parameters, metadata);
    // LocationProviders.locationsFor would load and run whichever class the property names.
    if (metadata.properties().containsKey(TableProperties.WRITE_LOCATION_PROVIDER_IMPL)) {
      throw Failure.UNSUPPORTED.because(
          "%s sets %s, which Skep cannot write with",
          key, TableProperties.WRITE_LOCATION_PROVIDER_IMPL);
    }
    try {
      return LocationProviders.locationsFor(metadata.location(), metadata.properties());
    } catch (IllegalArgumentException e) {
      throw Failure.UNSUPPORTED.because("Cannot place the files of %s: %s", key, e.getMessage());
    }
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
    current = next;
  }

  /** An id of 53 bits, which JavaScript keeps exactly. {@code SnapshotProducer} skips used ids. */
  @Override
  public long newSnapshotId() {
    return RandomUtils.secure().randomLong(1, 1L << 53);
  }

  @Override
  public FileIO io() {
    requireUnencrypted(key, parameters, current);
    return io;
  }

  @Override
  public String metadataFileLocation(String name) {
    return new Metadata.OfTable(current).directory() + "/" + name;
  }

  @Override
  public LocationProvider locationProvider() {
    return dataLocations(key, parameters, current);
  }

  private static void requireUnencrypted(
      TableKey key, Map<String, String> parameters, TableMetadata metadata) {
    String keyId = TableProperties.ENCRYPTION_TABLE_KEY;
    if (parameters.containsKey(keyId)
        || metadata.properties().containsKey(keyId)
        || !metadata.encryptionKeys().isEmpty()) {
      throw Failure.UNSUPPORTED.because("%s is encrypted, and Skep has no keys for it", key);
    }
  }
}

package io.skep.iceberg;

import static java.util.Objects.requireNonNull;

import io.skep.core.catalog.table.StoredTable;
import io.skep.core.memory.MemoryBudget;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.TableKinds;
import io.skep.core.storage.FileStamp;
import io.skep.core.storage.IcebergTable;
import io.skep.core.storage.Locations;
import io.skep.core.storage.Warehouse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.io.MD5Hash;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Names, writes and deletes metadata files, and keeps the cache in step. */
final class MetadataFiles {
  private static final Logger LOG = LoggerFactory.getLogger(MetadataFiles.class);
  private static final Pattern NUMBERED = Pattern.compile("(?:.*/)?(\\d{1,9})-[^/]*");

  /** A file that has just been written, and the stamp that it is likely to have. */
  record Written(MetadataVersion version, @Nullable FileStamp stamp) {}

  private final Warehouse warehouse;
  private final MetadataCache cache;

  MetadataFiles(Warehouse warehouse, MemoryBudget memory) {
    this.warehouse = warehouse;
    this.cache = new MetadataCache(memory);
  }

  /** The thread's reservation is charged with what the use needs. */
  MetadataVersion current(Caller caller, StoredTable stored, ToLongFunction<Footprint> use) {
    EntryKind kind = EntryKind.VIEW.holds(stored) ? EntryKind.VIEW : EntryKind.TABLE;
    String pointer = requireNonNull(stored.parameters().get(HiveDefinitions.POINTER));
    Caller confined = warehouse.confine(caller, stored.location());
    return unlessMissing(
        confined,
        pointer,
        () ->
            cache.get(
                warehouse.files(confined), new MetadataCache.Key(stored.id(), kind, pointer), use));
  }

  /** Reads a file whether or not a table points at it, and does not cache it. */
  MetadataVersion read(Caller caller, EntryKind kind, String pointer) {
    return unlessMissing(
        caller, pointer, () -> cache.readOnce(warehouse.files(caller), kind, pointer));
  }

  /** Gives the metadata the name of a new file, which it does not write yet. */
  MetadataVersion name(Metadata next, @Nullable MetadataVersion base) {
    int number = base == null ? 0 : number(base.pointer()) + 1;
    boolean gzip =
        "gzip".equalsIgnoreCase(next.properties().get(TableProperties.METADATA_COMPRESSION));
    String pointer =
        Locations.child(
            warehouse.qualify(next.directory()),
            String.format(
                Locale.ROOT,
                "%05d-%s%s.metadata.json",
                number,
                UUID.randomUUID(),
                gzip ? ".gz" : ""));
    try {
      return MetadataVersion.of(pointer, next.storedAt(pointer));
    } catch (RuntimeException e) {
      throw Failure.INVALID_OBJECT.because("Iceberg refuses the metadata: %s", e.getMessage());
    }
  }

  /** A caller that is confined already, as a load's is, stays confined to the same location. */
  Written write(Caller caller, MetadataVersion version) {
    Caller confined =
        caller.confinedTo() == null
            ? warehouse.confine(caller, version.metadata().location())
            : caller;
    String pointer = version.pointer();
    byte[] bytes = pointer.endsWith(".gz.metadata.json") ? gzip(version.json()) : version.json();
    warehouse.writeFile(confined, pointer, bytes);
    return new Written(version, pointer.startsWith("s3") ? likelyEtag(bytes) : null);
  }

  /** After a commit: caches the new file, and deletes old ones if the table asks for that. */
  void supersede(Caller caller, StoredTable stored, MetadataVersion base, Written written) {
    long tableId = stored.id();
    MetadataVersion next = written.version();
    EntryKind kind = next.metadata() instanceof Metadata.OfTable ? EntryKind.TABLE : EntryKind.VIEW;
    cache.put(new MetadataCache.Key(tableId, kind, next.pointer()), next, written.stamp());
    cache.forget(new MetadataCache.Key(tableId, kind, base.pointer()));
    try {
      List<String> retired =
          kind == EntryKind.TABLE ? retired(base.table(), next.table()) : List.of();
      if (!retired.isEmpty()) {
        String registeredFrom = stored.parameters().get(TableKinds.REGISTERED_METADATA);
        IcebergTable table =
            new IcebergTable(next.metadata().location(), next.pointer(), registeredFrom, null);
        warehouse.deleteMetadataFiles(caller, tableId, table, retired);
      }
    } catch (MetastoreException e) {
      LOG.warn("Old metadata files stay beside {}. {}", next.pointer(), e.getMessage());
    }
  }

  /** Deletes a failed commit's file, but not its directory, which another writer may be using. */
  void discard(Caller caller, MetadataVersion version) {
    quietly(() -> warehouse.files(caller).delete(List.of(version.pointer())));
  }

  /** Deletes a failed create's file, and the table's directory too if Skep named it. */
  void discardFirst(Caller caller, MetadataVersion version) {
    String location = version.metadata().location();
    String kept =
        IcebergTables.hasRandomSuffix(location)
            ? location.substring(0, location.lastIndexOf('/') + 1)
            : location;
    quietly(() -> warehouse.discardFile(caller, version.pointer(), kept));
  }

  /** The version that a file's name begins with, or -1. */
  static int number(String file) {
    Matcher numbered = NUMBERED.matcher(file);
    return numbered.matches() ? Integer.parseInt(numbered.group(1)) : -1;
  }

  static MetastoreException missing(String pointer) {
    // The words of Iceberg's HadoopInputFile, which its CatalogTests expect.
    return Failure.NOT_FOUND.because("Failed to open input stream for file: %s", pointer);
  }

  /** The old metadata files to delete. A client can log any path, so only the table's own count. */
  private List<String> retired(TableMetadata base, TableMetadata next) {
    if (!next.propertyAsBoolean(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, false)) {
      return List.of();
    }
    String location = warehouse.qualify(next.location());
    String directory = warehouse.qualify(new Metadata.OfTable(next).directory());
    return base.previousFiles().stream()
        .filter(entry -> !next.previousFiles().contains(entry))
        .map(entry -> warehouse.qualify(entry.file()))
        .filter(IcebergTables::isMetadataFile)
        .filter(file -> Locations.isWithin(file, location) || Locations.isWithin(file, directory))
        .toList();
  }

  /** S3's ETag is usually the MD5. Where it is not, as with KMS, the file is read back once. */
  private static FileStamp likelyEtag(byte[] bytes) {
    return new FileStamp(MD5Hash.digest(bytes).toString(), bytes.length, Instant.EPOCH);
  }

  private MetadataVersion unlessMissing(
      Caller caller, String pointer, Supplier<MetadataVersion> read) {
    try {
      return read.get();
    } catch (MetastoreException e) {
      throw e.failure() == Failure.REFUSED && !warehouse.exists(caller, pointer)
          ? missing(pointer)
          : e;
    }
  }

  static void quietly(Runnable deletion) {
    try {
      deletion.run();
    } catch (MetastoreException e) {
      LOG.warn("A failed commit left a file behind. {}", e.getMessage());
    }
  }

  private static byte[] gzip(byte[] json) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}

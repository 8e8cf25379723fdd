package io.skep.core.storage;

import static java.util.Objects.requireNonNull;

import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.model.MetastoreException;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.DeletionGuard.Obstacle;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds which of an Iceberg table's files nothing else uses, and deletes them. Iceberg tables may
 * share a directory, so another one protects only the files that its metadata reaches.
 */
final class UnusedFiles {
  private static final Logger LOG = LoggerFactory.getLogger(UnusedFiles.class);

  private final StorageServices services;
  private final Caller caller;

  /** By the other table's metadata file, so that a later commit of its own is read too. */
  private final Map<IcebergTable, Predicate<Location>> reachedByOthers = new HashMap<>();

  UnusedFiles(StorageServices services, Caller caller) {
    this.services = services;
    this.caller = caller;
  }

  /** With permissions on, a table's metadata gives it no right to files outside its location. */
  Stream<Location> admitted(String location, Stream<String> files) {
    Caller confined = services.access().pathGuard().confine(caller, location);
    return files.flatMap(file -> services.access().pathGuard().tryAdmit(confined, file).stream());
  }

  /** Those of the files that nothing but the owner uses. */
  List<Location> among(
      Transaction transaction, ChangeOwner owner, List<Location> files, Reservation memory) {
    return among(transaction, owner, files, (other, file) -> reaches(other, file, memory));
  }

  List<Location> among(
      Transaction transaction,
      ChangeOwner owner,
      List<Location> files,
      BiPredicate<ProtectedTable, Location> icebergUses) {
    if (files.isEmpty()) {
      return files;
    }
    Map<Location, List<Obstacle>> obstacles =
        services.guard().obstaclesToFiles(transaction, owner, files);
    return files.stream()
        .filter(
            file ->
                obstacles.getOrDefault(file, List.of()).stream()
                    .noneMatch(
                        it ->
                            (it.table() != null && it.isIceberg())
                                ? icebergUses.test(it.table(), file)
                                : services.guard().hasFilesIn(caller, it, file)))
        .toList();
  }

  /** A table whose metadata cannot all be read may reach anything. */
  private boolean reaches(ProtectedTable other, Location file, Reservation memory) {
    return reachedByOthers
        .computeIfAbsent(requireNonNull(other.iceberg()), same -> reachOfOther(other, memory))
        .test(file);
  }

  private Predicate<Location> reachOfOther(ProtectedTable other, Reservation memory) {
    try {
      Optional<IcebergFiles> files = services.guard().filesOf(other);
      return files
          .map(it -> reachOf(it, false, memory))
          .orElse(any -> other.isLive() || other.inTrash());
    } catch (MetastoreException e) {
      IcebergFiles.failOnOutage(e);
      LOG.warn("Files that {} may use stay. {}", other.name(), e.getMessage());
      return any -> true;
    }
  }

  /** Fails if the file that the table was registered from is gone, so that nothing is deleted. */
  Predicate<Location> inherited(IcebergTable table, Reservation memory) {
    String first = table.registeredFrom();
    if (first == null) {
      return file -> false;
    }
    IcebergTable original = new IcebergTable(table.location(), first, null, table.keptAt());
    return reachOf(services.access().iceberg(caller, original), true, memory);
  }

  private static Predicate<Location> reachOf(
      IcebergFiles files, boolean lenient, Reservation memory) {
    return setOf(
        sink -> files.forEachReached(files.metadata(), lenient, sink), UnusedFiles::hash, memory);
  }

  /**
   * The files that the source gives, as an eight-byte hash of each. A collision can only spare a
   * file, never delete one.
   */
  static Predicate<Location> setOf(
      Consumer<Consumer<List<String>>> source, ToLongFunction<Location> hash, Reservation memory) {
    LongStream.Builder hashes = LongStream.builder();
    long[] sorted;
    try (Reservation reading = IcebergFiles.scope()) {
      source.accept(
          batch -> {
            // The builder may be twice as large as its contents, and sorting copies them.
            reading.grow(3L * Long.BYTES * batch.size());
            memory.grow((long) Long.BYTES * batch.size());
            batch.stream()
                .flatMap(it -> Location.tryParse(it).stream())
                .mapToLong(hash)
                .forEach(hashes);
          });
      sorted = hashes.build().sorted().toArray();
    }
    return file -> Arrays.binarySearch(sorted, hash.applyAsLong(file)) >= 0;
  }

  static long hash(Location file) {
    return DirectoryTrees.hash(file.path());
  }

  void delete(List<Location> files) {
    services
        .fileSystems()
        .forEachAllowed(
            caller,
            files,
            (storage, file) -> {
              if (file.isLocal()) {
                // Hadoop's local file system writes a checksum beside each file.
                storage.deleteFile(file.parent().child("." + file.name() + ".crc"));
              }
              storage.deleteFile(file);
            });
  }
}

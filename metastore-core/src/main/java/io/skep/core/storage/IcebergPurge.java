package io.skep.core.storage;

import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.model.MetastoreException;
import io.skep.core.postgres.Transaction;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes a dropped Iceberg table's files, or a live one's old metadata files. */
final class IcebergPurge {
  private static final Logger LOG = LoggerFactory.getLogger(IcebergPurge.class);

  /** Rewritten manifests list a file again. Remembering this many avoids most repeat deletes. */
  private static final int REMEMBERED = 200_000;

  private static final int STEP = 1_000;
  static final long HEAP_PER_REMEMBERED = 64;

  private final StorageServices services;
  private final FileSystems fileSystems;
  private final Transaction transaction;
  private final Caller caller;
  private final UnusedFiles unused;
  private final Set<Long> handled = new HashSet<>();
  private int room = STEP;

  IcebergPurge(StorageServices services, Transaction transaction, Caller caller) {
    this.services = services;
    this.fileSystems = services.fileSystems();
    this.transaction = transaction;
    this.caller = caller;
    this.unused = new UnusedFiles(services, caller);
  }

  /** Deletes all that a dropped table reaches. It can be cut short at any point and run again. */
  void run(IcebergTable table) {
    if (!services.scanner().catchUp(transaction, false)) {
      throw ManifestScanner.behind();
    }
    try (Reservation memory = IcebergFiles.scope()) {
      deleteReached(table, memory);
    } catch (MetastoreException e) {
      IcebergFiles.failOnOutage(e);
      LOG.warn("The files of {} stay. {}", table.pointer(), e.getMessage());
    }
    if (table.keptAt() == null) {
      removeIfEmpty(services.roots().resolve(table.location()));
    }
  }

  /** Deletes a live table's old metadata files, unless another table points at one. */
  void deleteMetadataFiles(long tableId, IcebergTable table, Collection<String> retired) {
    List<Location> own =
        unused
            .admitted(table.location(), retired.stream().filter(it -> !names(table, it)))
            .toList();
    unused.delete(
        unused.among(
            transaction,
            ChangeOwner.table(tableId, table.location()),
            own,
            (other, file) -> other.iceberg() != null && names(other.iceberg(), file.toString())));
  }

  private void deleteReached(IcebergTable table, Reservation memory) {
    IcebergFiles files = services.access().iceberg(caller, table);
    if (!files.exists()) {
      return;
    }
    TableMetadata metadata = files.metadata();
    Optional<String> objection = IcebergFiles.whyNotDeletable(metadata);
    if (objection.isPresent()) {
      LOG.warn("The files of {} stay, since {}", table.pointer(), objection.get());
      return;
    }
    Predicate<Location> inherited = unused.inherited(table, memory);
    ChangeOwner owner = new ChangeOwner(Set.of(), table.location(), null);
    files.forEachReached(
        metadata,
        true,
        batch -> {
          // Files in a directory that was set aside are deleted with that directory.
          Stream<String> inPlace = batch.stream().filter(it -> table.find(it).equals(it));
          List<Location> own =
              unused
                  .admitted(table.location(), inPlace)
                  .filter(inherited.negate())
                  .filter(file -> isNew(file, memory))
                  .toList();
          unused.delete(unused.among(transaction, owner, own, memory));
        });
  }

  private static boolean names(IcebergTable table, String file) {
    return Stream.of(table.pointer(), table.registeredFrom())
        .anyMatch(it -> it != null && Locations.mayBeWithin(file, it));
  }

  private boolean isNew(Location file, Reservation memory) {
    if (handled.size() == room) {
      if (room < REMEMBERED && memory.tryGrow(STEP * HEAP_PER_REMEMBERED)) {
        room += STEP;
      } else {
        handled.clear();
      }
    }
    return handled.add(UnusedFiles.hash(file));
  }

  private void removeIfEmpty(Location directory) {
    boolean used =
        services.roots().protects(directory)
            || services
                .guard()
                .obstacles(transaction, ChangeOwner.NOBODY, List.of(directory))
                .getOrDefault(directory, List.of())
                .stream()
                .anyMatch(it -> it.table() == null || it.isLiveTable());
    if (!used) {
      fileSystems.forEachAllowed(caller, List.of(directory), DirectoryTrees::deleteIfNoFiles);
    }
  }
}

package io.skep.core.storage;

import static java.util.Objects.requireNonNull;

import io.skep.core.jobs.Batches;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.Transaction;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.TableMetadata;

/**
 * Deletes the files that a live Iceberg table no longer needs, under the same rule as a purge. It
 * holds no connection while it reads or deletes files, and may be cut short and run again.
 */
public final class IcebergVacuum {
  /**
   * What has gone, or would in a dry run.
   *
   * @param contentFiles data files, delete files and statistics
   * @param spared the files that stay for another table's sake
   */
  public record Freed(long contentFiles, long manifests, long manifestLists, long spared) {}

  /** A file that the table's metadata does not reach. */
  public record Orphan(String location, long bytes) {}

  /** A path in a list, beside its text. */
  private static final int HEAP_PER_ORPHAN = 400;

  private final StorageServices services;
  private final Postgres postgres;
  private final ChangeOwner owner;
  private final IcebergTable table;
  private final IcebergFiles files;
  private final UnusedFiles unused;
  private final Runnable checkCancelled;
  private long spared;

  IcebergVacuum(
      StorageServices services,
      Postgres postgres,
      Caller caller,
      long tableId,
      IcebergTable table,
      Runnable checkCancelled) {
    this.services = services;
    this.postgres = postgres;
    this.owner = ChangeOwner.table(tableId, table.location());
    this.table = table;
    this.files = services.access().iceberg(caller, table);
    this.unused = new UnusedFiles(services, caller);
    this.checkCancelled = checkCancelled;
  }

  /**
   * Deletes what expired snapshots reached and the table does not. Nothing is deleted unless all
   * that the table reaches can be read.
   *
   * @param metadata without the expired snapshots
   * @param anywhere whether to delete files outside the table's own directories too
   * @param replaced the files that are no longer those that the snapshots had, and so must stay
   */
  public Freed deleteExpired(
      TableMetadata metadata,
      List<String> manifestLists,
      List<String> statistics,
      boolean anywhere,
      Predicate<String> replaced,
      boolean dryRun) {
    try (Reservation memory = IcebergFiles.scope()) {
      Predicate<Location> reached =
          UnusedFiles.setOf(
              sink -> files.forEachOfSnapshots(metadata, false, checking(sink)),
              UnusedFiles::hash,
              memory);
      List<String> own = new ArrayList<>(TableDirectories.icebergPaths(metadata.properties()));
      own.add(metadata.location());
      Predicate<Location> foreign =
          unused
              .inherited(table, memory)
              .or(
                  file ->
                      !anywhere
                          && own.stream().noneMatch(it -> Locations.isWithin(file.toString(), it)))
              .or(file -> replaced.test(file.toString()));
      awaitScans();

      Set<String> seen = new HashSet<>();
      List<ManifestFile> manifests = new ArrayList<>();
      for (String list : manifestLists) {
        checkCancelled.run();
        files.forEachManifest(
            list,
            manifest -> {
              if (IcebergFiles.remember(seen, manifest.path(), memory)
                  && Location.tryParse(manifest.path()).filter(reached).isEmpty()) {
                memory.grow(ManifestSurvey.HEAP_PER_ENTRY);
                manifests.add(manifest);
              }
            });
      }

      // A file goes before the one that lists it, so a second run finds whatever is left.
      Deletion deletion = new Deletion(reached, foreign, dryRun, memory);
      for (ManifestFile manifest : manifests) {
        files.forEachListed(metadata, manifest, true, deletion::add);
      }
      long content = deletion.finish(statistics);
      long manifestCount = deletion.finish(manifests.stream().map(ManifestFile::path).toList());
      long listCount = deletion.finish(manifestLists);
      return new Freed(content, manifestCount, listCount, spared);
    }
  }

  /**
   * Finds the files in the table's directories of data and metadata that are older than the time,
   * and that neither it nor anything else uses.
   *
   * @param most how many to stop at
   */
  public List<Orphan> findOrphans(TableMetadata metadata, long olderThan, int most) {
    Reservation found = Reservation.current();
    try (Reservation memory = IcebergFiles.scope()) {
      Predicate<Location> reached =
          namesReached(metadata, memory).or(unused.inherited(table, memory));
      awaitScans();
      List<Orphan> orphans = new ArrayList<>();
      Deque<Location> directories = new ArrayDeque<>(directories(metadata));
      while (!directories.isEmpty() && orphans.size() < most) {
        checkCancelled.run();
        Map<Location, Long> sizes = new LinkedHashMap<>();
        for (Storage.Entry entry : files.files().ask(directories.pop().toString(), Storage::list)) {
          String name = entry.location().name();
          // A partition's directory may begin with an underscore, as its field's name does.
          if (entry.directory() && (name.contains("=") || !DirectorySummary.isHidden(name))) {
            directories.push(entry.location());
          } else if (!entry.directory()
              && !DirectorySummary.isHidden(name)
              && entry.modified() < olderThan
              && !reached.test(entry.location())) {
            sizes.put(entry.location(), entry.length());
          }
        }
        for (List<Location> batch :
            Batches.slices(List.copyOf(sizes.keySet()), IcebergFiles.BATCH)) {
          for (Location file : unusedAmong(batch, memory)) {
            if (orphans.size() < most) {
              found.grow(HEAP_PER_ORPHAN + file.toString().length());
              orphans.add(new Orphan(file.toString(), requireNonNull(sizes.get(file))));
            }
          }
        }
      }
      return orphans;
    }
  }

  /** Those of the orphans that a later version of the table does not reach either. */
  public List<Orphan> stillOrphans(List<Orphan> orphans, TableMetadata later) {
    try (Reservation memory = IcebergFiles.scope()) {
      Predicate<Location> reached = namesReached(later, memory);
      return orphans.stream().filter(it -> !reached.test(Location.parse(it.location()))).toList();
    }
  }

  /**
   * Those of the files that the table does not reach. Goes by whole paths, as Hive repeats names.
   */
  public List<String> unreached(List<String> candidates, TableMetadata metadata) {
    try (Reservation memory = IcebergFiles.scope()) {
      Predicate<Location> reached = reached(metadata, UnusedFiles::hash, memory);
      return candidates.stream().filter(it -> !reached.test(Location.parse(it))).toList();
    }
  }

  /** Deletes files that {@link #findOrphans} has just found. */
  public void deleteOrphans(List<Orphan> orphans) {
    for (List<Orphan> batch : Batches.slices(orphans, IcebergFiles.BATCH)) {
      checkCancelled.run();
      unused.delete(
          unused.admitted(table.location(), batch.stream().map(Orphan::location)).toList());
    }
  }

  /**
   * Goes by a file's name alone. A writer may have spelled its directory in another way than a
   * listing does, as through a link.
   */
  private Predicate<Location> namesReached(TableMetadata metadata, Reservation memory) {
    return reached(metadata, file -> DirectoryTrees.hash(file.name()), memory);
  }

  private Predicate<Location> reached(
      TableMetadata metadata, ToLongFunction<Location> hash, Reservation memory) {
    return UnusedFiles.setOf(
        sink -> {
          files.forEachOfSnapshots(metadata, false, checking(sink));
          sink.accept(IcebergFiles.log(metadata));
          sink.accept(
              List.of(metadata.metadataFileLocation(), metadata.location() + "/version-hint.text"));
        },
        hash,
        memory);
  }

  /** Where Iceberg's writers put files, as far as that lies below the table's location. */
  private List<Location> directories(TableMetadata metadata) {
    String home = metadata.location();
    List<Location> all =
        Stream.concat(
                Stream.of(home + "/metadata", home + "/data"),
                TableDirectories.icebergPaths(metadata.properties()).stream()
                    .filter(it -> Locations.isWithin(it, home) && !Locations.same(it, home)))
            .map(services.roots()::resolve)
            .distinct()
            .toList();
    return all.stream()
        .filter(it -> all.stream().noneMatch(above -> !above.equals(it) && it.mayBeWithin(above)))
        .toList();
  }

  /** Other tables' latest commits may name these files. */
  private void awaitScans() {
    while (!inSnapshot(transaction -> services.scanner().catchUp(transaction, false))) {
      checkCancelled.run();
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
  }

  private List<Location> unusedAmong(List<Location> candidates, Reservation memory) {
    checkCancelled.run();
    return inSnapshot(transaction -> unused.among(transaction, owner, candidates, memory));
  }

  private <T> T inSnapshot(Function<Transaction, T> work) {
    return services.connections().run(() -> postgres.autocommit(work));
  }

  private Consumer<List<String>> checking(Consumer<List<String>> sink) {
    return sink.andThen(batch -> checkCancelled.run());
  }

  /** Gathers files into batches, and deletes each one once. */
  private final class Deletion {
    private final Predicate<Location> reached;
    private final Predicate<Location> foreign;
    private final boolean dryRun;
    private final Reservation memory;
    private final Set<Long> handled = new HashSet<>();
    private final List<Location> batch = new ArrayList<>();
    private long deleted;

    Deletion(
        Predicate<Location> reached,
        Predicate<Location> foreign,
        boolean dryRun,
        Reservation memory) {
      this.reached = reached;
      this.foreign = foreign;
      this.dryRun = dryRun;
      this.memory = memory;
    }

    void add(List<String> paths) {
      checkCancelled.run();
      int before = batch.size();
      unused
          .admitted(table.location(), paths.stream())
          .filter(file -> !reached.test(file) && handled.add(UnusedFiles.hash(file)))
          .forEach(batch::add);
      memory.grow(IcebergPurge.HEAP_PER_REMEMBERED * (batch.size() - before));
      if (batch.size() >= IcebergFiles.BATCH) {
        flush();
      }
    }

    /** Adds the last files of a kind, and returns how many of that kind have gone. */
    long finish(List<String> paths) {
      Batches.slices(paths, IcebergFiles.BATCH).forEach(this::add);
      flush();
      long count = deleted;
      deleted = 0;
      return count;
    }

    private void flush() {
      List<Location> free = unusedAmong(batch.stream().filter(foreign.negate()).toList(), memory);
      if (!dryRun) {
        unused.delete(free);
      }
      deleted += free.size();
      spared += batch.size() - free.size();
      batch.clear();
    }
  }
}

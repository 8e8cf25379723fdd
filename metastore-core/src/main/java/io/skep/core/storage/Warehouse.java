package io.skep.core.storage;

import io.skep.core.memory.MemoryBudget;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Settings;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.Transaction;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps directories consistent with the metadata, although file systems have no transactions. */
public final class Warehouse implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Warehouse.class);
  private static final int RESTARTS = 5;

  private final Postgres postgres;
  private final WarehouseRoots roots;
  private final FileSystems fileSystems;
  private final FileIntents intents;
  private final PathGuard pathGuard;

  private final UploadBuffers uploadBuffers;
  private final StorageServices services;
  private final MemoryBudget memory;
  private final BackgroundWork<FileIntentStore.Due> abandoned;

  /** Touches no storage. */
  public Warehouse(
      Postgres postgres, Settings settings, ConflictVisibility visibility, MemoryBudget memory) {
    StorageAccess access = StorageAccess.open(settings);
    this.postgres = postgres;
    this.uploadBuffers = new UploadBuffers(settings);
    this.roots = access.roots();
    this.fileSystems = access.fileSystems();
    this.pathGuard = access.pathGuard();
    this.services =
        new StorageServices(
            access,
            new DeletionGuard(settings, access, visibility),
            new ManifestScanner(postgres, access, memory),
            StoreShare.ofConnections(postgres.use().most()),
            settings.get(StorageSettings.STORAGE_CHECKS));
    this.intents = new FileIntents(postgres, services);
    this.memory = memory;
    this.abandoned =
        new BackgroundWork<>(
            "skep-intents",
            1,
            access,
            memory,
            FileIntentStore.Due::scope,
            due -> intents.resume(due.id()));
  }

  public PathGuard pathGuard() {
    return pathGuard;
  }

  /** Hadoop's settings, from Skep's own and from the files in {@code HADOOP_CONF_DIR}. */
  public static Configuration hadoop(Settings settings) {
    return HadoopSettings.of(settings, Map.of()).configuration();
  }

  /**
   * The caller for work on a table's own files. Its metadata may name any file at all, so with
   * permissions on, only those in its directory are opened.
   */
  public Caller confine(Caller caller, @Nullable String tableLocation) {
    return pathGuard.confine(caller, tableLocation);
  }

  /**
   * A location in the form that the Hive Metastore stores, such as {@code file:/a/b} (see its
   * {@code Warehouse.getDnsPath}). A missing scheme or authority is the warehouse's. Touches no
   * storage, and refuses a malformed location.
   */
  public String qualify(String location) {
    return spell(roots.resolve(location));
  }

  public String root() {
    return spell(roots.managed());
  }

  /** The root of external tables, which is {@link #root} unless it has its own setting. */
  public String externalRoot() {
    return spell(roots.external().orElse(roots.managed()));
  }

  public boolean hasExternalRoot() {
    return roots.external().isPresent();
  }

  /**
   * As {@link Postgres#write}, for work that also changes files. When this returns, the deletions
   * are done; when it fails, the moves are undone. What storage does not allow just then is left to
   * {@link #resume}.
   */
  public <T> T write(Caller caller, BiFunction<Transaction, FileChanges, T> work) {
    try (StoreShare.Hold connection = services.connections().enter()) {
      Committed<T> committed = connection.run(() -> commit(caller, work));
      committed.write().committed();
      return committed.result();
    }
  }

  /** As {@link #write}, for work without a result. */
  public void execute(Caller caller, BiConsumer<Transaction, FileChanges> work) {
    write(
        caller,
        (transaction, files) -> {
          work.accept(transaction, files);
          return true;
        });
  }

  /** Counts the files of each location. One that cannot be reached or read is left out. */
  public Map<String, DirectorySummary> summarize(Caller caller, Collection<String> locations) {
    Map<String, Location> resolved = new HashMap<>();
    for (String location : locations) {
      try {
        resolved.put(location, roots.resolve(location));
      } catch (MetastoreException e) {
        LOG.debug("No file statistics: {}", e.getMessage());
      }
    }
    Map<Location, DirectorySummary> counted = new ConcurrentHashMap<>();
    Storage.Operation count = (storage, it) -> counted.put(it, storage.summarize(it));
    fileSystems.forEachReachable(
        caller,
        resolved.values(),
        "list",
        count.unlessRefused((it, e) -> LOG.debug("No file statistics for {}", it, e)));
    Map<String, DirectorySummary> summaries = new HashMap<>();
    resolved.forEach(
        (text, location) -> summaries.compute(text, (key, none) -> counted.get(location)));
    return summaries;
  }

  public boolean exists(Caller caller, String location) {
    return files(caller).ask(location, Storage::status).isPresent();
  }

  public boolean isFile(Caller caller, String location) {
    return files(caller).ask(location, Storage::status).filter(it -> !it.directory()).isPresent();
  }

  /** Whether nothing lies below the location, hidden files included. True if it is missing. */
  public boolean isEmpty(Caller caller, String location) {
    return files(caller).ask(location, Storage::list).isEmpty();
  }

  /** Whether a file that was last changed by then lies anywhere below the location. */
  public boolean holdsFile(Caller caller, String location, long notAfter) {
    return files(caller)
        .ask(location, (storage, place) -> DirectoryTrees.holdsFile(storage, place, notAfter));
  }

  /** Whether Hadoop's trash is on for the directory, and on the same disk. */
  public boolean hasTrash(Caller caller, String directory) {
    return files(caller).ask(directory, Storage::hasTrashNearby);
  }

  /** What lies directly in the directory; nothing if it is missing. */
  public List<DirectoryEntry> list(Caller caller, String directory) {
    return files(caller).ask(directory, Storage::list).stream()
        .map(
            it ->
                new DirectoryEntry(
                    spell(it.location()),
                    it.location().name(),
                    it.directory(),
                    it.length(),
                    it.modified()))
        .toList();
  }

  /** Where the directory lies, if it went to this user's trash with or inside a marked one. */
  public Optional<String> findInTrash(Caller caller, String directory, long mark) {
    return files(caller)
        .ask(directory, (storage, place) -> TrashMarks.find(storage, place, mark))
        .map(Warehouse::spell);
  }

  /** Tidies a directory that has come back from the trash. */
  public void removeMark(Caller caller, String directory, long mark) {
    discardFile(caller, Locations.child(directory, TrashMarks.fileName(mark)), directory);
  }

  public <T> T readFile(Caller caller, String location, FileReader<T> reader) {
    return files(caller).read(location, reader);
  }

  /** With permissions on, it opens only files in the table's directory. */
  public IcebergFiles icebergFiles(Caller caller, IcebergTable table) {
    return services.access().iceberg(caller, table);
  }

  /** Deletes a live Iceberg table's old metadata files, except those that something else uses. */
  public void deleteMetadataFiles(
      Caller caller, long tableId, IcebergTable table, Collection<String> retired) {
    services
        .connections()
        .run(
            () -> {
              postgres.scan(
                  transaction ->
                      new IcebergPurge(services, transaction, caller)
                          .deleteMetadataFiles(tableId, table, retired));
              return true;
            });
  }

  /** For VACUUM on a live Iceberg table. The check may stop it by throwing. */
  public IcebergVacuum vacuum(
      Caller caller, long tableId, IcebergTable table, Runnable checkCancelled) {
    return new IcebergVacuum(services, postgres, caller, tableId, table, checkCancelled);
  }

  /** For files that are too large to read or write in one call. */
  public StreamedFiles files(Caller caller) {
    return services.access().of(caller);
  }

  /** Writes a file that does not exist yet. It is on stable storage when this returns. */
  public void writeFile(Caller caller, String location, byte[] content) {
    List<Location> file = List.of(pathGuard.admit(caller, location));
    fileSystems.beforeChange(file);
    fileSystems.forEach(caller, file, "write", (storage, it) -> storage.writeNew(it, content));
  }

  /** Removes a file that nothing refers to, and its parents while they are empty, up to a limit. */
  public void discardFile(Caller caller, String location, String keptDirectory) {
    Location kept = roots.resolve(keptDirectory);
    fileSystems.forEachReachable(
        caller,
        List.of(pathGuard.admit(caller, location)),
        "delete",
        (storage, file) -> {
          storage.delete(file);
          Location parent = file.parent();
          while (parent.isWithin(kept) && !parent.equals(kept) && storage.deleteIfEmpty(parent)) {
            parent = parent.parent();
          }
        });
  }

  /**
   * Finishes the work that crashed servers and failed storage left. Call it every few seconds. What
   * takes longer than the wait goes on, and holds up only other work on the same store.
   */
  public void resume(Duration wait) {
    abandoned.awaitAll(() -> postgres.autocommit(FileIntentStore::due), Integer.MAX_VALUE, wait);
    fileSystems.closeIdleClients();
    uploadBuffers.removeAbandoned();
  }

  /** For reads of the file that each item names. The caller closes it. */
  public <T> BackgroundWork<T> backgroundReads(
      String threadName, Function<T, @Nullable String> file, Consumer<T> read) {
    return new BackgroundWork<>(
        threadName, BackgroundWork.READERS, services.access(), memory, file, read);
  }

  /** By a label that tells the warehouse's stores from all others. */
  public Map<String, StoreHealth> health() {
    return fileSystems.health();
  }

  /** Reads the manifests of recent Iceberg commits. Call it every few seconds. */
  public void scanManifests() {
    services.scanner().scanDue();
  }

  @Override
  public void close() {
    abandoned.close();
    services.scanner().close();
    fileSystems.close();
  }

  FileChanges changes(Caller caller, Transaction transaction) {
    return new FileChanges(services, intents, caller, transaction);
  }

  private <T> Committed<T> commit(Caller caller, BiFunction<Transaction, FileChanges, T> work) {
    for (int restart = 0; restart <= RESTARTS; restart++) {
      Write<T> write = new Write<>(caller, work);
      try {
        return new Committed<>(write, postgres.write(write::attempt));
      } catch (MovesToUndo e) {
        write.failed(e);
      } catch (RuntimeException e) {
        write.failed(e);
        throw e;
      }
    }
    throw Failure.UNAVAILABLE.because("The call kept colliding with others, and nothing changed");
  }

  /** Drops the host of a {@code file:} location, as Hive's {@code Warehouse.getDnsPath} does. */
  private static String spell(Location location) {
    return location.scheme().equals("file") ? "file:" + location.path() : location.toString();
  }

  private record Committed<T>(Write<T> write, T result) {}

  /** Stops a retry, so that the previous attempt's moves can be undone with no locks held. */
  private static final class MovesToUndo extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** One call of {@link Postgres#write}, which may make several attempts. */
  private final class Write<T> {
    private final Caller caller;
    private final BiFunction<Transaction, FileChanges, T> work;
    private @Nullable FileChanges latest;

    Write(Caller caller, BiFunction<Transaction, FileChanges, T> work) {
      this.caller = caller;
      this.work = work;
    }

    T attempt(Transaction transaction) {
      if (latest != null) {
        latest.removeNewDirectories();
        if (!latest.moves().isEmpty()) {
          throw new MovesToUndo();
        }
      }
      FileChanges changes = changes(caller, transaction);
      latest = changes;
      try {
        return work.apply(transaction, changes);
      } catch (RuntimeException e) {
        // Do this before the rollback, while other calls for the same names still wait.
        changes.removeNewDirectories();
        throw e;
      }
    }

    void committed() {
      if (latest != null) {
        latest.complete();
      }
    }

    void failed(RuntimeException cause) {
      if (latest != null) {
        latest.moves().undo();
        if (!(cause instanceof MetastoreException e && e.failure() == Failure.OUTCOME_UNKNOWN)) {
          latest.removeNewDirectories();
        }
      }
    }
  }
}

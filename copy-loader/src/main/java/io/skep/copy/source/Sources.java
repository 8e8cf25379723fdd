package io.skep.copy.source;

import static java.util.Objects.requireNonNull;

import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.FileFormat;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Names;
import io.skep.core.model.Settings;
import io.skep.core.storage.StoreHealth;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.apache.commons.io.function.IOFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The places that the operator lets COPY INTO read. Safe for several threads. */
public final class Sources implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Sources.class);
  private static final int MAX_FILES = 100_000;
  private static final int SOME_FILES = 1_000;

  /** About what a load keeps for each file that it has listed. */
  public static final int HEAP_PER_FILE = 500;

  /** Tells which files of a long listing need not be kept. */
  @FunctionalInterface
  public interface Sieve {
    Sieve NONE = files -> List.of();

    /** The files' formats are not real. */
    List<SourceFile> loadedAmong(List<SourceFile> files);
  }

  /** Ends a walk early. */
  private static final class SeenEnough extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final Map<String, Store> stores = new TreeMap<>();
  private final Map<String, StoreHealth> health = new TreeMap<>();
  private final int maxFiles;

  /** Touches no storage, so a source need not exist yet. */
  public Sources(Settings settings) {
    this(settings, MAX_FILES);
  }

  public Sources(Settings settings, int maxFiles) {
    this.maxFiles = maxFiles;
    settings
        .sources()
        .forEach(
            (name, source) ->
                stores.put(
                    name,
                    source.isLocal()
                        ? new LocalStore(Path.of(source.uri().substring("file:".length())))
                        : new HadoopStore(
                            settings,
                            name,
                            source,
                            health.computeIfAbsent("@" + name, any -> new StoreHealth()))));
  }

  /** Of each remote source, by its name as statements spell it. */
  public Map<String, StoreHealth> health() {
    return Collections.unmodifiableMap(health);
  }

  /** A fault is a {@link MetastoreException}. Every caller reads with the source's credentials. */
  public ListedFiles list(CopyStatement statement) {
    return list(statement, Sieve.NONE);
  }

  /** The same, but a long listing leaves out the loaded files, which then take no memory. */
  public ListedFiles list(CopyStatement statement, Sieve sieve) {
    SourcePath location = SourcePath.parse(statement.location());
    return read(location, store -> new Listing(store, location, statement, maxFiles).files(sieve));
  }

  /** Empty as soon as the listing proves long enough to need a sieve. */
  public Optional<ListedFiles> listIfShort(CopyStatement statement) {
    try {
      return Optional.of(
          list(
              statement,
              files -> {
                throw new SeenEnough();
              }));
    } catch (SeenEnough e) {
      return Optional.empty();
    }
  }

  /** All the files of a short listing, or else the first few that the store gives. */
  public ListedFiles listSome(CopyStatement statement) {
    Optional<ListedFiles> all = listIfShort(statement);
    if (all.isPresent()) {
      return all.get();
    }
    SortedMap<String, SourceFile> some = new TreeMap<>();
    try {
      walk(
          statement,
          file -> {
            some.put(file.name(), typed(statement, file));
            if (some.size() >= Math.min(SOME_FILES, maxFiles)) {
              throw new SeenEnough();
            }
          });
    } catch (SeenEnough e) {
      // The rest would take long to list.
    }
    String note = "There are too many files to look at all, so this is from %d of them.";
    return new ListedFiles(List.copyOf(some.values()), List.of(note.formatted(some.size())));
  }

  /**
   * Visits any number of files, whose formats are not real. One that links lead to may come under
   * several names. A prefix without objects counts as an empty directory.
   */
  public void walk(CopyStatement statement, Consumer<SourceFile> visitor) {
    SourcePath location = SourcePath.parse(statement.location());
    read(
        location,
        store -> {
          try {
            return new FileWalk(store, location, statement, it -> visitor.accept(it.untyped()))
                .run();
          } catch (MetastoreException e) {
            if (e.failure() == Failure.NOT_FOUND
                && store.dropsEmptyDirectories()
                && store.kind(location) == Store.Kind.MISSING) {
              return List.of();
            }
            throw e;
          }
        });
  }

  /**
   * The first files by name, whatever their formats, which are not real.
   *
   * @param checkWanted is run for each file, and may throw
   */
  public ListedFiles browse(CopyStatement statement, int most, Runnable checkWanted) {
    SourcePath location = SourcePath.parse(statement.location());
    TreeMap<String, SourceFile> first = new TreeMap<>();
    Consumer<FileVersion> keep =
        file -> {
          checkWanted.run();
          first.put(file.path().toString(), file.untyped());
          Reservation.current().cover((long) first.size() * HEAP_PER_FILE);
          if (first.size() > most) {
            first.pollLastEntry();
          }
        };
    List<String> notes =
        read(location, store -> new FileWalk(store, location, statement, keep).run());
    return new ListedFiles(List.copyOf(first.values()), notes);
  }

  /** The file with the format that the statement gives it. Fails if it gives none. */
  public SourceFile typed(CopyStatement statement, SourceFile file) {
    SourcePath location = SourcePath.parse(statement.location());
    Listing listing = new Listing(storeOf(location), location, statement, maxFiles);
    return ((FileVersion) file.content()).as(listing.formatOf(SourcePath.parse(file.name())));
  }

  /** Fails unless this server has the statement's source, and the path stays inside it. */
  public void requireKnown(CopyStatement statement) {
    storeOf(SourcePath.parse(statement.location()));
  }

  /** Opens a file that another machine listed. A local file's stamp may differ between them. */
  public SourceFile reopen(String name, long size, String stamp, FileFormat format) {
    SourcePath path = SourcePath.parse(name);
    return read(
        path,
        store -> {
          SourceFile file = store.file(path).as(format);
          if (file.size() != size || !(store instanceof LocalStore || file.stamp().equals(stamp))) {
            throw changed(name);
          }
          return file;
        });
  }

  /** The regular file that has this name now, if any. It is for hashing: its format is not real. */
  public Optional<SourceFile> find(String name) {
    SourcePath path = SourcePath.parse(name);
    try {
      return read(path, store -> store.find(path)).map(FileVersion::untyped);
    } catch (MetastoreException e) {
      if (e.failure() != Failure.INVALID_INPUT) {
        throw e;
      }
      // A link to the outside has taken the name.
      return Optional.empty();
    }
  }

  /** Fails if the file is not as it was listed. */
  public void requireUnchanged(SourceFile file) {
    if (find(file.name()).filter(now -> now.stamp().equals(file.stamp())).isEmpty()) {
      throw changed(file.name());
    }
  }

  /** The name of the source that the statement reads. */
  public static String nameIn(CopyStatement statement) {
    return SourcePath.parse(statement.location()).source();
  }

  /** The URI of the listed file or directory after FROM. It holds no credentials. */
  public static String uriIn(CopyStatement statement, Settings settings) {
    SourcePath path = SourcePath.parse(statement.location());
    String root = requireNonNull(settings.sources().get(path.source())).uri();
    return path.names().isEmpty()
        ? root
        : root.replaceFirst("/$", "") + "/" + String.join("/", path.names());
  }

  /** Lists the source as far as its first file, and says whether it has one. */
  public boolean holdsFiles(String name) {
    SourcePath root = new SourcePath(name, List.of());
    try {
      return read(
          root,
          store -> {
            if (store.kind(root) != Store.Kind.DIRECTORY) {
              throw Failure.NOT_FOUND.because("%s is not a directory that exists", root);
            }
            store.walk(
                root,
                path -> true,
                file -> {
                  throw new SeenEnough();
                });
            return false;
          });
    } catch (SeenEnough e) {
      return true;
    }
  }

  /** The same, for the files that a statement names. */
  public boolean holdsFiles(CopyStatement statement) {
    try {
      walk(
          statement,
          file -> {
            throw new SeenEnough();
          });
      return false;
    } catch (SeenEnough e) {
      return true;
    }
  }

  @Override
  public void close() {
    stores.forEach(
        (name, store) -> {
          try {
            store.close();
          } catch (IOException e) {
            LOG.warn("The client of the source {} did not close cleanly", name);
          }
        });
  }

  private <T> T read(SourcePath path, IOFunction<Store, T> work) {
    Store store = storeOf(path);
    try {
      return work.apply(store);
    } catch (MetastoreException | CancellationException | SeenEnough e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw store.failure(path, e);
    }
  }

  private Store storeOf(SourcePath path) {
    Store store = stores.get(path.source());
    if (store == null) {
      throw Failure.NOT_FOUND.because(
          "There is no source named '%s'. %s",
          Names.abbreviate(path.source()),
          stores.isEmpty()
              ? "Start the server with --source NAME=URI"
              : "The sources are " + String.join(", ", stores.keySet()));
    }
    return store;
  }

  private static MetastoreException changed(String name) {
    return Failure.INVALID_INPUT.because(
        "Cannot read %s: %s", name, FileVersion.changed().getMessage());
  }
}

package io.skep.faults.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.skep.core.storage.TestDirectory;
import io.skep.core.storage.TestS3;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;

/** The warehouse. The servers' file operations can meet faults, and the clients' cannot. */
public final class Lake {
  public enum Storage {
    /** Through {@link FaultyFileSystem}. */
    LOCAL,
    /** SeaweedFS, through {@link S3Proxy}. */
    S3
  }

  private static final String ENDPOINT = "fs.s3a.endpoint";
  private static final int TRIES = 5;

  private final Map<String, String> settings = new HashMap<>();
  private final Storage storage;
  private final FileSystem files;
  private final String warehouse;
  private final Path landing;
  private final TestDirectory inbox;
  private final Path traps;

  Lake(Path home, Storage storage) throws IOException, InterruptedException {
    this.storage = storage;
    landing = Files.createDirectory(home.resolve("landing"));
    traps = Files.createDirectory(home.resolve("traps"));
    if (storage == Storage.S3) {
      if (!TestS3.isInstalled()) {
        throw new IOException("Put SeaweedFS's `weed` on PATH, or name it in SKEP_TEST_WEED.");
      }
      TestDirectory bucket = TestS3.directory();
      files = bucket.files();
      warehouse = bucket.root();
      settings.putAll(bucket.hadoop());
      int port = URI.create(requireNonNull(settings.get(ENDPOINT))).getPort();
      settings.put(ENDPOINT, "http://127.0.0.1:" + new S3Proxy(port, traps).port());
      inbox = TestS3.directoryWithOtherKeys();
      inbox.hadoop().forEach((key, value) -> settings.put("skep.source.inbox." + key, value));
    } else {
      Configuration withoutTraps = new Configuration();
      withoutTraps.set(FaultyFileSystem.TRAPS, home.resolve("no-traps").toString());
      files = new FaultyFileSystem();
      files.initialize(files.getUri(), withoutTraps);
      warehouse = FaultyFileSystem.ROOT + Files.createDirectory(home.resolve("warehouse"));
      settings.put("fs.faulty.impl", FaultyFileSystem.class.getName());
      settings.put(FaultyFileSystem.TRAPS, traps.toString());
      inbox = TestDirectory.local(Files.createDirectory(home.resolve("inbox")));
    }
    settings.put("skep.source.inbox.uri", inbox.root());
    settings.put("metastore.warehouse.dir", warehouse);
    settings.put("skep.source.landing.uri", landing.toString());
  }

  public static String name(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  /** The source that COPY INTO knows as {@code @landing}. It is always on the local disk. */
  public Path landing() {
    return landing;
  }

  /** Writes or replaces a file of the source {@code @inbox}, which is on S3 if the warehouse is. */
  public void upload(String name, String content) {
    inbox.write(name, content.getBytes(UTF_8));
  }

  /** Throws {@link FileNotFoundException} if there is no such file. */
  public byte[] read(String location) throws IOException {
    try (InputStream in = files.open(path(location))) {
      return in.readAllBytes();
    }
  }

  /** Makes a new file, and its directories. */
  public void write(String location, byte[] content) throws IOException {
    for (int tried = 1; ; tried++) {
      try (OutputStream out = files.create(path(location))) {
        out.write(content);
        return;
      } catch (FileSystemException e) {
        // A server may have deleted or moved the directory just after it was made.
        if (tried == TRIES) {
          throw e;
        }
      }
    }
  }

  /** The names of the directory's children. A missing directory has none. */
  public List<String> list(String directory) throws IOException {
    return Stream.of(children(directory)).map(child -> child.getPath().getName()).toList();
  }

  /**
   * The location of every file, and of every empty directory with a slash after it. SeaweedFS lists
   * a deleted directory for a while, so on S3 those are left out.
   */
  public List<String> contents() throws IOException {
    List<String> found = new ArrayList<>();
    walk(warehouse, found);
    return found;
  }

  /** Returns whether some server's operation met the fault in time. */
  public boolean setTrap(String operation, String fault, Duration patience) throws IOException {
    Path trap = traps.resolve(operation);
    Files.move(Files.writeString(traps.resolve("new"), fault), trap);
    long deadline = System.nanoTime() + patience.toNanos();
    while (Files.exists(trap) && System.nanoTime() - deadline < 0) {
      Waits.sleep(20);
    }
    return !Files.deleteIfExists(trap);
  }

  /** For each deletion that a trap has refused, a text that holds its paths. */
  public List<String> refusedDeletions() throws IOException {
    List<String> refused = new ArrayList<>();
    try (Stream<Path> sprung = Files.list(traps)) {
      for (Path trap : sprung.toList()) {
        refused.add(Files.readString(trap));
      }
    }
    refused.removeIf(note -> !note.startsWith(FaultyFileSystem.REFUSE + " delete "));
    return refused;
  }

  String settings() {
    return settings.entrySet().stream().map(setting -> setting + "\n").collect(joining());
  }

  private void walk(String directory, List<String> found) throws IOException {
    FileStatus[] children = children(directory);
    if (children.length == 0 && storage == Storage.LOCAL) {
      found.add(directory + "/");
    }
    for (FileStatus child : children) {
      if (child.isDirectory()) {
        walk(child.getPath().toString(), found);
      } else {
        found.add(child.getPath().toString());
      }
    }
  }

  private FileStatus[] children(String directory) throws IOException {
    try {
      return files.listStatus(path(directory));
    } catch (IOException e) {
      // The local listing has several ways to fail on a directory that goes meanwhile.
      if (e instanceof FileNotFoundException || !files.exists(path(directory))) {
        return new FileStatus[0];
      }
      throw e;
    }
  }

  private static org.apache.hadoop.fs.Path path(String location) {
    return new org.apache.hadoop.fs.Path(location);
  }
}

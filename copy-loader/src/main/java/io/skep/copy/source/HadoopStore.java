package io.skep.copy.source;

import static java.util.Objects.requireNonNullElse;

import io.skep.common.Secrets;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Settings;
import io.skep.core.model.SourceSettings;
import io.skep.core.storage.SeekableInput;
import io.skep.core.storage.SourceClients;
import io.skep.core.storage.StorageSettings;
import io.skep.core.storage.StoreGate;
import io.skep.core.storage.StoreHealth;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.util.functional.CallableRaisingIOE;
import org.jspecify.annotations.Nullable;

/** A directory on HDFS or S3. Nothing is contacted before the first listing. */
final class HadoopStore implements Store {
  private static final int PAGE = 1_000;

  private final Settings server;
  private final SourceSettings source;
  private final Path root;
  private final StoreGate gate;
  private volatile @Nullable FileSystem client;

  HadoopStore(Settings server, String name, SourceSettings source, StoreHealth health) {
    this.server = server;
    this.source = source;
    this.root = new Path(source.uri());
    this.gate =
        new StoreGate(
            "@" + name, server.get(StorageSettings.STORAGE_TIMEOUT), health, this::reason);
  }

  @Override
  public Kind kind(SourcePath path) throws IOException {
    try {
      FileStatus status = request(() -> files().getFileStatus(stored(path)));
      return status.isDirectory() ? Kind.DIRECTORY : status.isFile() ? Kind.FILE : Kind.SPECIAL;
    } catch (FileNotFoundException e) {
      return Kind.MISSING;
    }
  }

  @Override
  public FileVersion file(SourcePath path) throws IOException {
    return new HadoopFile(this, path, request(() -> files().getFileStatus(stored(path))));
  }

  @Override
  public Optional<FileVersion> find(SourcePath path) throws IOException {
    try {
      FileStatus status = request(() -> files().getFileStatus(stored(path)));
      return status.isFile() ? Optional.of(new HadoopFile(this, path, status)) : Optional.empty();
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  @Override
  public boolean dropsEmptyDirectories() {
    return source.isS3();
  }

  @Override
  public void walk(SourcePath top, Predicate<SourcePath> wanted, Consumer<FileVersion> visitor)
      throws IOException {
    Deque<SourcePath> open = new ArrayDeque<>(List.of(top));
    while (!open.isEmpty()) {
      SourcePath directory = open.pop();
      Path stored = stored(directory);
      String prefix = StringUtils.stripEnd(stored.toUri().getPath(), "/") + "/";
      // An object store lists a whole tree in one request for each thousand files.
      RemoteIterator<? extends FileStatus> entries =
          request(
              () ->
                  source.isS3()
                      ? files().listFiles(stored, true)
                      : files().listStatusIterator(stored));
      Deque<FileStatus> page = new ArrayDeque<>();
      while (!page.isEmpty() || page.addAll(request(() -> nextPage(entries)))) {
        FileStatus status = page.pop();
        String full = status.getPath().toUri().getPath();
        // Hadoop resolves a ".." in an object's key.
        if (!full.startsWith(prefix)) {
          throw Failure.INVALID_INPUT.because(
              "%s holds an object whose name has '..' in it, and may lead outside the source",
              directory);
        }
        String relative = full.substring(prefix.length());
        if (Arrays.stream(relative.split("/", -1)).noneMatch(SourcePath::isHidden)) {
          SourcePath path = directory.resolve(relative);
          if (status.isDirectory()) {
            open.push(path);
          } else if (status.isFile() && wanted.test(path)) {
            visitor.accept(new HadoopFile(this, path, status));
          }
        }
      }
    }
  }

  @Override
  public MetastoreException failure(SourcePath path, Exception cause) {
    return (SourceClients.isRefusal(cause) ? Failure.REFUSED : Failure.UNAVAILABLE)
        .because("Cannot read %s: %s", path, reason(cause));
  }

  @Override
  public void close() throws IOException {
    gate.close();
    IOUtils.close(client);
  }

  /** Gives up on a source that is silent or crowded, long before Hadoop would. */
  <T> T request(CallableRaisingIOE<T> request) throws IOException {
    return gate.request(this::probe, request);
  }

  SeekableInput guard(FSDataInputStream content) {
    return gate.guard(this::probe, content);
  }

  /** The cause's message without secrets. The cause itself may quote a key, so it is dropped. */
  String reason(Throwable failure) {
    Throwable cause = ExceptionUtils.getRootCause(failure);
    // A name node appends its stack trace.
    String reason =
        requireNonNullElse(cause.getMessage(), cause.toString()).lines().findFirst().orElse("");
    return Secrets.hide(reason, Secrets.in(source.hadoop()));
  }

  synchronized FileSystem files() throws IOException {
    if (client == null) {
      try {
        client = SourceClients.open(server, source);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("the server is stopping");
      }
    }
    return client;
  }

  /** S3A answers for the root of a bucket without asking, so this asks for a file below. */
  private void probe() throws IOException {
    files().exists(stored(new SourcePath("", List.of("_probe"))));
  }

  private static List<FileStatus> nextPage(RemoteIterator<? extends FileStatus> entries)
      throws IOException {
    List<FileStatus> page = new ArrayList<>();
    while (page.size() < PAGE && entries.hasNext()) {
      page.add(entries.next());
    }
    return page;
  }

  /** Built from parts, so that a colon in a name is not taken for the end of a scheme. */
  private Path stored(SourcePath path) {
    URI uri = root.toUri();
    return new Path(
        uri.getScheme(), uri.getAuthority(), uri.getPath() + "/" + String.join("/", path.names()));
  }
}

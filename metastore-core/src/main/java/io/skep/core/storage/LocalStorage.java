package io.skep.core.storage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;

import io.skep.core.model.Caller;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This machine's files, as the server's own user. Hadoop's local file system is avoided: it starts
 * a process for each new directory, and follows links when it moves a tree across disks.
 */
record LocalStorage(Caller caller, boolean trashEnabled) implements Storage {
  private static final int MAKE_ATTEMPTS = 20;

  /** A local location with its links resolved, as far as it exists. Any other is unchanged. */
  static Location real(Location location) {
    if (!location.isLocal()) {
      return location;
    }
    try {
      Path existing = existingPart(location);
      return location.withPath(
          existing.toRealPath().resolve(existing.relativize(path(location))).toString());
    } catch (IOException | InvalidPathException e) {
      return location;
    }
  }

  static boolean isLink(Location location) {
    try {
      return Files.isSymbolicLink(path(location));
    } catch (InvalidPathException e) {
      return false;
    }
  }

  @Override
  public Optional<Entry> status(Location location) throws IOException {
    Path path = path(location);
    return Files.exists(path)
        ? Optional.of(entry(location, Files.readAttributes(path, BasicFileAttributes.class)))
        : Optional.empty();
  }

  @Override
  public FileStamp stamp(Location file) throws IOException {
    return FileStamp.of(path(file));
  }

  @Override
  public long identity(Location location) throws IOException {
    return (Long) Files.getAttribute(path(location), "unix:ino", NOFOLLOW_LINKS);
  }

  @Override
  public List<Entry> list(Location directory) throws IOException {
    List<Entry> entries = new ArrayList<>();
    if (Files.isDirectory(path(directory))) {
      try (DirectoryStream<Path> children = Files.newDirectoryStream(path(directory))) {
        for (Path child : children) {
          try {
            entries.add(
                entry(
                    directory.child(child.getFileName().toString()),
                    Files.readAttributes(child, BasicFileAttributes.class, NOFOLLOW_LINKS)));
          } catch (NoSuchFileException e) {
            // It was deleted or renamed since the directory was read.
          }
        }
      }
    }
    return entries;
  }

  @Override
  public DirectorySummary summarize(Location directory) throws IOException {
    Counter counter = new Counter(path(directory));
    Files.walkFileTree(
        path(directory), Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, counter);
    return counter.summary;
  }

  @Override
  public SeekableInput open(Location file) throws IOException {
    if (!Files.isRegularFile(path(file))) {
      throw new FileNotFoundException("there is no such file");
    }
    FileChannel channel = FileChannel.open(path(file));
    return new SeekableInput(
        Channels.newInputStream(channel), channel::position, channel::position);
  }

  @Override
  public OutputStream create(Location file) throws IOException {
    Path existing = existingPart(file.parent());
    makeDirectory(file.parent());
    return DurableOutput.create(path(file), existing);
  }

  @Override
  public void deleteFile(Location file) throws IOException {
    // If the parent is a file and not a directory, the deletion would fail.
    if (Files.isDirectory(path(file.parent()))) {
      Files.deleteIfExists(path(file));
    }
  }

  @Override
  public boolean makeDirectory(Location directory) throws IOException {
    Path path = path(directory);
    // The drop of a neighbouring partition may prune any directory on the way, at any moment.
    for (int attempt = 1; ; attempt++) {
      try {
        return makeOnce(path);
      } catch (NoSuchFileException e) {
        if (attempt == MAKE_ATTEMPTS) {
          throw e;
        }
        makeDirectory(directory.parent());
      }
    }
  }

  @Override
  public void rename(Location source, Location destination) throws IOException {
    makeDirectory(destination.parent());
    if (Files.exists(path(destination), NOFOLLOW_LINKS)) {
      throw new FileAlreadyExistsException(destination.path(), null, "it already exists");
    }
    Files.move(path(source), path(destination), ATOMIC_MOVE);
  }

  @Override
  public boolean renamesAtomically() {
    return true;
  }

  @Override
  public void delete(Location location) throws IOException {
    Files.walkFileTree(path(location), new Remover());
  }

  /** Uses Hadoop's layout, so that {@code hadoop fs -expunge} empties it. */
  @Override
  public Optional<Location> trash(Location location) {
    return Optional.of(location.withPath(System.getProperty("user.home") + "/.Trash"))
        .filter(root -> trashEnabled);
  }

  @Override
  public boolean hasTrashNearby(Location location) throws IOException {
    Optional<Location> trash = trash(location);
    return trash.isPresent()
        && Files.getFileStore(existingPart(trash.get()))
            .equals(Files.getFileStore(existingPart(location.parent())));
  }

  @Override
  public boolean moveToTrash(Location location) throws IOException {
    if (!trashEnabled || !Files.exists(path(location), NOFOLLOW_LINKS)) {
      return false;
    }
    String wanted = System.getProperty("user.home") + "/.Trash/Current" + location.path();
    Location target = location.withPath(wanted);
    for (long now = System.currentTimeMillis(); Files.exists(path(target), NOFOLLOW_LINKS); now++) {
      target = location.withPath(wanted + now);
    }
    try {
      rename(location, target);
    } catch (AtomicMoveNotSupportedException otherDisk) {
      copy(path(location), path(target));
      delete(location);
    }
    return true;
  }

  @Override
  public boolean deleteIfEmpty(Location directory) throws IOException {
    Path path = path(directory);
    if (!Files.isDirectory(path, NOFOLLOW_LINKS)) {
      return !Files.exists(path, NOFOLLOW_LINKS);
    }
    try {
      Files.deleteIfExists(path);
      return true;
    } catch (DirectoryNotEmptyException e) {
      return false;
    }
  }

  /** Judges a named caller by the permission bits, as Hive's {@code Warehouse.isWritable} does. */
  @Override
  public boolean mayWrite(Location directory) throws IOException {
    Path path = path(directory);
    if (!Files.exists(path)) {
      return true;
    }
    PosixFileAttributes attributes = Files.readAttributes(path, PosixFileAttributes.class);
    if (caller.user().isEmpty()) {
      // Root may write anywhere, but a directory that is marked read-only is meant to stay so.
      return Files.isWritable(path)
          && PosixFilePermissions.toString(attributes.permissions()).contains("w");
    }
    PosixFilePermission needed = PosixFilePermission.OTHERS_WRITE;
    if (attributes.owner().getName().equals(caller.userName())) {
      needed = PosixFilePermission.OWNER_WRITE;
    } else if (caller.groups().contains(attributes.group().getName())) {
      needed = PosixFilePermission.GROUP_WRITE;
    }
    return attributes.permissions().contains(needed);
  }

  @Override
  public boolean isRefusal(Exception failure) {
    return true;
  }

  private static boolean makeOnce(Path directory) throws IOException {
    // The usual case, in which the exception below would cost three times as much.
    if (Files.isDirectory(directory)) {
      return false;
    }
    try {
      Files.createDirectory(directory);
      return true;
    } catch (FileAlreadyExistsException e) {
      // Unlike Files.isDirectory, this tells a directory that has just gone from a file.
      boolean brokenLink = Files.isSymbolicLink(directory) && !Files.exists(directory);
      if (!brokenLink && Files.readAttributes(directory, BasicFileAttributes.class).isDirectory()) {
        return false;
      }
      throw new FileAlreadyExistsException(directory.toString(), null, "a file is in the way");
    }
  }

  private static void copy(Path source, Path target) throws IOException {
    try (Stream<Path> tree = Files.walk(source)) {
      for (Path each : tree.toList()) {
        Files.copy(each, target.resolve(source.relativize(each)), NOFOLLOW_LINKS, COPY_ATTRIBUTES);
      }
    }
  }

  private static Path existingPart(Location location) {
    Location existing = location;
    while (!existing.isRoot() && !path(existing).toFile().exists()) {
      existing = existing.parent();
    }
    return path(existing);
  }

  private static Path path(Location location) {
    return Path.of(location.path());
  }

  private static Entry entry(Location location, BasicFileAttributes attributes) {
    return new Entry(
        location,
        attributes.isDirectory(),
        attributes.size(),
        attributes.lastModifiedTime().toMillis());
  }

  /** Passes over files that vanish during the walk. */
  private static class Walker extends SimpleFileVisitor<Path> {
    @Override
    public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
      if (failure instanceof NoSuchFileException) {
        return FileVisitResult.CONTINUE;
      }
      throw failure;
    }
  }

  private static final class Counter extends Walker {
    private final Path top;
    private DirectorySummary summary = DirectorySummary.EMPTY;

    Counter(Path top) {
      this.top = top;
    }

    @Override
    public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
      return isHidden(directory) ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
      if (!isHidden(file)) {
        summary = summary.plusFile(attributes.size(), false);
      }
      return FileVisitResult.CONTINUE;
    }

    private boolean isHidden(Path path) {
      return !path.equals(top) && DirectorySummary.isHidden(path.getFileName().toString());
    }
  }

  private static final class Remover extends Walker {
    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
      Files.deleteIfExists(file);
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult postVisitDirectory(Path directory, @Nullable IOException failure)
        throws IOException {
      if (failure != null) {
        throw failure;
      }
      Files.deleteIfExists(directory);
      return FileVisitResult.CONTINUE;
    }
  }
}

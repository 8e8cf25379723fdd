package io.skep.copy.source;

import static java.util.Objects.requireNonNullElse;

import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A directory on this machine. */
record LocalStore(Path directory) implements Store {

  /** The reason without the absolute path, which means nothing to the user. */
  static String reason(Exception cause) {
    String reason = cause.getMessage();
    if (cause instanceof AccessDeniedException) {
      reason = "permission denied";
    } else if (cause instanceof NoSuchFileException) {
      reason = "it is no longer there";
    } else if (cause instanceof FileSystemException failure) {
      reason = failure.getReason();
    } else if (cause instanceof InvalidPathException) {
      reason = "the server's locale cannot spell the name. Run it in a UTF-8 locale";
    }
    return requireNonNullElse(reason, cause.getClass().getSimpleName());
  }

  @Override
  public Kind kind(SourcePath path) throws IOException {
    return Files.isDirectory(directory) ? kindOf(root().resolve(path)) : Kind.MISSING;
  }

  @Override
  public FileVersion file(SourcePath path) throws IOException {
    LocalRoot root = root();
    return LocalFile.of(root, path, root.resolve(path));
  }

  @Override
  public Optional<FileVersion> find(SourcePath path) throws IOException {
    try {
      return kind(path) == Kind.FILE ? Optional.of(file(path)) : Optional.empty();
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public boolean dropsEmptyDirectories() {
    return false;
  }

  @Override
  public void walk(SourcePath top, Predicate<SourcePath> wanted, Consumer<FileVersion> visitor)
      throws IOException {
    new LocalWalk(this, root(), wanted, visitor).run(top);
  }

  @Override
  public MetastoreException failure(SourcePath path, Exception cause) {
    boolean refusal = cause instanceof FileSystemException || cause instanceof InvalidPathException;
    return new MetastoreException(
        refusal ? Failure.REFUSED : Failure.UNAVAILABLE,
        "Cannot read %s: %s".formatted(path, reason(cause)),
        cause);
  }

  @Override
  public void close() {}

  private LocalRoot root() throws IOException {
    return new LocalRoot(directory.toRealPath());
  }

  private static Kind kindOf(Path real) throws IOException {
    BasicFileAttributes attributes;
    try {
      attributes = Files.readAttributes(real, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    } catch (NoSuchFileException e) {
      return Kind.MISSING;
    }
    if (attributes.isDirectory()) {
      return Kind.DIRECTORY;
    }
    return attributes.isRegularFile() ? Kind.FILE : Kind.SPECIAL;
  }
}

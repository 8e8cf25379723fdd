package io.skep.copy.source;

import io.skep.core.model.MetastoreException;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The storage behind one source. A path that leaves the source is a MetastoreException. */
interface Store extends Closeable {
  enum Kind {
    FILE,
    DIRECTORY,
    /** A pipe, a socket or a device. */
    SPECIAL,
    MISSING
  }

  Kind kind(SourcePath path) throws IOException;

  FileVersion file(SourcePath path) throws IOException;

  /** Empty unless a regular file has this path. */
  Optional<FileVersion> find(SourcePath path) throws IOException;

  /** Whether a directory exists only for as long as it holds a file. */
  boolean dropsEmptyDirectories();

  /**
   * Visits the wanted regular files below a directory, hidden ones aside. A file that links lead to
   * may come several times, but first under its own name.
   */
  void walk(SourcePath directory, Predicate<SourcePath> wanted, Consumer<FileVersion> visitor)
      throws IOException;

  /** Turns a failure into an error for the user, with no credential in it. */
  MetastoreException failure(SourcePath path, Exception cause);
}

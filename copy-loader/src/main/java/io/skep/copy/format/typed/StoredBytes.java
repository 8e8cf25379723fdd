package io.skep.copy.format.typed;

import io.skep.copy.batch.BadFileException;
import io.skep.core.model.MetastoreException;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** One thread's access to a file. Only here does the reader meet storage, and its IOExceptions. */
public final class StoredBytes implements Closeable {
  private final InputFile file;
  private @Nullable SeekableInputStream stream;
  private @Nullable Exception failure;
  private long heldFrom;
  private byte[] held = new byte[0];

  public StoredBytes(InputFile file) {
    this.file = file;
  }

  /** For another thread. It shares what is held, so a small file is opened only once. */
  public StoredBytes fork() {
    StoredBytes fork = new StoredBytes(file);
    fork.heldFrom = heldFrom;
    fork.held = held;
    return fork;
  }

  /** Fetches a range in one request, from which later reads are served. */
  public void hold(long from, int length) throws IOException {
    if (!holds(from, length)) {
      byte[] bytes = new byte[length];
      read(from, bytes, 0, length);
      heldFrom = from;
      held = bytes;
    }
  }

  public void read(long from, byte[] target, int offset, int length) throws IOException {
    if (holds(from, length)) {
      System.arraycopy(held, (int) (from - heldFrom), target, offset, length);
      return;
    }
    try {
      if (stream == null) {
        stream = file.newStream();
      }
      stream.seek(from);
      if (stream.readNBytes(target, offset, length) < length) {
        throw new EOFException("The file became shorter while it was read");
      }
    } catch (IOException | RuntimeException e) {
      failure = e;
      throw e;
    }
  }

  /**
   * Runs a library's code, which may read from here. Libraries wrap what they catch, and throw
   * IOExceptions of their own, so all but a failure of storage is blamed on the file.
   */
  public <T extends @Nullable Object> T parse(
      IOSupplier<T> library, Supplier<BadFileException> fault) throws IOException {
    try {
      return library.get();
    } catch (IOException | RuntimeException e) {
      if (failure instanceof IOException storage) {
        throw storage;
      } else if (failure instanceof RuntimeException storage) {
        throw storage;
      }
      for (Throwable cause : ExceptionUtils.getThrowables(e)) {
        if (cause instanceof BadFileException || cause instanceof MetastoreException) {
          throw (RuntimeException) cause;
        } else if (cause instanceof InterruptedIOException interrupted) {
          throw interrupted;
        }
      }
      throw fault.get();
    }
  }

  private boolean holds(long from, int length) {
    return from >= heldFrom && from + length <= heldFrom + held.length;
  }

  @Override
  public void close() throws IOException {
    if (stream != null) {
      stream.close();
    }
  }
}

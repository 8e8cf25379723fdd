package io.skep.copy.source;

import io.skep.copy.statement.FileFormat;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * A file as it was when it was listed. Its streams give that content, or fail with a reason that
 * the loader puts after the file's name.
 */
abstract class FileVersion implements InputFile {
  interface Reader {
    /** Reads some bytes, or returns -1. Fails if they may be of another version of the file. */
    int read(long position, byte[] into, int offset, int length) throws IOException;
  }

  record Opened(Closeable handle, Reader reader) {}

  private final SourcePath path;
  private final String uri;
  private final long size;
  private final String stamp;

  FileVersion(SourcePath path, String uri, long size, String stamp) {
    this.path = path;
    this.uri = uri;
    this.size = size;
    this.stamp = stamp;
  }

  abstract Opened open() throws IOException;

  final SourcePath path() {
    return path;
  }

  final String stamp() {
    return stamp;
  }

  final SourceFile as(FileFormat format) {
    return new SourceFile(path.toString(), uri, size, stamp, format, this, FilePart.upTo(size));
  }

  /** For comparing and hashing: its format is not real. */
  final SourceFile untyped() {
    return as(FileFormat.CSV);
  }

  static IOException changed() {
    return new IOException(
        "it changed while it was being loaded. Load it again once it is complete");
  }

  @Override
  public final long getLength() {
    return size;
  }

  @Override
  public final String location() {
    return uri;
  }

  @Override
  public final boolean exists() {
    return true;
  }

  @Override
  public final SeekableInputStream newStream() {
    try {
      return new Content(open());
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private final class Content extends SeekableInputStream {
    private final Opened file;
    private long position;

    Content(Opened file) {
      this.file = file;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void seek(long target) throws IOException {
      if (target < 0) {
        throw new EOFException("Cannot read before the start of " + path);
      }
      position = target;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      Objects.checkFromIndexSize(offset, length, into.length);
      if (length == 0) {
        return 0;
      }
      if (position >= size) {
        return -1;
      }
      int count =
          file.reader().read(position, into, offset, (int) Math.min(length, size - position));
      if (count < 0) {
        throw changed();
      }
      position += count;
      return count;
    }

    @Override
    public void close() throws IOException {
      file.handle().close();
    }
  }
}

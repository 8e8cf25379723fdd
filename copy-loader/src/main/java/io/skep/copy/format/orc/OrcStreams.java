package io.skep.copy.format.orc;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.format.typed.StoredBytes;
import io.skep.core.memory.Reservation;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;
import org.apache.orc.CompressionCodec;
import org.apache.orc.CompressionKind;
import org.apache.orc.impl.InStream;
import org.apache.orc.impl.OrcCodecPool;
import org.apache.orc.storage.common.io.DiskRangeList;
import org.jspecify.annotations.Nullable;

/** One thread's access to a file's streams, which it fetches a window at a time. */
final class OrcStreams implements Closeable {
  /** Of a file's footer or a stripe's, unpacked. */
  private static final int MAX_FOOTER_BYTES = 16 << 20;

  /** A message of two bytes is an object of forty or more. */
  private static final int HEAP_PER_FOOTER_BYTE = 40;

  private final StoredBytes file;
  private final CompressionKind kind;
  private final @Nullable CompressionCodec codec;
  private final InStream.StreamOptions options = InStream.options();

  OrcStreams(StoredBytes file, CompressionKind kind, int blockSize) {
    this.file = file;
    this.kind = kind;
    this.codec = OrcCodecPool.getCodec(kind);
    if (codec != null) {
      options.withCodec(codec).withBufferSize(blockSize);
    }
  }

  static BadFileException corrupt(String detail) {
    return new BadFileException("it is a corrupt ORC file: " + detail);
  }

  /**
   * Runs ORC's code. Unless storage fails, a failure means that this part of the file is damaged.
   */
  <T> T parse(String part, IOSupplier<T> library) throws IOException {
    return file.parse(library, () -> corrupt(part + " cannot be decoded"));
  }

  /** The memory that an open stream takes. A block that two windows share is copied. */
  long memoryOf(long length, int window) {
    return Math.min(length, window)
        + (codec == null ? 0 : options.getBufferSize() + Math.min(length, options.getBufferSize()));
  }

  InStream open(long offset, long length, int window) {
    DiskRangeList first = new Window(offset, Math.min(length, window));
    DiskRangeList last = first;
    while (last.getEnd() < offset + length) {
      DiskRangeList next =
          new Window(last.getEnd(), Math.min(offset + length - last.getEnd(), window));
      last.next = next;
      next.prev = last;
      last = next;
    }
    return codec == null ? new Plain(first, offset, length) : new Packed(first, offset, length);
  }

  /** Unpacks a footer, and reserves what its objects will take. */
  byte[] footer(long offset, long length) throws IOException {
    if (length > MAX_FOOTER_BYTES) {
      throw BadFileException.tooLarge("it has a footer", MAX_FOOTER_BYTES);
    }
    Reservation.current().grow(memoryOf(length, MAX_FOOTER_BYTES));
    InStream stream = open(offset, length, MAX_FOOTER_BYTES);
    ByteArrayOutputStream plain = new ByteArrayOutputStream();
    for (int count = stream.available(); count > 0; count = stream.available()) {
      if (count > MAX_FOOTER_BYTES - plain.size()) {
        throw BadFileException.tooLarge("it has a footer", MAX_FOOTER_BYTES);
      }
      Reservation.current().grow((long) HEAP_PER_FOOTER_BYTE * count);
      plain.write(stream.readNBytes(count));
    }
    return plain.toByteArray();
  }

  @Override
  public void close() {
    OrcCodecPool.returnCodec(kind, codec);
  }

  /** Some of ORC's decoders take the -1 at a stream's end for data, or go on reading for ever. */
  private static int beforeEnd(int result) {
    if (result < 0) {
      throw corrupt("a stream holds fewer values than it should");
    }
    return result;
  }

  private static final class Plain extends InStream.UncompressedStream {
    Plain(DiskRangeList windows, long offset, long length) {
      super("stream", windows, offset, length);
    }

    @Override
    public int read() {
      return beforeEnd(super.read());
    }

    @Override
    public int read(byte[] bytes, int start, int count) {
      return count == 0 ? 0 : beforeEnd(super.read(bytes, start, count));
    }
  }

  private final class Packed extends InStream.CompressedStream {
    Packed(DiskRangeList windows, long offset, long length) {
      super("stream", windows, offset, length, options);
    }

    @Override
    public int read() throws IOException {
      return beforeEnd(super.read());
    }

    @Override
    public int read(byte[] bytes, int start, int count) throws IOException {
      return count == 0 ? 0 : beforeEnd(super.read(bytes, start, count));
    }
  }

  /** A stream asks for each window's bytes once, as it reaches them, and keeps only the last. */
  private final class Window extends DiskRangeList {
    Window(long offset, long length) {
      super(offset, offset + length);
    }

    @Override
    public ByteBuffer getData() {
      byte[] bytes = new byte[getLength()];
      if (bytes.length > 0) {
        Uncheck.run(() -> file.read(getOffset(), bytes, 0, bytes.length));
      }
      return ByteBuffer.wrap(bytes);
    }
  }
}

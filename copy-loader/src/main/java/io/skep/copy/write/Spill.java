package io.skep.copy.write;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.Bytes;
import io.skep.copy.batch.Vector;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One thread's rows, sorted by partition through a scratch file. However many partitions there are,
 * each can then be written in turn, as files of full size.
 */
public final class Spill implements Closeable {
  private static final int MAX_SEGMENT_BYTES = 256 << 10;

  private final Path scratch;
  private final long memory;
  private final List<@Nullable ByteSink> buffers = new ArrayList<>();

  /** For each partition, the offset and length of each of its segments. */
  private final Map<Integer, ByteSink> segments = new HashMap<>();

  private @Nullable FileChannel file;
  private long length;
  private long buffered;

  public Spill(Path scratch, long memory) {
    this.scratch = scratch;
    this.memory = memory;
  }

  public void add(int partition, List<Vector> columns, int row) throws IOException {
    while (buffers.size() <= partition) {
      buffers.add(null);
    }
    ByteSink buffer = buffers.get(partition);
    if (buffer == null) {
      buffer = new ByteSink();
      buffers.set(partition, buffer);
    }
    buffered -= buffer.array().length;
    for (int i = 0; i < columns.size(); i++) {
      RowCodec.write(columns.get(i), row, buffer);
    }
    buffered += buffer.array().length;
    if (buffer.size() >= MAX_SEGMENT_BYTES) {
      flush(partition, buffer);
    } else if (buffered > memory) {
      flush();
    }
  }

  /** Ends one partition, and gives up its buffer. */
  public void finish(int partition) throws IOException {
    ByteSink buffer = buffers.set(partition, null);
    if (buffer != null) {
      buffered -= buffer.array().length;
      if (buffer.size() > 0) {
        flush(partition, buffer);
      }
    }
  }

  public void flush() throws IOException {
    for (int partition = 0; partition < buffers.size(); partition++) {
      finish(partition);
    }
    buffered = 0;
  }

  public Set<Integer> partitions() {
    return segments.keySet();
  }

  /** After {@link #flush}, any thread may call this. Each segment holds whole rows. */
  public void read(int partition, IOConsumer<ByteBuffer> reader) throws IOException {
    ByteSink index = segments.getOrDefault(partition, new ByteSink());
    for (int at = 0; at < index.size(); at += Long.BYTES + Integer.BYTES) {
      long offset = Bytes.word(index.array(), at);
      int size = (int) Bytes.word(index.array(), at + Long.BYTES);
      ByteBuffer segment = ByteBuffer.allocate(size + Long.BYTES).limit(size);
      while (segment.hasRemaining()) {
        if (requireNonNull(file).read(segment, offset + segment.position()) < 0) {
          throw new EOFException("A scratch file has been cut short");
        }
      }
      reader.accept(segment.flip());
    }
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }

  /** It is unlinked at once on Unix, so that not even a crash leaves it behind. */
  public static FileChannel newFile(Path scratch) throws IOException {
    return FileChannel.open(
        Files.createTempFile(Files.createDirectories(scratch), "rows", null),
        StandardOpenOption.READ,
        StandardOpenOption.WRITE,
        StandardOpenOption.DELETE_ON_CLOSE);
  }

  private void flush(int partition, ByteSink buffer) throws IOException {
    if (file == null) {
      file = newFile(scratch);
    }
    ByteSink index = segments.computeIfAbsent(partition, key -> new ByteSink());
    index.addLong(length);
    index.addInt(buffer.size());
    ByteBuffer bytes = ByteBuffer.wrap(buffer.array(), 0, buffer.size());
    while (bytes.hasRemaining()) {
      length += file.write(bytes);
    }
    buffer.clear();
  }
}

package io.skep.copy.key;

import io.skep.copy.write.Spill;
import io.skep.core.memory.Reservation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Arrays with a number for each row of a load, all zero at first. They take no room until they are
 * written. Those of a large load are mapped from a scratch file, and so take no heap.
 */
final class RowNumbers implements AutoCloseable {
  private static final int CHUNK_BITS = 20;
  private static final int CHUNK = 1 << CHUNK_BITS;
  private static final int MOST_ON_HEAP = 1 << 16;

  private final int rows;
  private final Path scratch;
  private final Reservation memory = Reservation.current().part().detach();
  private @Nullable FileChannel file;

  RowNumbers(int rows, Path scratch) {
    this.rows = rows;
    this.scratch = scratch;
  }

  Array newArray() {
    return new Array();
  }

  /** A mapping lasts until it is collected, so this frees its room on the disk first. */
  @Override
  public void close() {
    memory.close();
    try (FileChannel open = file) {
      if (open != null) {
        open.truncate(0);
      }
    } catch (IOException e) {
      // The file has no name any more, and goes with its mappings.
    }
  }

  private IntBuffer allocate() {
    if (rows <= MOST_ON_HEAP) {
      memory.grow((long) Integer.BYTES * rows);
      return IntBuffer.allocate(rows);
    }
    try {
      FileChannel open = file == null ? Spill.newFile(scratch) : file;
      file = open;
      long start = open.size();
      long length = (long) Integer.BYTES * Math.min(rows, CHUNK);
      // A full disk must show now. A write to a mapped hole would be a fault of the JVM's.
      ByteBuffer zeros = ByteBuffer.allocate(MOST_ON_HEAP);
      for (long written = 0; written < length; ) {
        written += open.write(zeros.clear());
      }
      return open.map(FileChannel.MapMode.READ_WRITE, start, length).asIntBuffer();
    } catch (IOException e) {
      throw KeyIndex.scratchFailure(e);
    }
  }

  final class Array {
    private final @Nullable IntBuffer[] chunks = new IntBuffer[(rows >>> CHUNK_BITS) + 1];
    private boolean written;

    boolean isUnwritten() {
      return !written;
    }

    int get(int row) {
      IntBuffer chunk = chunks[row >>> CHUNK_BITS];
      return chunk == null ? 0 : chunk.get(row & (CHUNK - 1));
    }

    void set(int row, int value) {
      IntBuffer chunk = chunks[row >>> CHUNK_BITS];
      if (chunk == null) {
        chunk = allocate();
        chunks[row >>> CHUNK_BITS] = chunk;
        written = true;
      }
      chunk.put(row & (CHUNK - 1), value);
    }

    /** Returns the sum. */
    int add(int row, int more) {
      int sum = get(row) + more;
      set(row, sum);
      return sum;
    }
  }
}

package io.skep.copy.write;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.commons.io.function.IOConsumer;
import org.apache.iceberg.io.CloseableGroup;

/** Sorts more records than memory holds, by their unsigned bytes, through scratch files. */
public final class ExternalSort implements Closeable {
  /** An array's header, and its place in the list. */
  private static final int HEAP_PER_RECORD = 32;

  private static final int MOST_RUNS = 128;
  private static final int BUFFER_BYTES = 32 << 10;

  private record Run(Path file, long records) {}

  private final Path scratch;
  private final long memory;
  private final List<byte[]> buffered = new ArrayList<>();
  private final Deque<Run> runs = new ArrayDeque<>();
  private long weight;

  public ExternalSort(Path scratch, long memory) {
    this.scratch = scratch;
    this.memory = memory;
  }

  public void add(byte[] record) throws IOException {
    buffered.add(record);
    weight += HEAP_PER_RECORD + record.length;
    if (weight > memory) {
      spill(this::drainBuffer);
    }
  }

  /** Gives every record, in order. */
  public void drain(IOConsumer<byte[]> sink) throws IOException {
    if (runs.isEmpty()) {
      drainBuffer(sink);
      return;
    }
    spill(this::drainBuffer);
    while (runs.size() > MOST_RUNS) {
      spill(this::merge);
    }
    merge(sink);
  }

  @Override
  public void close() throws IOException {
    while (!runs.isEmpty()) {
      Files.deleteIfExists(runs.pop().file());
    }
  }

  private void drainBuffer(IOConsumer<byte[]> sink) throws IOException {
    buffered.sort(Arrays::compareUnsigned);
    for (byte[] record : buffered) {
      sink.accept(record);
    }
    buffered.clear();
    weight = 0;
  }

  private void spill(IOConsumer<IOConsumer<byte[]>> source) throws IOException {
    Path file = Files.createTempFile(Files.createDirectories(scratch), "sorted", null);
    long[] records = {0};
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file), BUFFER_BYTES))) {
      source.accept(
          record -> {
            out.writeInt(record.length);
            out.write(record);
            records[0]++;
          });
    }
    runs.add(new Run(file, records[0]));
  }

  /** Merges the oldest runs, as many as it may open at once, and deletes them. */
  private void merge(IOConsumer<byte[]> sink) throws IOException {
    PriorityQueue<Cursor> heads =
        new PriorityQueue<>((one, other) -> Arrays.compareUnsigned(one.record, other.record));
    try (CloseableGroup open = new CloseableGroup()) {
      for (int i = 0; i < MOST_RUNS && !runs.isEmpty(); i++) {
        Cursor cursor = new Cursor(runs.pop());
        open.addCloseable(cursor.in);
        if (cursor.advance()) {
          heads.add(cursor);
        }
      }
      for (Cursor least = heads.poll(); least != null; least = heads.poll()) {
        sink.accept(least.record);
        if (least.advance()) {
          heads.add(least);
        }
      }
    }
  }

  private static final class Cursor {
    private final DataInputStream in;
    private long left;
    private byte[] record = {};

    Cursor(Run run) throws IOException {
      this.in =
          new DataInputStream(
              new BufferedInputStream(
                  Files.newInputStream(run.file(), StandardOpenOption.DELETE_ON_CLOSE),
                  BUFFER_BYTES));
      this.left = run.records();
    }

    boolean advance() throws IOException {
      if (left-- == 0) {
        return false;
      }
      record = new byte[in.readInt()];
      in.readFully(record);
      return true;
    }
  }
}

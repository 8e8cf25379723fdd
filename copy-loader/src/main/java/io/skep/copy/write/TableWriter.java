package io.skep.copy.write;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Vector;
import io.skep.core.memory.Reservation;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/**
 * Writes a load's rows, from several threads that each have a {@link Lane}. The first partitions
 * that appear are written as their rows come. The rest wait on disk, for {@link Lane#writeWaiting}.
 */
public final class TableWriter implements Closeable {
  private static final int DIRECT_PARTITIONS = 2;

  /** A data file's entry waits for the commit, with five maps of metrics for each column. */
  private static final int HEAP_PER_FILE = 500;

  private static final int HEAP_PER_MEASURED_COLUMN = 300;

  private final WriteSettings settings;
  private final Partitioner partitioner;
  private final long laneMemory;
  private final List<Lane> lanes;
  private final List<DataFile> written = new ArrayList<>();
  private final Reservation ofWritten = Reservation.current().part().detach();
  private @Nullable Iterator<Integer> waiting;

  /** Each lane writes files of its own. */
  public TableWriter(
      WriteSettings settings, LoadOutput output, int threads, long memory, Path scratch) {
    this(settings, output, threads, memory, scratch, false);
  }

  private TableWriter(
      WriteSettings settings,
      LoadOutput output,
      int threads,
      long memory,
      Path scratch,
      boolean share) {
    this.settings = settings;
    this.partitioner = new Partitioner(settings.spec());
    this.laneMemory = memory / threads;
    Supplier<OpenFiles> files = () -> new OpenFiles(settings, output, partitioner, this::keep);
    OpenFiles shared = files.get();
    this.lanes =
        Stream.generate(() -> new Lane(scratch, share ? shared : files.get()))
            .limit(threads)
            .toList();
  }

  /** The lanes put their row groups into the same files. End it with {@link #finish}. */
  public static TableWriter sharingFiles(
      WriteSettings settings, LoadOutput output, int threads, long memory, Path scratch) {
    return new TableWriter(settings, output, threads, memory, scratch, true);
  }

  /** Ends every lane's work on the calling thread. The check may throw. */
  public void finish(Runnable check) throws IOException {
    for (Lane lane : lanes) {
      lane.endGroups();
    }
    for (Lane lane : lanes) {
      lane.flush();
    }
    lane(0).writeWaiting(check);
  }

  public Lane lane(int thread) {
    return lanes.get(thread);
  }

  /** The calling thread's reservation takes over the memory of these entries. */
  public synchronized List<DataFile> dataFiles() {
    long bytes = ofWritten.bytes();
    ofWritten.close();
    Reservation.current().cover(bytes);
    return List.copyOf(written);
  }

  /** Files that were not finished stay as they are, for the output to remove. */
  @Override
  public void close() {
    ofWritten.close();
    for (Lane lane : lanes) {
      lane.files.close();
      IOUtils.closeQuietly(lane.spill);
      lane.codec.close();
    }
  }

  private synchronized void keep(DataFile file) {
    Map<Integer, Long> measured = file.valueCounts();
    ofWritten.grow(
        HEAP_PER_FILE
            + (measured == null ? 0L : (long) measured.size() * HEAP_PER_MEASURED_COLUMN));
    written.add(file);
  }

  private synchronized OptionalInt nextWaiting() {
    if (waiting == null) {
      waiting =
          lanes.stream()
              .flatMap(lane -> lane.spill.partitions().stream())
              .distinct()
              .sorted()
              .toList()
              .iterator();
    }
    return waiting.hasNext() ? OptionalInt.of(waiting.next()) : OptionalInt.empty();
  }

  /** One thread's share. */
  public final class Lane {
    private final Codec codec = new Codec(settings);
    private final Map<Integer, RowGroupWriter> groups = new HashMap<>();
    private final OpenFiles files;
    private final Batch gathered = Batch.of(settings.schema());
    private final Spill spill;

    private Lane(Path scratch, OpenFiles files) {
      this.files = files;
      this.spill = new Spill(scratch, laneMemory / 2);
    }

    /** Takes the rows that are not rejected. The batch has the table's columns. */
    public void write(Batch batch) throws IOException {
      List<Vector> columns = batch.columns();
      if (partitioner.isTrivial() && batch.rejectedCount() == 0) {
        write(0, columns, batch.size(), laneMemory);
        return;
      }
      int[] partitions = partitioner.assign(batch);
      long memory = partitioner.isTrivial() ? laneMemory : laneMemory / 2 / DIRECT_PARTITIONS;
      for (int direct = 0; direct < DIRECT_PARTITIONS; direct++) {
        int wanted = direct;
        int[] rows =
            IntStream.range(0, batch.size()).filter(row -> partitions[row] == wanted).toArray();
        write(
            direct,
            rows.length == batch.size() ? columns : gather(columns, rows),
            rows.length,
            memory);
      }
      for (int row = 0; row < batch.size(); row++) {
        if (partitions[row] >= DIRECT_PARTITIONS) {
          spill.add(partitions[row], columns, row);
        }
      }
    }

    /** Ends the input. */
    public void flush() throws IOException {
      spill.flush();
      finishFiles();
    }

    /** Once every lane is flushed, writes partitions until none waits. The check may throw. */
    public void writeWaiting(Runnable check) throws IOException {
      gathered.clear();
      for (OptionalInt next = nextWaiting(); next.isPresent(); next = nextWaiting()) {
        int partition = next.getAsInt();
        for (Lane lane : lanes) {
          lane.spill.read(
              partition,
              segment -> {
                check.run();
                Reservation ofSegment = Reservation.current().part();
                try (ofSegment) {
                  Batch.coverRecord(segment.remaining());
                  restore(partition, segment);
                }
              });
        }
        writeGathered(partition);
        finishFiles();
      }
    }

    private void restore(int partition, ByteBuffer segment) throws IOException {
      List<Vector> columns = gathered.columns();
      while (segment.hasRemaining()) {
        for (int i = 0; i < columns.size(); i++) {
          RowCodec.read(segment, columns.get(i));
        }
        if (gathered.addRow(0) + 1 == gathered.capacity()) {
          writeGathered(partition);
        }
      }
      if (gathered.isFull()) {
        writeGathered(partition);
      }
    }

    private void writeGathered(int partition) throws IOException {
      write(partition, gathered.columns(), gathered.size(), laneMemory);
      gathered.clear();
    }

    private List<Vector> gather(List<Vector> columns, int[] rows) {
      gathered.clear();
      for (int i = 0; i < columns.size(); i++) {
        gathered.column(i).addFrom(columns.get(i), rows, rows.length);
      }
      return gathered.columns();
    }

    private void write(int partition, List<Vector> columns, int rows, long memory)
        throws IOException {
      if (rows == 0) {
        return;
      }
      long room = files.room(partition);
      RowGroupWriter group =
          groups.computeIfAbsent(partition, key -> new RowGroupWriter(settings, codec));
      group.write(columns, rows);
      // The memory bounds a row group, whatever the table asks for.
      if (group.bytes() >= Math.min(room, settings.rowGroupBytes()) || group.weight() >= memory) {
        files.append(partition, group);
      }
    }

    private void endGroups() throws IOException {
      for (Map.Entry<Integer, RowGroupWriter> group : groups.entrySet()) {
        if (!group.getValue().isEmpty()) {
          files.append(group.getKey(), group.getValue());
        }
      }
      groups.clear();
    }

    private void finishFiles() throws IOException {
      endGroups();
      files.finish();
    }
  }
}

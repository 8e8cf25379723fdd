package io.skep.copy.pipeline;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.RowError;
import io.skep.copy.batch.Vector;
import io.skep.copy.statement.OnError;
import io.skep.copy.write.RowCodec;
import io.skep.copy.write.Spill;
import io.skep.copy.write.TableWriter;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/**
 * The rows of a load into a table with keys, which wait in scratch files until all are known. They
 * are numbered from 0 in the order of their files and lines, whichever threads read them.
 */
public final class StagedRows implements AutoCloseable {
  private static final int HEAP_PER_PART = 1_100;

  /**
   * One batch's good rows. Their lines and keys are the spill's partition, and they the next.
   *
   * @param offsets their positions in the file, less {@code first}
   */
  private record Part(
      FileScan file, long first, BitSet offsets, Spill spill, int partition, int rows) {}

  private final Schema table;
  private final Schema keys;
  private final List<Integer> keyColumns;
  private final boolean dryRun;
  private final Progress progress;
  private final List<Spill> spills;
  private final List<Part> parts = new ArrayList<>();
  private final Reservation memory = Reservation.current().part().detach();

  /** The number of each part's first row, followed by the number of rows. */
  private int[] starts = {0};

  private long staged;
  private int linesOf = -1;
  private long[] lines = {};

  StagedRows(
      Schema table, Schema keys, boolean dryRun, int threads, Path scratch, Progress progress) {
    this.table = table;
    this.keys = keys;
    this.keyColumns = keys.columns().stream().map(table.columns()::indexOf).toList();
    this.dryRun = dryRun;
    this.progress = progress;
    this.spills = Stream.generate(() -> new Spill(scratch, Long.MAX_VALUE)).limit(threads).toList();
  }

  public int size() {
    return starts[parts.size()];
  }

  /** The first row of each file that has any, followed by the number of rows. */
  public int[] fileStarts() {
    return IntStream.rangeClosed(0, parts.size())
        .filter(i -> i == 0 || i == parts.size() || parts.get(i).file() != parts.get(i - 1).file())
        .map(i -> starts[i])
        .toArray();
  }

  /** Gives the columns of the keys in order, each batch with the number of its first row. */
  public void forEach(ObjIntConsumer<Batch> sink) {
    Batch batch = newBatch(keys);
    for (int i = 0; i < parts.size(); i++) {
      read(i, false, batch, sink);
    }
  }

  /** Where a row is, for a message. */
  public String place(int row) {
    int found = Arrays.binarySearch(starts, row);
    int part = found >= 0 ? found : -found - 2;
    if (part != linesOf) {
      lines = new long[parts.get(part).rows()];
      read(
          part,
          false,
          newBatch(keys),
          (batch, first) ->
              IntStream.range(0, batch.size())
                  .forEach(at -> lines[first + at - starts[part]] = batch.line(at)));
      linesOf = part;
    }
    return "line %d of %s"
        .formatted(lines[row - starts[part]], parts.get(part).file().file().name());
  }

  @Override
  public void close() {
    spills.forEach(IOUtils::closeQuietly);
    memory.close();
  }

  RowSink sink(int thread) {
    Spill spill = spills.get(thread);
    return (file, batch) -> {
      if (batch.size() == batch.rejectedCount()) {
        return;
      }
      Vector batchLines = new Vector(Types.LongType.get());
      IntStream.range(0, batch.size()).forEach(row -> batchLines.addLong(batch.line(row)));
      List<Vector> keyed = new ArrayList<>(List.of(batchLines));
      keyColumns.forEach(column -> keyed.add(batch.column(column)));
      int partition = spill.partitions().size();
      stage(spill, partition, batch, keyed);
      if (!dryRun) {
        stage(spill, partition + 1, batch, batch.columns());
      }
      long first = batch.position(0);
      BitSet offsets = new BitSet(batch.size());
      for (int row = 0; row < batch.size(); row++) {
        offsets.set((int) (batch.position(row) - first), !batch.isRejected(row));
      }
      keep(new Part(file, first, offsets, spill, partition, offsets.cardinality()));
    };
  }

  /** Ends the input. The rows of the files that have been skipped since are dropped. */
  void finish() {
    parts.removeIf(part -> part.file().isSkipped());
    parts.sort(
        Comparator.<Part>comparingInt(it -> it.file().order()).thenComparingLong(Part::first));
    starts = new int[parts.size() + 1];
    for (int i = 0; i < parts.size(); i++) {
      starts[i + 1] = starts[i] + parts.get(i).rows();
    }
  }

  /** Counts the rejections for their files. Only those that can be shown are explained. */
  void report(KeyCheck.Rejections rejections, OnError onError, FirstErrors errors) {
    Batch batch = newBatch(keys);
    int room = onError == OnError.ABORT ? 1 : LoadResult.MAX_ERRORS;
    FileScan explained = null;
    for (int i = 0; i < parts.size(); i++) {
      FileScan file = parts.get(i).file();
      long count = IntStream.range(starts[i], starts[i + 1]).filter(rejections::has).count();
      int most = Math.max(room, file == explained ? 0 : 1);
      List<RowError> found = new ArrayList<>();
      if (count > 0 && most > 0) {
        read(
            i,
            false,
            batch,
            (rows, first) ->
                IntStream.range(0, rows.size())
                    .filter(at -> rejections.has(first + at))
                    .limit(most - found.size())
                    .forEach(at -> found.add(rejections.explain(first + at, rows, at))));
        explained = file;
        room -= found.size();
      }
      file.reject(count, found, onError == OnError.SKIP_FILE);
      if (count > 0) {
        long[] positions = rejectedPositions(i, rejections);
        memory.grow(file.records().reject(positions));
        errors.add(file, found, positions);
      }
    }
  }

  private long[] rejectedPositions(int index, KeyCheck.Rejections rejections) {
    Part part = parts.get(index);
    int[] offsets = part.offsets().stream().toArray();
    return IntStream.range(0, offsets.length)
        .filter(at -> rejections.has(starts[index] + at))
        .mapToLong(at -> part.first() + offsets[at])
        .toArray();
  }

  /** Writes the parts that no other thread has taken, without the rows that are left out. */
  void write(
      AtomicInteger next, KeyCheck.Rejections rejections, TableWriter.Lane lane, Runnable check)
      throws IOException {
    Batch batch = newBatch(table);
    for (int i = next.getAndIncrement(); i < parts.size(); i = next.getAndIncrement()) {
      if (parts.get(i).file().isSkipped()) {
        continue;
      }
      check.run();
      read(
          i,
          true,
          batch,
          (rows, first) -> {
            IntStream.range(0, rows.size())
                .filter(at -> rejections.has(first + at))
                .forEach(at -> rows.reject(at, null, null, ""));
            Uncheck.run(() -> lane.write(rows));
          });
    }
    lane.flush();
  }

  private static void stage(Spill spill, int partition, Batch batch, List<Vector> columns)
      throws IOException {
    for (int row = 0; row < batch.size(); row++) {
      if (!batch.isRejected(row)) {
        spill.add(partition, columns, row);
      }
    }
    spill.finish(partition);
  }

  private synchronized void keep(Part part) {
    staged += part.rows();
    if (staged >= Integer.MAX_VALUE) {
      throw Failure.INVALID_INPUT.because(
          "A load into a table with enabled keys takes at most %d rows. Load fewer files at a time",
          Integer.MAX_VALUE - 1);
    }
    memory.grow(HEAP_PER_PART);
    parts.add(part);
  }

  private void read(int index, boolean whole, Batch batch, ObjIntConsumer<Batch> sink) {
    progress.check();
    Part part = parts.get(index);
    Vector line = new Vector(Types.LongType.get());
    AtomicInteger first = new AtomicInteger(starts[index]);
    Runnable flush =
        () -> {
          sink.accept(batch, first.getAndAdd(batch.size()));
          batch.clear();
        };
    Reservation ofPart = Reservation.current().part();
    try (ofPart) {
      part.spill()
          .read(
              part.partition() + (whole ? 1 : 0),
              segment -> {
                Batch.coverRecord(segment.remaining());
                while (segment.hasRemaining()) {
                  if (batch.size() == batch.capacity()) {
                    flush.run();
                  }
                  if (!whole) {
                    line.truncate(0);
                    RowCodec.read(segment, line);
                  }
                  batch.addRow(whole ? 0 : line.getLong(0));
                  for (int i = 0; i < batch.columns().size(); i++) {
                    RowCodec.read(segment, batch.column(i));
                  }
                }
              });
      flush.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Batch newBatch(Schema schema) {
    return new Batch(schema.columns().stream().map(it -> new Vector(it.type())).toList());
  }
}

package io.skep.upkeep.optimize;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Bytes;
import io.skep.copy.batch.Vector;
import io.skep.copy.write.ByteSink;
import io.skep.copy.write.ExternalSort;
import io.skep.copy.write.LoadOutput;
import io.skep.copy.write.RowCodec;
import io.skep.copy.write.TableWriter;
import io.skep.copy.write.WriteSettings;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.SortOrder;

/** Writes one group's rows as new data files, in the table's sort order if it has one. */
final class GroupWriter implements Closeable {
  private final SortOrder order;
  private final WriteSettings settings;
  private final TableWriter writer;
  private final SortKeys keys;
  private final ExternalSort sort;
  private final ByteSink encoded = new ByteSink();
  private final LongAdder rows = new LongAdder();
  private final int lanes;

  GroupWriter(
      SortOrder order,
      WriteSettings settings,
      LoadOutput output,
      int lanes,
      long memory,
      Path scratch) {
    long each = order.isSorted() ? memory / 2 : memory;
    this.lanes = order.isSorted() ? 1 : lanes;
    this.order = order;
    this.settings = settings;
    this.writer = TableWriter.sharingFiles(settings, output, this.lanes, each, scratch);
    this.keys = new SortKeys(order, settings.schema());
    this.sort = new ExternalSort(scratch, each);
  }

  /** Threads that have the same lane take turns. */
  void write(Batch batch, int thread) throws IOException {
    rows.add(batch.size());
    TableWriter.Lane lane = writer.lane(thread % lanes);
    synchronized (lane) {
      if (order.isSorted()) {
        addToSort(batch);
      } else {
        lane.write(batch);
      }
    }
  }

  /** Call it once every write has returned. The check may throw. */
  List<DataFile> finish(Runnable check) throws IOException {
    if (order.isSorted()) {
      writeSorted(writer.lane(0), check);
    }
    writer.finish(check);
    List<DataFile> files = writer.dataFiles();
    if (files.stream().mapToLong(DataFile::recordCount).sum() != rows.sum()) {
      throw new IllegalStateException(
          "The new files do not hold the %d rows read".formatted(rows.sum()));
    }
    return files.stream()
        .map(file -> DataFiles.builder(settings.spec()).copy(file).withSortOrder(order).build())
        .toList();
  }

  @Override
  public void close() throws IOException {
    writer.close();
    sort.close();
  }

  private void addToSort(Batch batch) throws IOException {
    for (int row = 0; row < batch.size(); row++) {
      encoded.clear();
      keys.write(batch, row, encoded);
      int keyLength = encoded.size();
      for (Vector column : batch.columns()) {
        RowCodec.write(column, row, encoded);
      }
      // The key's length doubles as the spare bytes that RowCodec needs after a row.
      encoded.addLong(keyLength);
      sort.add(Arrays.copyOf(encoded.array(), encoded.size()));
    }
  }

  private void writeSorted(TableWriter.Lane lane, Runnable check) throws IOException {
    Batch batch = Batch.of(settings.schema());
    sort.drain(
        record -> {
          int end = record.length - Long.BYTES;
          ByteBuffer row = ByteBuffer.wrap(record, 0, end).position((int) Bytes.word(record, end));
          batch.columns().forEach(column -> RowCodec.read(row, column));
          batch.addRow(0);
          if (batch.isFull()) {
            check.run();
            lane.write(batch);
            batch.clear();
          }
        });
    lane.write(batch);
  }
}

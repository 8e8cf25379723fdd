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
  private long rows;

  GroupWriter(
      SortOrder order, WriteSettings settings, LoadOutput output, long memory, Path scratch) {
    long each = order.isSorted() ? memory / 2 : memory;
    this.order = order;
    this.settings = settings;
    this.writer = new TableWriter(settings, output, 1, each, scratch);
    this.keys = new SortKeys(order, settings.schema());
    this.sort = new ExternalSort(scratch, each);
  }

  synchronized void write(Batch batch) throws IOException {
    rows += batch.size();
    if (order.isUnsorted()) {
      writer.lane(0).write(batch);
      return;
    }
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

  /** The check may throw. */
  synchronized List<DataFile> finish(Runnable check) throws IOException {
    TableWriter.Lane lane = writer.lane(0);
    if (order.isSorted()) {
      writeSorted(lane, check);
    }
    lane.flush();
    lane.writeWaiting(check);
    List<DataFile> files = writer.dataFiles();
    if (files.stream().mapToLong(DataFile::recordCount).sum() != rows) {
      throw new IllegalStateException("The new files do not hold the %d rows read".formatted(rows));
    }
    return files.stream()
        .map(file -> DataFiles.builder(settings.spec()).copy(file).withSortOrder(order).build())
        .toList();
  }

  @Override
  public synchronized void close() throws IOException {
    writer.close();
    sort.close();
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

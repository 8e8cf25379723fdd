package io.skep.copy.write;

import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.StructLike;

/** The data file that each partition's row groups go into now. Safe for several threads. */
final class OpenFiles implements Closeable {
  private final WriteSettings settings;
  private final LoadOutput output;
  private final Partitioner partitioner;
  private final Consumer<DataFile> finished;
  private final Map<Integer, DataFileWriter> open = new HashMap<>();

  OpenFiles(
      WriteSettings settings,
      LoadOutput output,
      Partitioner partitioner,
      Consumer<DataFile> finished) {
    this.settings = settings;
    this.output = output;
    this.partitioner = partitioner;
    this.finished = finished;
  }

  /** How many bytes the partition's file lacks of its size. It makes the file if there is none. */
  synchronized long room(int partition) throws IOException {
    return settings.fileBytes() - fileOf(partition).length();
  }

  synchronized void append(int partition, RowGroupWriter rows) throws IOException {
    DataFileWriter file = fileOf(partition);
    if (file.append(rows)) {
      finished.accept(file.finish());
      open.remove(partition);
    }
  }

  synchronized void finish() throws IOException {
    for (DataFileWriter file : open.values()) {
      finished.accept(file.finish());
    }
    open.clear();
  }

  @Override
  public synchronized void close() {
    open.values().forEach(IOUtils::closeQuietly);
  }

  private DataFileWriter fileOf(int partition) throws IOException {
    DataFileWriter file = open.get(partition);
    if (file == null) {
      StructLike values = partitioner.partition(partition);
      file = new DataFileWriter(output.newDataFile(settings.spec(), values), values, settings);
      open.put(partition, file);
    }
    return file;
  }
}

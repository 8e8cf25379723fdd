package io.skep.copy.pipeline;

import io.skep.copy.batch.Batch;
import io.skep.copy.write.TableWriter;
import java.io.IOException;

/** Where one thread puts the rows that it has read. */
interface RowSink {
  /** Takes the rows that are not rejected. */
  void write(FileScan file, Batch batch) throws IOException;

  default void flush() throws IOException {}

  static RowSink into(TableWriter.Lane lane) {
    return new RowSink() {
      @Override
      public void write(FileScan file, Batch batch) throws IOException {
        lane.write(batch);
      }

      @Override
      public void flush() throws IOException {
        lane.flush();
      }
    };
  }
}

package io.skep.copy.pipeline;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.RowError;
import io.skep.copy.statement.OnError;
import java.io.IOException;
import org.apache.commons.io.function.IOConsumer;
import org.apache.iceberg.Schema;

/** Holds a load to its table's keys, which takes all its rows at once. */
public interface KeyCheck {
  /** The rows that break a key, by their numbers in {@link StagedRows}. */
  interface Rejections {
    boolean has(int row);

    /** The batch has the row's {@link #columns}, at the given place. */
    RowError explain(int row, Batch batch, int at);
  }

  /** The columns that it needs. */
  Schema columns();

  /** The rejections are valid only during the call that gets them. */
  void check(StagedRows rows, OnError onError, IOConsumer<Rejections> then) throws IOException;
}

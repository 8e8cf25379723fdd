package io.skep.copy.format.parquet;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Filler;
import io.skep.copy.format.typed.Inflation;
import io.skep.copy.format.typed.PieceMemory;
import io.skep.copy.format.typed.StoredBytes;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * Reads a file's row groups into batches.
 *
 * @param fillers for the batch's columns that the file does not fill, by their index
 */
record RowGroupScan(
    StoredBytes file, Inflation inflation, List<Target> targets, Map<Integer, Filler> fillers) {
  /** Shared among a row group's columns, so that an object store gets few requests. */
  private static final int READ_AHEAD_BYTES = 8 << 20;

  private static final int SMALL_ROW_GROUP_BYTES = 1 << 20;

  /** Calls {@code flush} when the batch is full and at the end. Returns false if that did. */
  boolean read(Footer.RowGroup group, Batch batch, BooleanSupplier flush) throws IOException {
    try (StoredBytes bytes = file.fork();
        PieceMemory memory = new PieceMemory()) {
      holdIfSmall(group, bytes);
      int leaves = targets.stream().mapToInt(target -> target.field().leafCount()).sum();
      Pages.Context context =
          new Pages.Context(bytes, memory, inflation, READ_AHEAD_BYTES / Math.max(leaves, 8));
      RowGroupReader rows = new RowGroupReader(targets, group, context);
      while (rows.hasRows()) {
        fill(batch, rows.step(batch));
        if (batch.isFull() || !rows.hasRows()) {
          Batch.coverRecord(batch.weight() / batch.size());
          if (!flush.getAsBoolean()) {
            return false;
          }
        }
      }
      return true;
    }
  }

  private static void holdIfSmall(Footer.RowGroup group, StoredBytes bytes) throws IOException {
    long start = group.chunks().stream().mapToLong(Footer.Chunk::start).min().orElse(0);
    long end = group.chunks().stream().mapToLong(c -> c.start() + c.length()).max().orElse(0);
    if (end - start <= SMALL_ROW_GROUP_BYTES) {
      bytes.hold(start, (int) (end - start));
    }
  }

  private void fill(Batch batch, int count) {
    fillers.forEach(
        (index, filler) -> {
          for (int i = 0; i < count; i++) {
            filler.addTo(batch.column(index));
          }
        });
  }
}

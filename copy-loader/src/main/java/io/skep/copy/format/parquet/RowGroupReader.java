package io.skep.copy.format.parquet;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.format.FormatReader;
import io.skep.copy.format.typed.Inflation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads the wanted columns of a row group side by side, holding one page of each. */
final class RowGroupReader {
  /** The most that one step adds to a batch, unless a single row is larger. */
  private static final long STEP_BYTES = 4L << 20;

  private final Footer.RowGroup group;
  private final Inflation inflation;
  private final List<FlatColumn> flat = new ArrayList<>();
  private final List<NestedColumn> nested = new ArrayList<>();
  private long rowsRead;

  RowGroupReader(List<Target> targets, Footer.RowGroup group, Pages.Context context)
      throws IOException {
    this.group = group;
    this.inflation = context.inflation();
    for (Target target : targets) {
      Shape shape =
          target.shape() instanceof Shape.Optional optional ? optional.present() : target.shape();
      if (shape instanceof Shape.Scalar scalar) {
        flat.add(new FlatColumn(target, scalar.leaf(), group, context));
      } else {
        nested.add(new NestedColumn(target, group, context));
      }
    }
  }

  boolean hasRows() {
    return rowsRead < group.rows();
  }

  /** Adds some rows to a batch that is not full, and returns how many. */
  int step(Batch batch) throws IOException {
    int count = affordableRows(batch);
    long before = batch.weight();
    int begun = 0;
    while (begun < count && (nested.isEmpty() || batch.weight() - before < STEP_BYTES)) {
      batch.addRow(group.rowsBefore() + ++rowsRead);
      begun++;
      if (!nested.isEmpty()) {
        readNested(batch);
      }
    }
    readFlat(batch, begun);
    if (!hasRows()) {
      for (NestedColumn column : nested) {
        column.checkEnded();
      }
    }
    return begun;
  }

  private void readNested(Batch batch) throws IOException {
    long weight = 0;
    for (NestedColumn column : nested) {
      weight = column.read(batch, weight);
    }
    inflation.add(weight);
  }

  private void readFlat(Batch batch, int count) {
    long weight = 0;
    for (FlatColumn column : flat) {
      weight += column.read(batch, count);
      // Rows that could be so large come one to a step.
      if (count == 1 && weight > FormatReader.MAX_RECORD_BYTES) {
        throw BadFileException.tooLarge("it has a row", FormatReader.MAX_RECORD_BYTES);
      }
    }
    inflation.add(weight);
  }

  /** Stays within every flat column's page, where the widest value is known. */
  private int affordableRows(Batch batch) throws IOException {
    long count = Math.min(batch.capacity() - batch.size(), group.rows() - rowsRead);
    long widestRow = 1;
    for (FlatColumn column : flat) {
      count = Math.min(count, column.column().available());
      widestRow += column.column().widest();
    }
    return (int) Math.min(count, Math.max(1, STEP_BYTES / widestRow));
  }
}

package io.skep.copy.format.parquet;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Vector;
import io.skep.copy.format.typed.Decoding;
import java.io.IOException;

/** Reads a column of scalars in bulk, and straight into the batch if it has the batch's type. */
final class FlatColumn {
  private final Target target;
  private final Leaf leaf;
  private final Column column;
  private final boolean needsCast;
  private final Vector stored;
  private final Vector uncast;

  FlatColumn(Target target, Leaf leaf, Footer.RowGroup group, Pages.Context context)
      throws IOException {
    this.target = target;
    this.leaf = leaf;
    this.column = new Column(target.field(), leaf.physical(), group, context);
    this.needsCast = !leaf.type().equals(target.input().type());
    this.stored = leaf.physical().newVector();
    this.uncast = new Vector(leaf.type());
  }

  Column column() {
    return column;
  }

  /** Adds the values of rows that the batch has begun. Returns their weight. */
  long read(Batch batch, int count) {
    Vector values = batch.column(target.index());
    int firstRow = values.size();
    long before = values.weight();
    uncast.truncate(0);
    Vector out = needsCast ? uncast : values;
    if (!readUnchanged(out, count)) {
      leaf.decoding().addEach(stored, out, batch, firstRow, target.input().column());
    }
    for (int i = 0; i < uncast.size(); i++) {
      target.add(uncast, i, batch);
    }
    return values.weight() - before;
  }

  /** False if the values were left in {@code stored}, to be decoded one by one. */
  private boolean readUnchanged(Vector out, int count) {
    stored.truncate(0);
    Decoding.Check check = leaf.decoding().unchanged();
    if (check == null) {
      column.readFlat(stored, count);
      return false;
    }
    int first = out.size();
    column.readFlat(out, count);
    if (check.passes(out, first)) {
      return true;
    }
    for (int row = first; row < out.size(); row++) {
      stored.addFrom(out, row);
    }
    out.truncate(first);
    return false;
  }
}

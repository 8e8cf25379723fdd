package io.skep.copy.format.orc;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Vector;
import io.skep.copy.format.typed.Inflation;
import io.skep.copy.format.typed.PieceMemory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.TreeReaderFactory;
import org.apache.orc.impl.TypeUtils;
import org.apache.orc.impl.reader.tree.TypeReader;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;

/** Reads the needed columns of a stripe side by side, with ORC's column readers. */
final class StripeRows {
  /** The most that one step's values take, unless a single row may take more. */
  private static final long STEP_BYTES = 8L << 20;

  /** ORC's vectors, the stored values, and what they decode to. */
  private static final int COPIES_OF_A_STEP = 4;

  /** The buffers of a column's decoders, and its lengths' survey. */
  private static final int COLUMN_BYTES = 32 << 10;

  /** Selects every row. */
  private final VectorizedRowBatch noFilter = new VectorizedRowBatch(0, 0);

  private final Map<Integer, Column> columns = new LinkedHashMap<>();
  private final OrcValues values;
  private final int step;

  private record Column(
      TypeDescription type, TypeReader reader, ColumnVector read, Vector stored) {}

  /** The types are by the columns' indexes. A step has no more rows than the limit. */
  StripeRows(
      Stripe stripe,
      Map<Integer, TypeDescription> types,
      TreeReaderFactory.Context context,
      int limit,
      PieceMemory memory,
      Inflation inflation,
      Notes notes)
      throws IOException {
    this.values = new OrcValues(stripe.offset(), notes);
    long parts =
        types.values().stream().mapToLong(type -> type.getMaximumId() - type.getId() + 1).sum();
    memory.reserve(stripe.memory() + parts * COLUMN_BYTES);
    List<Lengths> lengths = new ArrayList<>();
    for (TypeDescription type : types.values()) {
      lengths.add(new Lengths(type, stripe, inflation));
    }
    memory.reserve(lengths.stream().mapToLong(Lengths::dictionaries).sum());
    double affordable = Math.max(STEP_BYTES, 2 * weight(lengths, 1));
    int rows = limit;
    while (rows > 1 && weight(lengths, rows) > affordable) {
      rows /= 2;
    }
    this.step = rows;
    memory.reserve((long) Math.min(COPIES_OF_A_STEP * weight(lengths, step), Integer.MAX_VALUE));
    for (Map.Entry<Integer, TypeDescription> entry : types.entrySet()) {
      TypeDescription type = entry.getValue();
      TypeReader reader = TreeReaderFactory.createTreeReader(type, context);
      reader.startStripe(stripe, TypeReader.ReadPhase.ALL);
      ColumnVector read =
          TypeUtils.createColumn(type, TypeDescription.RowBatchVersion.USE_DECIMAL64, step);
      columns.put(
          entry.getKey(), new Column(type, reader, read, new Vector(OrcValues.stored(type))));
    }
  }

  /** Reads up to so many rows in place of the last ones, and returns how many. */
  int read(long most) throws IOException {
    int count = (int) Math.min(step, most);
    for (Column column : columns.values()) {
      column.read.reset();
      column.reader.nextVector(column.read, null, count, noFilter, TypeReader.ReadPhase.ALL);
      column.stored.truncate(0);
      values.add(column.type, column.read, 0, count, column.stored);
    }
    return count;
  }

  Vector stored(int column) {
    return requireNonNull(columns.get(column)).stored;
  }

  /** About how many bytes the rows that were last read take. */
  long weight() {
    return columns.values().stream().mapToLong(column -> column.stored.weight()).sum();
  }

  private static double weight(List<Lengths> columns, int rows) {
    return columns.stream().mapToDouble(column -> column.weight(rows)).sum();
  }
}

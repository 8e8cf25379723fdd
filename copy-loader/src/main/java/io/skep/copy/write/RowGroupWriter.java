package io.skep.copy.write;

import io.skep.copy.batch.Vector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.Type;

/** Encodes one thread's rows as pages, which it holds until they become a row group of a file. */
final class RowGroupWriter {
  private final WriteSettings settings;
  private final List<ColumnWriter> leaves;
  private long rows;

  RowGroupWriter(WriteSettings settings, Codec codec) {
    this.settings = settings;
    this.leaves =
        settings.parquetSchema().getColumns().stream()
            .map(column -> new ColumnWriter(column, settings, codec))
            .toList();
  }

  /** Takes the table's columns. */
  void write(List<Vector> columns, int count) {
    Entries records = Entries.ofRecords(count);
    Iterator<ColumnWriter> next = leaves.iterator();
    Iterator<Type> types = settings.parquetSchema().getFields().iterator();
    for (Vector column : stored(columns)) {
      Type type = types.next();
      if (type.isPrimitive() && !column.hasNulls()) {
        next.next().addAll(column, records);
      } else {
        shred(column, type, records, 0, count, next);
      }
    }
    rows += count;
  }

  boolean isEmpty() {
    return rows == 0;
  }

  /** What has been compressed. */
  long bytes() {
    return leaves.stream().mapToLong(ColumnWriter::bytes).sum();
  }

  long weight() {
    return leaves.stream().mapToLong(ColumnWriter::weight).sum();
  }

  /** Writes the row group, and begins the next. Returns each column's summary of it. */
  List<ChunkSummary> end(ParquetFileWriter file) throws IOException {
    List<ChunkSummary> chunks = new ArrayList<>();
    file.startBlock(rows);
    for (ColumnWriter leaf : leaves) {
      chunks.add(leaf.endChunk(file));
    }
    file.endBlock();
    rows = 0;
    return chunks;
  }

  private static void shred(
      Vector vector,
      Type type,
      Entries above,
      int level,
      int records,
      Iterator<ColumnWriter> leaves) {
    Entries entries = type.isRepetition(Type.Repetition.OPTIONAL) ? above.optional(vector) : above;
    if (type.isPrimitive()) {
      leaves.next().add(vector, entries, records);
      return;
    }
    boolean repeated = vector.layout() == Vector.Layout.REPEATED;
    GroupType group = repeated ? type.asGroupType().getType(0).asGroupType() : type.asGroupType();
    Entries inner = repeated ? entries.elements(vector, level + 1) : entries;
    Iterator<Type> types = group.getFields().iterator();
    for (Vector child : stored(vector.children())) {
      shred(child, types.next(), inner, repeated ? level + 1 : level, records, leaves);
    }
  }

  /** A field of the unknown type has no column in a file. */
  private static List<Vector> stored(List<Vector> fields) {
    return fields.stream().filter(field -> field.type().typeId() != TypeID.UNKNOWN).toList();
  }
}

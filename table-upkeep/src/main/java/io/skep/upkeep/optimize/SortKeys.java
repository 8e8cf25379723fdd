package io.skep.upkeep.optimize;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.FieldPath;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.write.ByteSink;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortField;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Encodes rows' sort fields as bytes, whose unsigned order is the table's sort order. */
final class SortKeys {
  /**
   * @param transformed holds the result of a transform; null for the column's own value
   */
  private record Part(
      SortField field,
      FieldPath source,
      Function<Object, Object> transform,
      @Nullable Vector transformed) {}

  private final List<Part> parts = new ArrayList<>();

  @SuppressWarnings("unchecked")
  SortKeys(SortOrder order, Schema schema) {
    for (SortField field : order.fields()) {
      Type type = schema.findType(field.sourceId());
      Transform<Object, Object> transform = (Transform<Object, Object>) field.transform();
      parts.add(
          new Part(
              field,
              FieldPath.of(schema, field.sourceId()),
              transform.bind(type),
              transform.isIdentity() ? null : new Vector(transform.getResultType(type))));
    }
  }

  /** No key is the beginning of another, so other bytes may follow it. */
  void write(Batch batch, int row, ByteSink out) {
    for (Part part : parts) {
      Vector values = part.source().in(batch.columns());
      int at = row;
      if (part.transformed() != null && !values.isNull(row)) {
        part.transformed().truncate(0);
        Values.add(part.transformed(), part.transform().apply(Values.get(values, row)));
        values = part.transformed();
        at = 0;
      }
      boolean nullsFirst = part.field().nullOrder() == NullOrder.NULLS_FIRST;
      out.addByte(values.isNull(at) == nullsFirst ? 0 : 1);
      if (!values.isNull(at)) {
        int start = out.size();
        writeValue(values, at, out);
        if (part.field().direction() == SortDirection.DESC) {
          for (int i = start; i < out.size(); i++) {
            out.array()[i] ^= (byte) 0xff;
          }
        }
      }
    }
  }

  private static void writeValue(Vector values, int row, ByteSink out) {
    Type.TypeID type = values.type().typeId();
    if (values.layout() == Vector.Layout.LONG) {
      long value = type == Type.TypeID.FLOAT ? (int) values.getLong(row) : values.getLong(row);
      boolean floating = type == Type.TypeID.FLOAT || type == Type.TypeID.DOUBLE;
      // The bits of a negative float grow as its value falls.
      long signed = floating && value < 0 ? value ^ Long.MAX_VALUE : value;
      out.addLong(Long.reverseBytes(signed ^ Long.MIN_VALUE));
    } else if (type == Type.TypeID.DECIMAL) {
      out.addByte(values.bytes()[values.start(row)] ^ 0x80);
      out.add(values.bytes(), values.start(row) + 1, values.end(row));
    } else {
      // Two zeros end the value, so a zero within it is followed by 0xff.
      for (int i = values.start(row); i < values.end(row); i++) {
        out.addByte(values.bytes()[i]);
        if (values.bytes()[i] == 0) {
          out.addByte(0xff);
        }
      }
      out.addByte(0);
      out.addByte(0);
    }
  }
}

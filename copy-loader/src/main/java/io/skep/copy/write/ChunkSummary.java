package io.skep.copy.write;

import java.util.stream.Stream;
import org.apache.iceberg.FieldMetrics;
import org.apache.parquet.schema.PrimitiveType;

/**
 * What a file's writer must know of one column's row groups, beyond what Parquet's footer says.
 *
 * @param entries with the nulls
 * @param footerWeight the memory that their bounds take until the file ends
 */
record ChunkSummary(PrimitiveType type, long entries, FloatBounds floats, long footerWeight) {
  ChunkSummary plus(ChunkSummary next) {
    return new ChunkSummary(
        type, entries + next.entries, floats.plus(next.floats), footerWeight + next.footerWeight);
  }

  Stream<FieldMetrics<?>> metrics() {
    return switch (type.getPrimitiveTypeName()) {
      case FLOAT, DOUBLE -> Stream.of(floats.toMetrics(type.getId().intValue(), entries));
      default -> Stream.empty();
    };
  }
}

package io.skep.upkeep.convert;

import io.skep.copy.format.typed.HybridCalendar;
import io.skep.core.memory.Reservation;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.orc.ColumnStatistics;
import org.apache.orc.DateColumnStatistics;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.StripeInformation;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;

/**
 * Refuses an ORC file whose dates or times Iceberg's readers would change. They take the hybrid
 * calendar's days for their own, and drop nanoseconds. A footer shows neither for timestamps, and
 * its bounds for them depend on the writer, so those columns are read.
 */
final class OrcTimes {
  private static final long FIRST_MICROS =
      TimeUnit.DAYS.toMicros(HybridCalendar.FIRST_GREGORIAN_DAY);

  private final Map<Integer, NestedField> fields;
  private final boolean[] included;
  private final Map<Integer, LongSummaryStatistics> ranges = new HashMap<>();

  private OrcTimes(Map<Integer, NestedField> fields, TypeDescription schema) {
    this.fields = fields;
    this.included = new boolean[schema.getMaximumId() + 1];
  }

  /** Also gives the bounds of the columns that it reads to the metrics. */
  static void check(Reader reader, Map<Integer, NestedField> fields, ColumnMetrics metrics)
      throws IOException {
    OrcTimes times = new OrcTimes(fields, reader.getSchema());
    ColumnStatistics[] statistics = reader.getStatistics();
    fields.forEach(
        (id, field) -> {
          boolean modern =
              id < statistics.length
                  && statistics[id] instanceof DateColumnStatistics dates
                  && dates.getNumberOfValues() > 0
                  && dates.getMinimumDayOfEpoch() >= HybridCalendar.FIRST_GREGORIAN_DAY;
          Type.TypeID type = field.type().typeId();
          if (type == Type.TypeID.TIMESTAMP || (type == Type.TypeID.DATE && !modern)) {
            times.include(reader.getSchema().findSubtype(id));
          }
        });
    if (!times.ranges.isEmpty()) {
      times.read(reader);
    }
    fields.forEach(
        (id, field) -> {
          LongSummaryStatistics range = times.ranges.get(id);
          if (range != null && range.getCount() > 0) {
            boolean date = field.type().typeId() == Type.TypeID.DATE;
            if (range.getMin() < (date ? HybridCalendar.FIRST_GREGORIAN_DAY : FIRST_MICROS)) {
              throw FileSummary.oldCalendar(field.name());
            }
            metrics.bound(field, range.getMin(), range.getMax());
          }
        });
  }

  private void include(TypeDescription leaf) {
    ranges.put(leaf.getId(), new LongSummaryStatistics());
    for (TypeDescription type = leaf; type != null; type = type.getParent()) {
      included[type.getId()] = true;
      // ORC reads a map only with both its keys and its values.
      if (type.getCategory() == TypeDescription.Category.MAP) {
        Arrays.fill(included, type.getId(), type.getMaximumId() + 1, true);
      }
    }
  }

  private void read(Reader reader) throws IOException {
    long largestStripe =
        reader.getStripes().stream().mapToLong(StripeInformation::getDataLength).max().orElse(0);
    Reservation.current().grow(largestStripe + 4L * reader.getCompressionSize() * ranges.size());
    TypeDescription schema = reader.getSchema();
    VectorizedRowBatch batch = schema.createRowBatch();
    try (RecordReader rows = reader.rows(reader.options().include(included))) {
      while (rows.nextBatch(batch)) {
        for (int i = 0; i < batch.cols.length; i++) {
          visit(schema.getChildren().get(i), batch.cols[i], batch.size);
        }
      }
    }
  }

  private void visit(TypeDescription type, ColumnVector vector, int count) {
    if (!included[type.getId()]) {
      return;
    }
    List<TypeDescription> children = type.getChildren();
    if (vector instanceof StructColumnVector struct) {
      for (int i = 0; i < children.size(); i++) {
        visit(children.get(i), struct.fields[i], count);
      }
    } else if (vector instanceof ListColumnVector list) {
      visit(children.get(0), list.child, list.childCount);
    } else if (vector instanceof MapColumnVector map) {
      visit(children.get(0), map.keys, map.childCount);
      visit(children.get(1), map.values, map.childCount);
    } else {
      LongSummaryStatistics range = ranges.get(type.getId());
      int distinct = vector.isRepeating ? Math.min(1, count) : count;
      for (int row = 0; range != null && row < distinct; row++) {
        if (vector.noNulls || !vector.isNull[row]) {
          range.accept(value(type, vector, row));
        }
      }
    }
  }

  private long value(TypeDescription type, ColumnVector vector, int row) {
    if (!(vector instanceof TimestampColumnVector times)) {
      return ((LongColumnVector) vector).vector[row];
    }
    if (times.nanos[row] % FileSummary.NANOS_PER_MICRO != 0) {
      throw FileSummary.nanoseconds(Objects.requireNonNull(fields.get(type.getId())).name());
    }
    long second = Math.floorDiv(times.time[row], TimeUnit.SECONDS.toMillis(1));
    return TimeUnit.SECONDS.toMicros(second) + times.nanos[row] / FileSummary.NANOS_PER_MICRO;
  }
}

package io.skep.upkeep.convert;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.MetricsModes.MetricsMode;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Gathers one file's metrics. Iceberg's own collectors trust a footer as if Iceberg had written it:
 * they add up unknown null counts, and pass over a row group without bounds. A wrong metric makes
 * readers skip rows, so here whatever is in doubt is left out.
 */
final class ColumnMetrics {
  private final Map<Integer, MetricsMode> modes;
  private final Map<Integer, Long> sizes = new HashMap<>();
  private final Map<Integer, Long> values = new HashMap<>();
  private final Map<Integer, Long> nulls = new HashMap<>();
  private final Map<Integer, ByteBuffer> lower = new HashMap<>();
  private final Map<Integer, ByteBuffer> upper = new HashMap<>();

  ColumnMetrics(Map<Integer, MetricsMode> modes) {
    this.modes = modes;
  }

  /** The mode of each field that has metrics. Those in lists and maps have none. */
  static Map<Integer, MetricsMode> modes(Schema schema, Map<String, String> properties) {
    MetricsConfig config = MetricsConfig.from(properties, schema, SortOrder.unsorted());
    Map<Integer, MetricsMode> modes = new HashMap<>();
    for (int id : schema.idToName().keySet()) {
      MetricsMode mode = config.columnMode(schema.findColumnName(id));
      if (schema.accessorForField(id) != null && !mode.equals(MetricsModes.None.get())) {
        modes.put(id, mode);
      }
    }
    return modes;
  }

  /** The null count is negative if it is unknown. */
  void count(NestedField field, long size, long valueCount, long nullCount) {
    if (modes.containsKey(field.fieldId())) {
      sizes.put(field.fieldId(), size);
      values.put(field.fieldId(), valueCount);
      if (nullCount >= 0) {
        nulls.put(field.fieldId(), nullCount);
      }
    }
  }

  /** Numbers may be of any class. Bytes are buffers, and dates and times are counts since 1970. */
  void bound(NestedField field, @Nullable Object least, @Nullable Object most) {
    MetricsMode mode = modes.get(field.fieldId());
    if (mode == null
        || mode.equals(MetricsModes.Counts.get())
        || isUnsure(least)
        || isUnsure(most)) {
      return;
    }
    int length = mode instanceof MetricsModes.Truncate cut ? cut.length() : Integer.MAX_VALUE;
    Object from = bound(field.type(), least, length, true);
    Object to = bound(field.type(), most, length, false);
    if (from != null && to != null) {
      lower.put(field.fieldId(), Conversions.toByteBuffer(field.type(), from));
      upper.put(field.fieldId(), Conversions.toByteBuffer(field.type(), to));
    }
  }

  Metrics of(long rows) {
    return new Metrics(rows, sizes, values, nulls, null, lower, upper);
  }

  /** Bytes that are not UTF-8 decode to a character that sorts elsewhere. */
  private static boolean isUnsure(@Nullable Object bound) {
    return (bound instanceof Number number && Double.isNaN(number.doubleValue()))
        || (bound instanceof String text && text.indexOf(0xFFFD) >= 0);
  }

  private static @Nullable Object bound(
      Type type, @Nullable Object value, int length, boolean lower) {
    if (value instanceof String text) {
      return lower
          ? UnicodeUtil.truncateStringMin(text, length)
          : UnicodeUtil.truncateStringMax(text, length);
    }
    if (value instanceof ByteBuffer bytes) {
      return lower
          ? BinaryUtil.truncateBinaryMin(bytes, length)
          : BinaryUtil.truncateBinaryMax(bytes, length);
    }
    if (!(value instanceof Number number)) {
      return value;
    }
    // Iceberg sorts -0 before 0, and writers need not.
    double real =
        number.doubleValue() == 0 ? Math.copySign(0.0, lower ? -1 : 1) : number.doubleValue();
    return switch (type.typeId()) {
      case INTEGER, DATE -> (Object) number.intValue();
      case LONG, TIMESTAMP -> (Object) number.longValue();
      case FLOAT -> (Object) (float) real;
      case DOUBLE -> (Object) real;
      default ->
          ((BigDecimal) number)
              .setScale(
                  ((Types.DecimalType) type).scale(),
                  lower ? RoundingMode.FLOOR : RoundingMode.CEILING);
    };
  }
}

package io.skep.upkeep.convert;

import io.skep.iceberg.IcebergTypes;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type.Repetition;
import org.jspecify.annotations.Nullable;

/** A Parquet schema as Iceberg's readers see it. Leaves are numbered as in a row group. */
final class ParquetColumns {
  private int leaves;

  private ParquetColumns() {}

  static List<FileColumn> of(MessageType schema) {
    return new ParquetColumns().fields(schema);
  }

  private List<FileColumn> fields(GroupType group) {
    List<FileColumn> fields = new ArrayList<>();
    for (org.apache.parquet.schema.Type field : group.getFields()) {
      FileColumn column = column(field.getName(), field);
      fields.add(
          field.isRepetition(Repetition.REPEATED)
              ? unreadable(column.name(), "a repeated field outside a list", column.children())
              : column);
    }
    return fields;
  }

  private FileColumn column(String name, org.apache.parquet.schema.Type field) {
    Integer id = field.getId() == null ? null : field.getId().intValue();
    LogicalTypeAnnotation annotation = field.getLogicalTypeAnnotation();
    if (field.isPrimitive()) {
      PrimitiveType leaf = field.asPrimitiveType();
      String storedAs = leaf.getPrimitiveTypeName() + (annotation == null ? "" : " " + annotation);
      return new FileColumn(
          name, FileColumn.Kind.LEAF, typeOf(leaf), storedAs, id, leaves++, List.of());
    }
    GroupType group = field.asGroupType();
    if (annotation == null) {
      return FileColumn.nested(name, FileColumn.Kind.STRUCT, id, fields(group));
    }
    boolean repeats =
        group.getFieldCount() == 1 && group.getType(0).isRepetition(Repetition.REPEATED);
    if (repeats && annotation.equals(LogicalTypeAnnotation.listType())) {
      FileColumn element = column("element", ParquetSchemaUtil.determineListElementType(group));
      return FileColumn.nested(name, FileColumn.Kind.LIST, id, List.of(element));
    }
    if (repeats
        && annotation.equals(LogicalTypeAnnotation.mapType())
        && group.getType(0) instanceof GroupType entry
        && entry.getFieldCount() == 2) {
      List<FileColumn> pair =
          List.of(column("key", entry.getType(0)), column("value", entry.getType(1)));
      return FileColumn.nested(name, FileColumn.Kind.MAP, id, pair);
    }
    return unreadable(name, "an irregular " + annotation, fields(group));
  }

  private static FileColumn unreadable(String name, String storedAs, List<FileColumn> children) {
    return new FileColumn(name, FileColumn.Kind.LEAF, null, storedAs, null, -1, children);
  }

  /**
   * Iceberg's filters take a row group's statistics at face value. So they would skip rows of a
   * timestamp that is not in microseconds, and fail on text that is not marked as text.
   */
  private static @Nullable Type typeOf(PrimitiveType leaf) {
    LogicalTypeAnnotation annotation = leaf.getLogicalTypeAnnotation();
    if (annotation instanceof DecimalLogicalTypeAnnotation decimal) {
      return HiveTypes.decimal(decimal.getPrecision(), decimal.getScale());
    }
    if (annotation instanceof TimestampLogicalTypeAnnotation time) {
      return time.getUnit() == LogicalTypeAnnotation.TimeUnit.MICROS
          ? IcebergTypes.timestamp(false, time.isAdjustedToUTC())
          : null;
    }
    if (LogicalTypeAnnotation.stringType().equals(annotation)) {
      return Types.StringType.get();
    }
    if (LogicalTypeAnnotation.dateType().equals(annotation)) {
      return Types.DateType.get();
    }
    if (annotation != null
        && !(annotation instanceof IntLogicalTypeAnnotation it && it.isSigned())) {
      return null;
    }
    return switch (leaf.getPrimitiveTypeName()) {
      case BOOLEAN -> Types.BooleanType.get();
      case INT32 -> Types.IntegerType.get();
      case INT64 -> Types.LongType.get();
      case INT96 -> Types.TimestampType.withZone();
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case BINARY -> Types.BinaryType.get();
      case FIXED_LEN_BYTE_ARRAY -> null;
    };
  }
}

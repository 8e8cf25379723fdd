package io.skep.upkeep.convert;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.format.FormatReader;
import io.skep.copy.format.avro.AvroContainer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** An Avro schema as Iceberg's readers see it in a file, and as Hive sees it in a definition. */
final class AvroColumns {
  private static final int MOST_FIELDS = 100_000;

  private int fields;

  private AvroColumns() {}

  /** Refuses all but a record of bounded depth and size. A named type may hold itself. */
  static Schema parse(String json) {
    Schema schema = AvroContainer.parse(json);
    if (schema.getType() != Schema.Type.RECORD) {
      throw new BadFileException("its rows are not records");
    }
    of(schema);
    return schema;
  }

  static List<FileColumn> of(Schema record) {
    return new AvroColumns().column("", null, record, 0).children();
  }

  /** The columns that Hive's SerDe derives. */
  static List<FieldSchema> declared(Schema record) {
    return record.getFields().stream()
        .map(it -> new FieldSchema(HiveSchema.lower(it.name()), hiveType(it.schema()), it.doc()))
        .toList();
  }

  /** The columns that have, or hold a field that has, an alias or a default other than NULL. */
  static Set<String> defaulted(Schema record) {
    return record.getFields().stream()
        .filter(AvroColumns::isDefaulted)
        .map(it -> HiveSchema.lower(it.name()))
        .collect(toSet());
  }

  static boolean holdsDate(Schema schema) {
    return schema.getLogicalType() instanceof LogicalTypes.Date
        || parts(schema).anyMatch(AvroColumns::holdsDate);
  }

  private static boolean isDefaulted(Schema.Field field) {
    return !field.aliases().isEmpty()
        || (field.hasDefaultValue() && !JsonProperties.NULL_VALUE.equals(field.defaultVal()))
        || holdsDefaulted(field.schema());
  }

  private static boolean holdsDefaulted(Schema schema) {
    return schema.getType() == Schema.Type.RECORD
        ? schema.getFields().stream().anyMatch(AvroColumns::isDefaulted)
        : parts(schema).anyMatch(AvroColumns::holdsDefaulted);
  }

  private static Stream<Schema> parts(Schema schema) {
    return switch (schema.getType()) {
      case RECORD -> schema.getFields().stream().map(Schema.Field::schema);
      case ARRAY -> Stream.of(schema.getElementType());
      case MAP -> Stream.of(schema.getValueType());
      case UNION -> schema.getTypes().stream();
      default -> Stream.of();
    };
  }

  private static Schema withoutNull(Schema schema) {
    return schema.isUnion() && AvroSchemaUtil.isOptionSchema(schema)
        ? parts(schema).filter(it -> it.getType() != Schema.Type.NULL).findFirst().orElse(schema)
        : schema;
  }

  private FileColumn column(String name, @Nullable Object idProperty, Schema nullable, int depth) {
    if (depth > FormatReader.MAX_DEPTH || ++fields > MOST_FIELDS) {
      throw new BadFileException("its schema holds itself, or is too large");
    }
    Schema schema = withoutNull(nullable);
    Integer id = idProperty instanceof Number number ? number.intValue() : null;
    List<FileColumn> children = new ArrayList<>();
    switch (schema.getType()) {
      case RECORD -> {
        for (Schema.Field field : schema.getFields()) {
          children.add(
              column(
                  field.name(),
                  field.getObjectProp(AvroSchemaUtil.FIELD_ID_PROP),
                  field.schema(),
                  depth + 1));
        }
        return FileColumn.nested(name, FileColumn.Kind.STRUCT, id, children);
      }
      case ARRAY -> {
        children.add(
            column(
                "element",
                schema.getObjectProp(AvroSchemaUtil.ELEMENT_ID_PROP),
                schema.getElementType(),
                depth + 1));
        return FileColumn.nested(name, FileColumn.Kind.LIST, id, children);
      }
      case MAP -> {
        children.add(
            column(
                "key",
                schema.getObjectProp(AvroSchemaUtil.KEY_ID_PROP),
                Schema.create(Schema.Type.STRING),
                depth + 1));
        children.add(
            column(
                "value",
                schema.getObjectProp(AvroSchemaUtil.VALUE_ID_PROP),
                schema.getValueType(),
                depth + 1));
        return FileColumn.nested(name, FileColumn.Kind.MAP, id, children);
      }
      default -> {
        parts(schema).forEach(branch -> column(name, null, branch, depth + 1));
        String storedAs =
            Objects.requireNonNullElse(
                schema.getProp(LogicalType.LOGICAL_TYPE_PROP), schema.getType().getName());
        return new FileColumn(
            name, FileColumn.Kind.LEAF, typeOf(schema), "Avro's " + storedAs, id, fields, children);
      }
    }
  }

  /**
   * Timestamps are left out: Hive and Spark store instants, but Iceberg's readers disagree on the
   * zone of a type that Iceberg did not write. Only some of them read an enum.
   */
  private static @Nullable Type typeOf(Schema schema) {
    LogicalType logical = schema.getLogicalType();
    if (logical instanceof LogicalTypes.Decimal decimal) {
      return HiveTypes.decimal(decimal.getPrecision(), decimal.getScale());
    }
    if (logical != null) {
      return logical instanceof LogicalTypes.Date ? Types.DateType.get() : null;
    }
    return switch (schema.getType()) {
      case BOOLEAN -> Types.BooleanType.get();
      case INT -> Types.IntegerType.get();
      case LONG -> Types.LongType.get();
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case STRING -> Types.StringType.get();
      case BYTES -> Types.BinaryType.get();
      default -> null;
    };
  }

  private static String hiveType(Schema nullable) {
    Schema schema = withoutNull(nullable);
    String logical = Objects.toString(schema.getProp(LogicalType.LOGICAL_TYPE_PROP), "");
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      return "decimal(%d,%d)".formatted(decimal.getPrecision(), decimal.getScale());
    }
    if (logical.startsWith("timestamp") || logical.equals("date") || logical.equals("char")) {
      return StringUtils.substringBefore(logical, '-');
    }
    return switch (schema.getType()) {
      case RECORD ->
          schema.getFields().stream()
              .map(it -> "`" + it.name().replace("`", "``") + "`:" + hiveType(it.schema()))
              .collect(joining(",", "struct<", ">"));
      case ARRAY -> "array<" + hiveType(schema.getElementType()) + ">";
      case MAP -> "map<string," + hiveType(schema.getValueType()) + ">";
      case LONG -> "bigint";
      case BYTES, FIXED -> "binary";
      case ENUM -> "string";
      default -> schema.getType().getName();
    };
  }
}

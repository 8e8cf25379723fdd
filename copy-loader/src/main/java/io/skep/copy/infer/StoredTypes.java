package io.skep.copy.infer;

import io.skep.copy.convert.WallClock;
import io.skep.iceberg.IcebergTypes;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Makes the types that files have into ones that a table can take. */
final class StoredTypes {
  /** Iceberg has nanoseconds only from format version 3, which fewer engines read. */
  enum Precision {
    MICROS,
    AS_FOUND,
    NANOS
  }

  private StoredTypes() {}

  /** A field that has had no value becomes a string, which takes any that may come. */
  static Type of(Type found, Precision precision) {
    return map(
        found,
        type ->
            switch (type.typeId()) {
              case UNKNOWN -> Types.StringType.get();
              case TIMESTAMP, TIMESTAMP_NANO ->
                  precision == Precision.AS_FOUND
                      ? type
                      : IcebergTypes.timestamp(
                          precision == Precision.NANOS, WallClock.isZoned(type));
              default -> type;
            });
  }

  static boolean has(Type type, Type.TypeID wanted) {
    return type.isNestedType()
        ? type.asNestedType().fields().stream().anyMatch(field -> has(field.type(), wanted))
        : type.typeId() == wanted;
  }

  /** The field and all the fields of structs inside it. */
  static int count(Type type) {
    int inside =
        type.isNestedType()
            ? type.asNestedType().fields().stream().mapToInt(it -> count(it.type())).sum()
            : 0;
    return type.isStructType() ? 1 + inside : Math.max(1, inside);
  }

  /** Changes each type that is not nested. */
  static Type map(Type type, UnaryOperator<Type> change) {
    if (type.isStructType()) {
      return Types.StructType.of(
          type.asStructType().fields().stream()
              .map(it -> NestedField.from(it).ofType(map(it.type(), change)).build())
              .toList());
    }
    if (type.isMapType()) {
      Types.MapType map = type.asMapType();
      return Types.MapType.ofOptional(
          0, 1, map(map.keyType(), change), map(map.valueType(), change));
    }
    return type.isListType()
        ? Types.ListType.ofOptional(0, map(type.asListType().elementType(), change))
        : change.apply(type);
  }
}

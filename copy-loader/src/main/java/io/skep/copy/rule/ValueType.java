package io.skep.copy.rule;

import java.util.Locale;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * An expression's type.
 *
 * @param whole for an exact number, the digits before the point. They decide a quotient's scale
 * @param stored the Iceberg type, if the value is read from a column
 */
record ValueType(Kind kind, int whole, int scale, @Nullable Type stored) {
  static final int MAX_DIGITS = 38;
  static final ValueType BOOLEAN = of(Kind.BOOLEAN);
  static final ValueType INT = exact(Kind.INTEGER, 10, 0);
  static final ValueType BIGINT = exact(Kind.INTEGER, 19, 0);
  static final ValueType DOUBLE = of(Kind.DOUBLE);
  static final ValueType STRING = of(Kind.STRING);
  static final ValueType DATE = of(Kind.DATE);
  static final ValueType TIMESTAMP = of(Kind.TIMESTAMP);

  static ValueType of(Kind kind) {
    return kind == Kind.INTEGER ? BIGINT : new ValueType(kind, 0, 0, null);
  }

  static ValueType exact(Kind kind, int whole, int scale) {
    return new ValueType(kind, Math.min(whole, MAX_DIGITS), Math.min(scale, MAX_DIGITS), null);
  }

  static ValueType of(Type type) {
    ValueType plain =
        switch (type.typeId()) {
          case BOOLEAN -> BOOLEAN;
          case INTEGER -> INT;
          case LONG -> BIGINT;
          case FLOAT -> of(Kind.FLOAT);
          case DOUBLE -> DOUBLE;
          case DECIMAL -> {
            Types.DecimalType decimal = (Types.DecimalType) type;
            yield exact(Kind.DECIMAL, decimal.precision() - decimal.scale(), decimal.scale());
          }
          case STRING, UUID -> STRING;
          case BINARY, FIXED, GEOMETRY, GEOGRAPHY -> of(Kind.BINARY);
          case DATE -> DATE;
          case TIME -> of(Kind.TIME);
          case TIMESTAMP, TIMESTAMP_NANO -> TIMESTAMP;
          case UNKNOWN -> of(Kind.NULL);
          case STRUCT, LIST, MAP, VARIANT -> of(Kind.NESTED);
        };
    return new ValueType(plain.kind, plain.whole, plain.scale, type);
  }

  String label() {
    return kind == Kind.NESTED && stored != null
        ? stored.typeId().name().toLowerCase(Locale.ROOT)
        : kind.label();
  }
}

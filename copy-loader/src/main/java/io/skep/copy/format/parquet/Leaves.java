package io.skep.copy.format.parquet;

import static io.skep.copy.format.typed.Decoding.asStored;
import static io.skep.copy.format.typed.Decoding.decoded;
import static org.apache.parquet.format.Type.BYTE_ARRAY;
import static org.apache.parquet.format.Type.INT32;
import static org.apache.parquet.format.Type.INT64;

import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.format.typed.DecimalDecodings;
import io.skep.copy.format.typed.Decoding;
import io.skep.copy.format.typed.TimeDecodings;
import io.skep.core.model.Names;
import java.math.BigDecimal;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.types.EdgeAlgorithm;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.GeographyType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimestampType;
import org.jspecify.annotations.Nullable;

/** Finds the Iceberg type that holds a Parquet column's values. */
record Leaves(TimeDecodings times) {
  private static final int UUID_BYTES = 16;
  private static final int UNSIGNED_LONG_DIGITS = 20;

  /** The type that is wanted, if known, only settles how timestamps are read. */
  Leaf of(Field field, @Nullable Type wanted) {
    Physical physical = Physical.of(field.element());
    LogicalType logical = Annotations.of(field.element());
    Decoding decoding =
        logical == null ? bare(field, physical, wanted) : typed(field, physical, logical, wanted);
    if (decoding == null) {
      throw Faults.corrupt(
          "the logical type of %s does not suit %s"
              .formatted(Names.abbreviate(field.name()), physical.type()));
    }
    return new Leaf(
        logical != null && logical.isSetDECIMAL() ? physical.asDecimal() : physical, decoding);
  }

  private Decoding bare(Field field, Physical physical, @Nullable Type wanted) {
    return switch (physical.type()) {
      case BOOLEAN -> asStored(Types.BooleanType.get());
      case INT32 -> asStored(Types.IntegerType.get());
      case INT64 -> asStored(Types.LongType.get());
      case FLOAT -> asStored(Types.FloatType.get());
      case DOUBLE -> asStored(Types.DoubleType.get());
      case BYTE_ARRAY -> asStored(Types.BinaryType.get());
      case FIXED_LEN_BYTE_ARRAY -> asStored(Types.FixedType.ofLength(physical.width()));
      case INT96 -> times.int96(field.name(), wanted);
    };
  }

  private @Nullable Decoding typed(
      Field field, Physical physical, LogicalType logical, @Nullable Type wanted) {
    boolean bytes = physical.type() == BYTE_ARRAY;
    return switch (logical.getSetField()) {
      case STRING, ENUM, JSON -> physical.number() ? null : Decoding.TEXT;
      case BSON -> bytes ? asStored(Types.BinaryType.get()) : null;
      case INTEGER -> integer(physical, logical.getINTEGER());
      case DECIMAL -> decimal(physical, logical.getDECIMAL());
      case DATE -> physical.type() == INT32 ? times.date() : null;
      case TIME -> time(physical, logical.getTIME());
      case TIMESTAMP -> timestamp(field, physical, logical.getTIMESTAMP(), wanted);
      case UUID -> physical.isFixed(UUID_BYTES) ? asStored(Types.UUIDType.get()) : null;
      case FLOAT16 ->
          physical.isFixed(Short.BYTES) ? decoded(Types.FloatType.get(), Leaves::addFloat16) : null;
      case GEOMETRY ->
          bytes ? asStored(Types.GeometryType.of(crs(logical.getGEOMETRY().getCrs()))) : null;
      case GEOGRAPHY -> bytes ? asStored(geography(logical.getGEOGRAPHY())) : null;
      case UNKNOWN ->
          decoded(
              Types.UnknownType.get(),
              (from, row, to) -> {
                throw new BadValueException("it is in a column of the null type");
              });
      case LIST, MAP, VARIANT -> null;
    };
  }

  private static @Nullable Decoding decimal(Physical physical, DecimalType decimal) {
    return switch (physical.type()) {
      case INT32, INT64, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY ->
          DecimalDecodings.of(
              decimal.getPrecision(), decimal.getScale(), physical.asDecimal().number());
      default -> null;
    };
  }

  private @Nullable Decoding time(Physical physical, TimeType time) {
    TimeUnit unit = unit(time.getUnit());
    return unit == null || physical.type() != (unit == TimeUnit.MILLISECONDS ? INT32 : INT64)
        ? null
        : times.time(unit);
  }

  private @Nullable Decoding timestamp(
      Field field, Physical physical, TimestampType timestamp, @Nullable Type wanted) {
    TimeUnit unit = unit(timestamp.getUnit());
    return unit == null || physical.type() != INT64
        ? null
        : times.timestamp(field.name(), unit, timestamp.isIsAdjustedToUTC(), wanted);
  }

  private static @Nullable TimeUnit unit(org.apache.parquet.format.TimeUnit unit) {
    if (unit.isSetMILLIS()) {
      return TimeUnit.MILLISECONDS;
    }
    return unit.isSetMICROS()
        ? TimeUnit.MICROSECONDS
        : unit.isSetNANOS() ? TimeUnit.NANOSECONDS : null;
  }

  private static @Nullable Decoding integer(Physical physical, IntType type) {
    if (physical.type() == INT32) {
      return type.isIsSigned() || type.getBitWidth() < Integer.SIZE
          ? asStored(Types.IntegerType.get())
          : decoded(
              Types.LongType.get(), (from, row, to) -> to.addLong(from.getLong(row) & 0xffffffffL));
    }
    if (physical.type() != INT64) {
      return null;
    }
    return type.isIsSigned()
        ? asStored(Types.LongType.get())
        : decoded(Types.DecimalType.of(UNSIGNED_LONG_DIGITS, 0), Leaves::addUnsigned);
  }

  private static void addUnsigned(Vector from, int row, Vector to) {
    long value = from.getLong(row);
    if (value >= 0) {
      Values.addUnscaled(to, value);
    } else {
      Values.add(to, new BigDecimal(Long.toUnsignedString(value)));
    }
  }

  private static void addFloat16(Vector from, int row, Vector to) {
    int bits = Slice.intAt(from.bytes(), from.start(row));
    int exponent = (bits >> 10) & 0x1f;
    int fraction = bits & 0x3ff;
    float magnitude =
        switch (exponent) {
          case 0 -> Math.scalb((float) fraction, -24);
          case 0x1f -> fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN;
          default -> Math.scalb((float) (fraction | 0x400), exponent - 25);
        };
    to.addLong(Float.floatToIntBits((bits & 0x8000) == 0 ? magnitude : -magnitude));
  }

  private static Type geography(GeographyType type) {
    return Types.GeographyType.of(
        crs(type.getCrs()),
        type.isSetAlgorithm() ? EdgeAlgorithm.fromName(type.getAlgorithm().name()) : null);
  }

  private static String crs(@Nullable String name) {
    return name == null || name.isEmpty() ? Types.GeometryType.DEFAULT_CRS : name;
  }
}

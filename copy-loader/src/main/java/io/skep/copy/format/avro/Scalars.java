package io.skep.copy.format.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.format.typed.DecimalDecodings;
import io.skep.copy.format.typed.Decoding;
import io.skep.copy.format.typed.FileColumn.Meaning;
import io.skep.copy.format.typed.TimeDecodings;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Avro's types that hold no others. As its specification says, an unknown logical type is ignored.
 */
record Scalars(TimeDecodings times) {
  private static final int MAX_DECIMAL_BYTES = 1_000;

  /** The name is the field's, for messages. */
  Node of(String name, Schema schema) {
    return switch (schema.getType()) {
      case BOOLEAN ->
          Node.ofLong(
              plain(Types.BooleanType.get()),
              (in, out) -> out.addLong(in.decoder.readBoolean() ? 1 : 0));
      case INT -> Node.ofLong(ofInt(schema), (in, out) -> out.addLong(in.decoder.readInt()));
      case LONG ->
          Node.ofLong(ofLong(name, schema), (in, out) -> out.addLong(in.decoder.readLong()));
      case FLOAT ->
          Node.ofLong(
              plain(Types.FloatType.get()),
              (in, out) -> out.addLong(Float.floatToIntBits(in.decoder.readFloat())));
      case DOUBLE ->
          Node.ofLong(
              plain(Types.DoubleType.get()),
              (in, out) -> out.addLong(Double.doubleToLongBits(in.decoder.readDouble())));
      case STRING -> Node.ofBytes(Meaning.of(Decoding.TEXT), Scalars::readBytes);
      case BYTES -> Node.ofBytes(ofBytes(schema, Types.BinaryType.get()), Scalars::readBytes);
      case FIXED -> fixed(schema);
      case ENUM -> symbols(schema);
      default -> Node.ofLong(Meaning.of(Decoding.NULLS), (in, out) -> out.addNull());
    };
  }

  private static void readBytes(Cursor in, Vector out) throws IOException {
    in.addBytes(in.decoder.readLong(), out);
  }

  private static Node fixed(Schema schema) {
    int size = schema.getFixedSize();
    return Node.ofBytes(
        ofBytes(schema, Types.FixedType.ofLength(size)), (in, out) -> in.addBytes(size, out));
  }

  private static Node symbols(Schema schema) {
    byte[][] symbols =
        schema.getEnumSymbols().stream().map(it -> it.getBytes(UTF_8)).toArray(byte[][]::new);
    return Node.ofBytes(
        plain(Types.StringType.get()),
        (in, out) -> {
          byte[] symbol = symbols[in.index(symbols.length)];
          in.weigh(symbol.length);
          out.addBytes(symbol);
        });
  }

  private Meaning ofInt(Schema schema) {
    return switch (logicalName(schema)) {
      case "date" -> Meaning.of(times.date());
      case "time-millis" -> Meaning.of(times.time(TimeUnit.MILLISECONDS));
      default -> plain(Types.IntegerType.get());
    };
  }

  private Meaning ofLong(String name, Schema schema) {
    String logical = logicalName(schema);
    // Iceberg marks its timestamps without a zone so.
    boolean instant =
        !logical.startsWith("local-")
            && !Boolean.FALSE.equals(schema.getObjectProp("adjust-to-utc"));
    return switch (logical) {
      case "time-micros" -> Meaning.of(times.time(TimeUnit.MICROSECONDS));
      case "timestamp-millis", "local-timestamp-millis" ->
          wanted -> times.timestamp(name, TimeUnit.MILLISECONDS, instant, wanted);
      case "timestamp-micros", "local-timestamp-micros" ->
          wanted -> times.timestamp(name, TimeUnit.MICROSECONDS, instant, wanted);
      case "timestamp-nanos", "local-timestamp-nanos" ->
          wanted -> times.timestamp(name, TimeUnit.NANOSECONDS, instant, wanted);
      default -> plain(Types.LongType.get());
    };
  }

  private static Meaning ofBytes(Schema schema, Type bare) {
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      Decoding decoding = DecimalDecodings.of(decimal.getPrecision(), decimal.getScale(), false);
      return decoding == null ? plain(bare) : Meaning.of(decoding);
    }
    return switch (logicalName(schema)) {
      case "uuid" -> plain(Types.UUIDType.get());
      case "big-decimal" ->
          Meaning.of(DecimalDecodings.asText((stored, row) -> bigDecimal(schema, stored, row)));
      default -> plain(bare);
    };
  }

  /** Each value has a scale of its own. */
  private static String bigDecimal(Schema schema, Vector stored, int row) {
    int length = stored.end(row) - stored.start(row);
    if (length > MAX_DECIMAL_BYTES) {
      throw new BadValueException("it is a decimal of " + length + " bytes");
    }
    ByteBuffer bytes =
        ByteBuffer.wrap(Arrays.copyOfRange(stored.bytes(), stored.start(row), stored.end(row)));
    try {
      BigDecimal value =
          new Conversions.BigDecimalConversion().fromBytes(bytes, schema, schema.getLogicalType());
      return Math.abs((long) value.scale()) > MAX_DECIMAL_BYTES
          ? value.toString()
          : value.toPlainString();
    } catch (RuntimeException e) {
      throw new BadValueException("it is not a decimal");
    }
  }

  private static String logicalName(Schema schema) {
    LogicalType logical = schema.getLogicalType();
    return logical == null ? "" : logical.getName();
  }

  private static Meaning plain(Type type) {
    return Meaning.of(Decoding.asStored(type));
  }
}

package io.skep.copy.batch;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import io.skep.common.Json;
import io.skep.iceberg.IcebergTypes;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.UUID;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.variants.VariantArray;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantObject;
import org.apache.iceberg.variants.VariantValue;

/** Writes a table's values as JSON, in the forms that a SELECT of information_schema has. */
public final class JsonCells {
  private JsonCells() {}

  public static void write(Vector vector, int row, JsonGenerator json) throws IOException {
    if (vector.isNull(row)) {
      json.writeNull();
      return;
    }
    switch (vector.type().typeId()) {
      case STRUCT -> {
        json.writeStartObject();
        for (int i = 0; i < vector.children().size(); i++) {
          json.writeFieldName(vector.type().asStructType().fields().get(i).name());
          write(vector.child(i), row, json);
        }
        json.writeEndObject();
      }
      case LIST -> {
        json.writeStartArray();
        for (int i = vector.start(row); i < vector.end(row); i++) {
          write(vector.child(0), i, json);
        }
        json.writeEndArray();
      }
      case MAP -> {
        json.writeStartObject();
        for (int i = vector.start(row); i < vector.end(row); i++) {
          json.writeFieldName(key(vector.child(0), i));
          write(vector.child(1), i, json);
        }
        json.writeEndObject();
      }
      case VARIANT ->
          write(
              VariantValue.from(
                  VariantMetadata.from(bytes(vector.child(0), row)), bytes(vector.child(1), row)),
              json);
      default -> json.writePOJO(plain(vector.type(), requireNonNull(Values.get(vector, row))));
    }
  }

  private static void write(VariantValue value, JsonGenerator json) throws IOException {
    switch (value.type()) {
      case NULL -> json.writeNull();
      case OBJECT -> {
        VariantObject object = value.asObject();
        json.writeStartObject();
        for (String name : object.fieldNames()) {
          json.writeFieldName(name);
          write(object.get(name), json);
        }
        json.writeEndObject();
      }
      case ARRAY -> {
        VariantArray array = value.asArray();
        json.writeStartArray();
        for (int i = 0; i < array.numElements(); i++) {
          write(array.get(i), json);
        }
        json.writeEndArray();
      }
      default -> json.writePOJO(plain(typeOf(value), value.asPrimitive().get()));
    }
  }

  /** Only the types of dates and times matter to {@link #plain}. */
  private static Type typeOf(VariantValue value) {
    return switch (value.type()) {
      case DATE -> Types.DateType.get();
      case TIME -> Types.TimeType.get();
      case TIMESTAMPTZ -> IcebergTypes.timestamp(false, true);
      case TIMESTAMPNTZ -> IcebergTypes.timestamp(false, false);
      case TIMESTAMPTZ_NANOS -> IcebergTypes.timestamp(true, true);
      case TIMESTAMPNTZ_NANOS -> IcebergTypes.timestamp(true, false);
      default -> Types.UnknownType.get();
    };
  }

  /** A boolean, a number or a string, for a primitive value in Iceberg's internal form. */
  private static Object plain(Type type, Object value) {
    if (value instanceof ByteBuffer bytes) {
      return "\\x" + HexFormat.of().formatHex(ByteBuffers.toByteArray(bytes));
    }
    return switch (type.typeId()) {
      case TIME -> DateTimeUtil.microsToIsoTime((Long) value);
      case DATE, TIMESTAMP, TIMESTAMP_NANO -> Transforms.identity().toHumanString(type, value);
      default -> value instanceof UUID ? value.toString() : value;
    };
  }

  /** JSON's keys are strings, so any other key is given as its own JSON. */
  private static String key(Vector keys, int index) throws IOException {
    if (!keys.isNull(index)
        && keys.children().isEmpty()
        && plain(keys.type(), requireNonNull(Values.get(keys, index))) instanceof String text) {
      return text;
    }
    StringWriter text = new StringWriter();
    try (JsonGenerator json = Json.MAPPER.createGenerator(text)) {
      write(keys, index, json);
    }
    return text.toString();
  }

  private static ByteBuffer bytes(Vector vector, int row) {
    return ((ByteBuffer) requireNonNull(Values.get(vector, row))).order(LITTLE_ENDIAN);
  }
}

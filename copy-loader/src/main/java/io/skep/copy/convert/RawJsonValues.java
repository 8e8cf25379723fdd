package io.skep.copy.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.skep.common.Json;
import io.skep.copy.batch.JsonCells;
import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.statement.CopyOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** JSON values as they were written, so that a string still differs from a number. */
public final class RawJsonValues implements UntypedValues {
  /** Adds the text of a value to a vector of strings. */
  public static final JsonValue COPY =
      (json, out) -> {
        if (json.peek() == 'n') {
          json.scalar();
          out.addNull();
        } else {
          int start = json.position();
          json.skip(true);
          out.addBytes(json.copyFrom(start));
        }
      };

  private final CopyOptions options;
  private final Notes notes;
  private final JsonValues json;

  public RawJsonValues(CopyOptions options, Notes notes) {
    this.options = options;
    this.notes = notes;
    this.json = new JsonValues(options, notes);
  }

  /** The JSON of each of the values. */
  public static Vector of(Vector typed) {
    Vector texts = new Vector(Types.StringType.get());
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    for (int row = 0; row < typed.size(); row++) {
      text.reset();
      try (JsonGenerator json = Json.MAPPER.createGenerator(text)) {
        JsonCells.write(typed, row, json);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      if (text.size() == "null".length() && text.toString(UTF_8).equals("null")) {
        texts.addNull();
      } else {
        texts.addBytes(text.toByteArray());
      }
    }
    return texts;
  }

  @Override
  public ValueCast to(Type type) {
    TextConverter converter = json.fromText(type);
    return (values, row, out) -> {
      if (values.isNull(row)) {
        out.addNull();
      } else {
        converter.add(values.bytes(), values.start(row), values.end(row), out);
      }
    };
  }

  @Override
  public Numbers numbers() {
    ExactNumbers bare = new TextConverters(options.withDecimalPoint(), notes).exact();
    ExactNumbers quoted = new TextConverters(options, notes).exact();
    NullMarkers markers = new NullMarkers(options);
    return (values, row) -> {
      if (values.isNull(row)) {
        return null;
      }
      if (!isString(values, row)) {
        return bare.read(values.bytes(), values.start(row), values.end(row));
      }
      String text = markers.apply(decode(values, row), Types.LongType.get());
      byte[] bytes = text == null ? null : text.getBytes(UTF_8);
      return bytes == null ? null : quoted.read(bytes, 0, bytes.length);
    };
  }

  @Override
  public String show(Vector values, int row) {
    return isString(values, row) ? decode(values, row) : Values.show(values, row);
  }

  static boolean isString(Vector values, int row) {
    return values.start(row) < values.end(row) && values.bytes()[values.start(row)] == '"';
  }

  static String decode(Vector values, int row) {
    return new JsonCursor(values.bytes(), values.start(row), values.end(row)).string().decode();
  }
}

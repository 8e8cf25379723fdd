package io.skep.copy.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.batch.Filler;
import io.skep.copy.batch.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Takes from a column of JSON text the parts that the next steps of some paths name, as {@link
 * RawJsonValues}. What a value lacks is NULL. Safe for several threads.
 */
public final class JsonParts {
  /** Told of a value that is broken, whose parts are all NULL. */
  @FunctionalInterface
  public interface Faults {
    void at(int row, String reason);
  }

  private final boolean raw;
  private final List<String> fields;
  private final List<Object> subscripts;
  private final JsonMembers members;

  /**
   * @param raw whether the column holds {@link RawJsonValues}, rather than text that may be JSON
   * @param fields match keys as the names of columns do
   * @param subscripts each a Long for an array's element, or a String for exactly that key
   */
  public JsonParts(boolean raw, List<String> fields, List<Object> subscripts) {
    this.raw = raw;
    this.fields = fields;
    this.subscripts = subscripts;
    this.members =
        new JsonMembers(
            fields.stream()
                .map(name -> new JsonMembers.Target(name, RawJsonValues.COPY, Filler.NULL))
                .toList(),
            ColumnNames.ofSelect(new ArrayList<@Nullable String>(fields)));
  }

  /** The keys of the objects so far. Their targets are the fields. */
  public JsonKeys seen() {
    return members.seen();
  }

  /** A column for each field, and then for each subscript. */
  public List<Vector> split(Vector values, Faults faults) {
    List<Vector> parts =
        Stream.generate(() -> new Vector(Types.StringType.get()))
            .limit((long) fields.size() + subscripts.size())
            .toList();
    for (int row = 0; row < values.size(); row++) {
      try {
        if (!values.isNull(row)) {
          split(open(values, row), parts, row);
        }
      } catch (JsonSyntaxException | JsonValueException e) {
        for (Vector part : parts) {
          part.truncate(Math.min(row, part.size()));
        }
        faults.at(row, String.valueOf(e.getMessage()));
      }
      for (Vector part : parts) {
        if (part.size() == row) {
          part.addNull();
        }
      }
    }
    return parts;
  }

  /** Exporters often write a nested value as a string that holds its JSON. */
  private JsonCursor open(Vector values, int row) {
    if (raw && RawJsonValues.isString(values, row)) {
      byte[] text = RawJsonValues.decode(values, row).getBytes(UTF_8);
      return new JsonCursor(text, 0, text.length);
    }
    return new JsonCursor(values.bytes(), values.start(row), values.end(row));
  }

  private void split(JsonCursor json, List<Vector> parts, int row) {
    int opening = json.peek();
    int start = json.position();
    if (opening == '{' && !fields.isEmpty()) {
      members.add(json, parts, row);
      json.restart(start, 1);
    }
    if (subscripts.isEmpty() || (opening != '{' && opening != '[')) {
      return;
    }
    char closing = opening == '{' ? '}' : ']';
    long index = 0;
    for (boolean more = json.enter(closing); more; more = json.more(closing)) {
      int found = subscripts.indexOf(opening == '{' ? json.key().decode() : (Object) index++);
      Vector part = found < 0 ? null : parts.get(fields.size() + found);
      if (part == null) {
        json.skipValue();
      } else if (part.size() > row) {
        throw new JsonValueException(null, "it has the key " + subscripts.get(found) + " twice");
      } else {
        RawJsonValues.COPY.add(json, part);
      }
    }
  }
}

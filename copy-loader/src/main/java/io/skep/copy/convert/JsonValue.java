package io.skep.copy.convert;

import io.skep.copy.batch.Vector;

/** Reads JSON as one type. Safe for several threads. */
@FunctionalInterface
public interface JsonValue {
  /**
   * Takes the cursor's next value, which may be null. After a {@link JsonValueException} or a
   * {@link JsonSyntaxException}, the caller truncates the vector to its earlier size.
   */
  void add(JsonCursor json, Vector out);
}

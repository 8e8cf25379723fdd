package io.skep.copy.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.batch.Vector;

/** Reads text as one type. Safe for several threads. */
@FunctionalInterface
public interface TextConverter {
  /**
   * Adds one value, from valid UTF-8. After a {@link BadValueException}, the caller truncates the
   * vector to its earlier size.
   */
  void add(byte[] text, int from, int to, Vector out);

  default void add(String text, Vector out) {
    byte[] bytes = text.getBytes(UTF_8);
    add(bytes, 0, bytes.length, out);
  }
}

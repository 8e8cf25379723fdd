package io.skep.copy.convert;

import io.skep.copy.batch.Vector;

/** Copies values from one type to another. Safe for several threads. */
@FunctionalInterface
public interface ValueCast {
  /**
   * Adds one value, which may be null. After a {@link BadValueException}, the caller truncates the
   * target to its earlier size.
   */
  void add(Vector from, int row, Vector to);
}

package io.skep.copy.batch;

/** Adds one value that does not come from the file. Safe for several threads. */
@FunctionalInterface
public interface Filler {
  Filler NULL = Vector::addNull;

  void addTo(Vector vector);

  /** Repeats the first value of a vector, which must not change afterwards. */
  static Filler constant(Vector value) {
    return vector -> vector.addFrom(value, 0);
  }
}

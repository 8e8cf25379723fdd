package io.skep.copy.batch;

import org.apache.iceberg.types.Types;

/** Adds one value that does not come from the file. Safe for several threads. */
@FunctionalInterface
public interface Filler {
  Filler NULL = Vector::addNull;

  void addTo(Vector vector);

  /** The field's Iceberg write default, or NULL if it has none. */
  static Filler writeDefault(Types.NestedField field) {
    if (field.writeDefault() == null) {
      return NULL;
    }
    Vector value = new Vector(field.type());
    Values.add(value, field.writeDefault());
    return constant(value);
  }

  /** Repeats the first value of a vector, which must not change afterwards. */
  static Filler constant(Vector value) {
    return vector -> vector.addFrom(value, 0);
  }
}

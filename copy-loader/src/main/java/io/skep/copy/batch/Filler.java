package io.skep.copy.batch;

import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Adds one value that does not come from the file. Safe for several threads. */
@FunctionalInterface
public interface Filler {
  Filler NULL = Vector::addNull;

  void addTo(Vector vector);

  /** The field's Iceberg write default, or NULL if it has none. */
  static Filler writeDefault(Types.NestedField field) {
    return of(field.type(), field.writeDefault());
  }

  /** Repeats a value that is in one of the forms of {@link Values}. */
  static Filler of(Type type, @Nullable Object constant) {
    if (constant == null) {
      return NULL;
    }
    Vector value = new Vector(type);
    Values.add(value, constant);
    return constant(value);
  }

  /** Repeats the first value of a vector, which must not change afterwards. */
  static Filler constant(Vector value) {
    return vector -> vector.addFrom(value, 0);
  }
}

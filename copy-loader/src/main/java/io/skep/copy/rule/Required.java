package io.skep.copy.rule;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Where in a column, or in a part of one, a NULL is refused.
 *
 * @param index among the batch's columns, or its parent's children
 * @param reason null if only some of its parts are required
 */
record Required(int index, String path, @Nullable String reason, List<Required> parts) {
  /** Empty if it may be NULL at every depth. The constraint is one that bans NULL, if any. */
  static Optional<Required> of(
      int index, String path, Types.NestedField field, @Nullable String constraint) {
    List<Required> parts = new ArrayList<>();
    if (field.type().isNestedType()) {
      List<Types.NestedField> children = field.type().asNestedType().fields();
      for (int i = 0; i < children.size(); i++) {
        of(i, path + "." + children.get(i).name(), children.get(i), null).ifPresent(parts::add);
      }
    }
    String reason =
        constraint != null
            ? "it violates the " + constraint
            : field.isRequired() ? "the field is required (NOT NULL)" : null;
    return reason == null && parts.isEmpty()
        ? Optional.empty()
        : Optional.of(new Required(index, path, reason, parts));
  }

  void apply(Batch batch) {
    Vector column = batch.column(index);
    if (isSuspect(column)) {
      for (int row = 0; row < batch.size(); row++) {
        apply(column, row, batch, row);
      }
    }
  }

  private boolean isSuspect(Vector vector) {
    boolean suspect = reason != null && vector.hasNulls();
    for (Required part : parts) {
      suspect |= part.isSuspect(vector.child(part.index));
    }
    return suspect;
  }

  private void apply(Vector vector, int at, Batch batch, int row) {
    if (vector.isNull(at)) {
      if (reason != null) {
        batch.reject(row, path, "NULL", reason);
      }
      return;
    }
    boolean repeated = vector.layout() == Vector.Layout.REPEATED;
    for (Required part : parts) {
      for (int i = repeated ? vector.start(at) : at;
          i < (repeated ? vector.end(at) : at + 1);
          i++) {
        part.apply(vector.child(part.index), i, batch, row);
      }
    }
  }
}

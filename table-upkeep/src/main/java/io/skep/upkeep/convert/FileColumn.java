package io.skep.upkeep.convert;

import java.util.List;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * A node of a data file's schema, in any format.
 *
 * @param type what Iceberg's readers make of a leaf, or null if they cannot all read it right
 * @param storedAs the format's own name for the type
 * @param fieldId the id that the file gives it, which readers prefer to its name
 * @param leaf the format's own number for a leaf
 * @param children a struct's fields, a list's element, or a map's key and value
 */
record FileColumn(
    String name,
    Kind kind,
    @Nullable Type type,
    String storedAs,
    @Nullable Integer fieldId,
    int leaf,
    List<FileColumn> children) {
  enum Kind {
    LEAF,
    /** A leaf that Iceberg's readers do not promote to a wider type. */
    NARROW_LEAF,
    STRUCT,
    LIST,
    MAP
  }

  static FileColumn nested(
      String name, Kind kind, @Nullable Integer fieldId, List<FileColumn> children) {
    return new FileColumn(name, kind, null, HiveSchema.lower(kind.name()), fieldId, -1, children);
  }

  boolean hasFieldIds() {
    return fieldId != null || children.stream().anyMatch(FileColumn::hasFieldIds);
  }
}

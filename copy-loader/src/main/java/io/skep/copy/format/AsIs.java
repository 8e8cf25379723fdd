package io.skep.copy.format;

import io.skep.copy.convert.UntypedValues;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Marks an input that an expression uses, and that a reader is to give as the file holds it. The
 * reader says how that is when it opens the file. If it says nothing, the values are plain text.
 */
public final class AsIs {
  private final boolean filters;
  private volatile @Nullable Type type;
  private volatile @Nullable UntypedValues untyped;

  public AsIs(boolean filters) {
    this.filters = filters;
  }

  /** Whether the WHERE uses it. Then it is needed even in a row that another value has rejected. */
  public boolean filters() {
    return filters;
  }

  /** The type that the file gives it, if any. */
  public @Nullable Type type() {
    return type;
  }

  public @Nullable UntypedValues untyped() {
    return untyped;
  }

  public void holdsText(UntypedValues values) {
    untyped = values;
  }

  void holds(Type own) {
    type = own;
  }
}

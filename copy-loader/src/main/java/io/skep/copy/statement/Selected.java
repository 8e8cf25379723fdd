package io.skep.copy.statement;

import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** One item of {@code FROM (SELECT ...)}. */
public sealed interface Selected {
  /** A file's column, by its name in any letter case. */
  record Named(String name) implements Selected {}

  /** {@code $n}, from 1. */
  record Numbered(int position) implements Selected {}

  /** A literal, which is converted as a file's text is. Null stands for NULL. */
  record Constant(@Nullable String text) implements Selected {}

  record FileName() implements Selected {}

  record Cast(Selected value, Type type) implements Selected {}
}

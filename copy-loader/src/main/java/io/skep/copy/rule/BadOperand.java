package io.skep.copy.rule;

import org.jspecify.annotations.Nullable;

/** A value in a load's SELECT that cannot be read as the type that its place needs. */
final class BadOperand extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final @Nullable String label;
  private final String value;

  /** The label is the file's column, if the value is straight from one. */
  BadOperand(@Nullable String label, String value, String reason) {
    super(reason, null, false, false);
    this.label = label;
    this.value = value;
  }

  @Nullable String label() {
    return label;
  }

  String value() {
    return value;
  }
}

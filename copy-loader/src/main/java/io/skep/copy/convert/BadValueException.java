package io.skep.copy.convert;

import org.apache.iceberg.types.Type;

/** A value that its column cannot take. The caller adds the file, line, column and value. */
public final class BadValueException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The reason reads on from the value: "it is not a number". */
  public BadValueException(String reason) {
    super(reason, null, false, false);
  }

  public static BadValueException outOfRange(Type type) {
    return new BadValueException("it is out of range for " + type);
  }

  /** The same fault, as one of the struct, list or map that has this field. */
  public BadValueException within(String field) {
    return new BadValueException("in its " + field + ", " + getMessage());
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}

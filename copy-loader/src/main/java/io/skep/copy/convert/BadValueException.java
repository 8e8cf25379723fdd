package io.skep.copy.convert;

/** A value that its column cannot take. The caller adds the file, line, column and value. */
public final class BadValueException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The reason reads on from the value: "it is not a number". */
  public BadValueException(String reason) {
    super(reason, null, false, false);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}

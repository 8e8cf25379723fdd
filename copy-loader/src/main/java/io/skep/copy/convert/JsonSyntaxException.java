package io.skep.copy.convert;

/** Text that is not JSON, or nests too deeply, so that the end of the value cannot be found. */
public final class JsonSyntaxException extends RuntimeException {
  private static final long serialVersionUID = 1;

  JsonSyntaxException(String reason) {
    super(reason, null, false, false);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}

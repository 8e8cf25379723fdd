package io.skep.copy.convert;

import org.jspecify.annotations.Nullable;

/** A JSON value that its place cannot take. Each enclosing value adds its step to the path. */
public final class JsonValueException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String path;
  private final @Nullable String value;

  JsonValueException(@Nullable String value, String reason) {
    this("", value, reason);
  }

  private JsonValueException(String path, @Nullable String value, String reason) {
    super(reason, null, false, false);
    this.path = path;
    this.value = value;
  }

  /** Such as {@code items[2].price}; empty if the outermost value is at fault. */
  public String path() {
    return path;
  }

  public @Nullable String value() {
    return value;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  JsonValueException within(String step) {
    String dot = path.isEmpty() || path.startsWith("[") ? "" : ".";
    return new JsonValueException(step + dot + path, value, getMessage());
  }
}

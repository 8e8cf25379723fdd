package io.skep.schema;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** A problem for the operator to fix. Its message says all they need, and holds no password. */
public final class SetupException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public SetupException(String message) {
    super(message);
  }

  public SetupException(String message, Throwable cause) {
    super(message, cause);
  }

  /** Spells out the cause, since a file error's own message is often only a path. */
  public static SetupException of(String whatFailed, IOException cause) {
    String reason = cause.getMessage();
    if (cause instanceof AccessDeniedException) {
      reason = "permission denied for " + reason;
    } else if (cause instanceof NoSuchFileException) {
      reason = reason + " does not exist";
    } else if (cause instanceof FileAlreadyExistsException) {
      reason = reason + " is not a directory";
    }
    return new SetupException(whatFailed + ": " + reason, cause);
  }
}

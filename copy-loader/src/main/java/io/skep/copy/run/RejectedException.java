package io.skep.copy.run;

import io.skep.copy.run.LoadResult.FileError;

/** The cause of a load's failure under {@code ON_ERROR 'abort'}. */
public final class RejectedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient FileError error;

  RejectedException(FileError error) {
    super(error.error().describe(error.file().name()), null, false, false);
    this.error = error;
  }

  public FileError error() {
    return error;
  }
}

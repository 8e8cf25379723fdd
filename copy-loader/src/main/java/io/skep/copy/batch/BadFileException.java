package io.skep.copy.batch;

/** A fault after which a file's records cannot even be counted. None of the file is loaded. */
public final class BadFileException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final long line;

  /** The reason reads on from the file's name: "it is cut short". */
  public BadFileException(String reason) {
    this(0, reason);
  }

  public BadFileException(long line, String reason) {
    super(reason, null, false, false);
    this.line = line;
  }

  /** For something with a limit in bytes: "it has a row". */
  public static BadFileException tooLarge(String what, long limit) {
    return new BadFileException(what + " over the limit of " + (limit >> 20) + " MiB");
  }

  public RowError toError() {
    return new RowError(line, null, null, String.valueOf(getMessage()));
  }
}

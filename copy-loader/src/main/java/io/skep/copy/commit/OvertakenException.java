package io.skep.copy.commit;

/** What a load has written no longer fits its table, so it must start over. */
public final class OvertakenException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean byRival;

  private OvertakenException(boolean byRival) {
    super(null, null, true, false);
    this.byRival = byRival;
  }

  /** The table's schema, constraints or line of snapshots has changed. */
  public static OvertakenException byChange() {
    return new OvertakenException(false);
  }

  /** Another writer has taken one of the load's files or keys, or removed a parent's key. */
  public static OvertakenException byRival() {
    return new OvertakenException(true);
  }

  public boolean isByRival() {
    return byRival;
  }
}

package io.skep.core.sql;

/** The classes of advisory lock. Replicas of different releases share them, so numbers stay. */
public enum AdvisoryLock {
  EVENT_NUMBERING(1),
  LOCK_QUEUE(2),
  ROLES(3),
  FILE_INTENTS(4);

  /** "Sk" in the high bytes keeps clear of other programs' locks in the same database. */
  private static final int BASE = 0x536b_0000;

  private final int number;

  AdvisoryLock(int offset) {
    this.number = BASE + offset;
  }

  /** The first key of PostgreSQL's two-key advisory lock functions. */
  public int number() {
    return number;
  }
}

package io.skep.copy.job;

import java.util.Set;

/** What a load has written no longer fits its table, so it must start over. */
final class OvertakenException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient Set<String> lostFiles;

  /** The files are those that a rival loaded first, by URI. None if the table itself changed. */
  OvertakenException(Set<String> lostFiles) {
    super(null, null, true, false);
    this.lostFiles = lostFiles;
  }

  Set<String> lostFiles() {
    return lostFiles;
  }
}

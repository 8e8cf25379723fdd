package io.skep.copy.pipe;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A pipe's row, as it was when it was claimed or locked. The migration explains its columns. */
record Pipe(
    UUID id,
    int attempt,
    long tableId,
    String sql,
    Duration every,
    Duration settle,
    PipeOwner owner,
    @Nullable UUID load,
    int failures,
    long filesWaiting,
    long filesSetAside,
    boolean wantsRefresh,
    Seen seen) {

  /** What the pipe knows of its table, and of its folder. */
  record Seen(
      @Nullable String pointer,
      @Nullable String tableUuid,
      List<Long> takenBack,
      List<Long> reloadable,
      List<Long> chunks) {

    /** The commits whose files the pipe must not load again by itself. */
    Set<Long> leftOut() {
      Set<Long> commits = new HashSet<>(takenBack);
      reloadable.forEach(commits::remove);
      return commits;
    }
  }

  PipeFileStore files() {
    return new PipeFileStore(id);
  }
}

package io.skep.copy.queue;

import io.skep.core.model.Failure;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A load at one moment.
 *
 * @param dryRun whether it has VALIDATE
 * @param operation set for a table job, such as OPTIMIZE
 * @param result set if a load succeeded
 * @param report set if a table job succeeded
 * @param problem set if it failed or was cancelled
 */
public record LoadStatus(
    UUID id,
    State state,
    boolean dryRun,
    @Nullable String operation,
    Counts progress,
    @Nullable Result result,
    @Nullable JobReport report,
    @Nullable Problem problem) {
  public enum State {
    QUEUED,
    RUNNING,
    SUCCEEDED,
    FAILED,
    CANCELLED
  }

  /** The totals leave out files that were loaded before. All start again if the load does. */
  public record Counts(
      long filesTotal, long filesRead, long bytesTotal, long bytesRead, long recordsRead) {}

  /**
   * A load without rows has no snapshot, and nor has a dry run.
   *
   * @param filesSkipped those already loaded, those that failed, and changed ones that were left
   *     out
   * @param filesAlreadyLoaded null, as is filesFailed, if an earlier release ran the load
   * @param removedRecords set for an UNDO LOAD
   */
  public record Result(
      long records,
      long rejectedRecords,
      long filesLoaded,
      long filesSkipped,
      @Nullable Long filesAlreadyLoaded,
      @Nullable Long filesFailed,
      @Nullable Long removedRecords,
      @Nullable Long snapshotId,
      List<String> notes) {}

  public record Problem(Failure failure, String message) {}

  public boolean finished() {
    return state != State.QUEUED && state != State.RUNNING;
  }
}

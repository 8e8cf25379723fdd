package io.skep.copy.pipeline;

import io.skep.core.memory.MemoryBudget;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import java.nio.file.Path;
import java.time.Duration;

/**
 * What one load may use.
 *
 * @param budget what its memory is reserved from
 * @param memory bytes of heap for buffered rows, over all its threads
 * @param scratch a directory for rows that wait for their partition's turn
 */
public record Resources(int threads, MemoryBudget budget, long memory, Path scratch) {
  /** How long a running load waits for the memory that a large record or page needs. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /**
   * The memory for the rows of one of so many loads. Together they get two fifths of the budget.
   */
  public static long share(MemoryBudget budget, int loads) {
    return budget.capacity() / 5 * 2 / Math.max(1, loads);
  }

  /** An empty reservation on this thread, for the table's metadata from the plan to the commit. */
  public Reservation forMetadata() {
    return budget.reserve(0, "The load", PATIENCE);
  }

  /**
   * A load is in no hurry, so it waits for as long as it is wanted. Its threads share the result.
   */
  public Reservation reserve(long bytes, Progress progress) {
    while (true) {
      progress.check();
      try {
        return budget.reserve(bytes, "The load", PATIENCE).detach();
      } catch (MetastoreException e) {
        if (e.failure() != Failure.UNAVAILABLE || Thread.currentThread().isInterrupted()) {
          throw e;
        }
      }
    }
  }
}

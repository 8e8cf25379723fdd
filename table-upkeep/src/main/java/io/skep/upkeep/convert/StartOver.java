package io.skep.upkeep.convert;

import io.skep.core.model.Failure;
import io.skep.core.model.RunningCall;
import io.skep.upkeep.job.JobContext;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** Another writer is at work, or has changed what a try was based on. Nothing has been changed. */
final class StartOver extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Duration PAUSE = Duration.ofMillis(100);
  private static final int FEWEST_TRIES = 5;
  private static final int LONGEST_PAUSES = 20;

  /** The reason is a sentence for the user, should this be the last try. */
  StartOver(String reason) {
    super(reason, null, false, false);
  }

  static StartOver written() {
    return new StartOver("It kept being written. Stop its writers, and try again");
  }

  /** Gives the work the number of earlier tries, until it gets through or the patience is over. */
  static void retry(JobContext context, IntConsumer work) {
    long firstFailure = 0;
    for (int tried = 0; ; tried++) {
      try {
        work.accept(tried);
        return;
      } catch (StartOver e) {
        firstFailure = tried == 0 ? System.nanoTime() : firstFailure;
        if (tried >= FEWEST_TRIES && System.nanoTime() - firstFailure > PATIENCE.toNanos()) {
          throw Failure.REFUSED.because(
              "%s was not converted. %s", context.target().name(), e.getMessage());
        }
      }
      RunningCall.Pause pause = context.target().pauseForEngine();
      try (pause) {
        LockSupport.parkNanos(PAUSE.toNanos() * Math.min(tried, LONGEST_PAUSES));
      }
      context.check();
    }
  }
}

package io.skep.upkeep.convert;

import io.skep.copy.pipeline.ParallelTask;
import io.skep.core.memory.Reservation;
import io.skep.upkeep.job.JobContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Does one job's work on many files at once. */
record Workers(JobContext context, int threads) {
  /** A remote store's time goes into waiting for answers, not into the processor. */
  private static final int REMOTE_THREADS = 16;

  static Workers of(JobContext context, String location) {
    int cores = context.resources().threads();
    return new Workers(
        context, location.startsWith("file:") ? cores : Math.max(cores, REMOTE_THREADS));
  }

  /** Each item has a reservation of its own. Stops at the first failure. */
  <T> void forEach(List<T> items, Consumer<T> work) {
    Reservation job = Reservation.current();
    AtomicInteger next = new AtomicInteger();
    ParallelTask task =
        new ParallelTask(Math.min(threads, items.size()), context.attempt().progress());
    try {
      task.run(
          thread -> {
            for (int i = next.getAndIncrement(); i < items.size(); i = next.getAndIncrement()) {
              context.check();
              task.check();
              Reservation memory = job.part();
              try (memory) {
                work.accept(items.get(i));
              }
            }
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package io.skep.server.metrics;

import io.micrometer.core.instrument.Counter;
import io.skep.copy.queue.EndedAttempt;
import io.skep.copy.queue.EndedAttempt.Ending;
import io.skep.copy.queue.LoadStatus;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/** The loads that this replica has run. */
final class LoadMetrics {
  private final Map<Ending, Counter> completion = new EnumMap<>(Ending.class);
  private final Counter rows;
  private final Counter rejected;
  private final Counter bytes;

  LoadMetrics(Meters meters) {
    for (Ending ending : Ending.values()) {
      completion.put(
          ending,
          meters.counter("skep.loads.ended", "Attempts at a load", "outcome", ending.word()));
    }
    this.rows = meters.counter("skep.load.rows", "Rows that loads committed");
    this.rejected = meters.counter("skep.load.rejected.rows", "Rows that those loads left out");
    this.bytes = meters.counter("skep.load.bytes", "Size of the files that those loads read");
  }

  void ended(EndedAttempt attempt) {
    if (attempt.operation() != null) {
      return;
    }
    Objects.requireNonNull(completion.get(attempt.ending())).increment();
    LoadStatus status = attempt.status();
    if (status != null && status.result() != null && !status.dryRun()) {
      rows.increment((double) status.result().records());
      rejected.increment((double) status.result().rejectedRecords());
      bytes.increment((double) status.progress().bytesRead());
    }
  }
}

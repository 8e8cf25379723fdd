package io.skep.copy.job;

import static java.util.Objects.requireNonNullElse;

import io.skep.copy.queue.ClaimedLoad;
import io.skep.copy.queue.LoadStatus;
import io.skep.copy.queue.LoadStore;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.postgres.Transaction;
import java.util.UUID;

/** Says which loads can be retried. */
final class RetriedLoads {
  private RetriedLoads() {}

  /** Refuses all but a load that has read files and committed. */
  static ClaimedLoad find(Transaction transaction, UUID id) {
    ClaimedLoad load = LoadStore.claimOf(transaction, id);
    LoadStatus status = LoadStore.status(transaction, id);
    if (load.operation() != null || load.undone() != null) {
      throw refusal(
          id, "it read no files, being " + requireNonNullElse(load.operation(), "UNDO LOAD"));
    } else if (!status.finished()) {
      throw refusal(id, "it has not finished. WAIT FOR LOAD waits for it");
    } else if (status.result() == null || status.dryRun()) {
      throw refusal(
          id,
          "it %s, and so loaded nothing. Run its statement again"
              .formatted(status.result() == null ? "did not succeed" : "was a dry run"));
    }
    return load;
  }

  private static MetastoreException refusal(UUID id, String reason) {
    return Failure.REFUSED.because("Load %s cannot be retried: %s", id, reason);
  }
}

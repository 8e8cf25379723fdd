package io.skep.copy.queue;

import io.skep.core.model.Caller;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.TableKey;
import io.skep.core.postgres.Postgres;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How one attempt at a load ended.
 *
 * @param status null if PostgreSQL could not be asked, or a later attempt has the load
 */
public record EndedAttempt(
    UUID load,
    @Nullable String operation,
    TableKey table,
    Caller caller,
    Ending ending,
    @Nullable LoadStatus status) {
  public enum Ending {
    SUCCEEDED,
    FAILED,
    CANCELLED,
    HANDED_OVER,
    OUTCOME_UNKNOWN;

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Asks PostgreSQL, since a worker whose commit was cut off does not know. */
  public static EndedAttempt of(ClaimedLoad claim, Postgres postgres) {
    Optional<LoadStatus> status;
    try {
      status = postgres.snapshot(transaction -> LoadStore.statusIfLatest(transaction, claim));
    } catch (MetastoreException e) {
      return new EndedAttempt(
          claim.load(),
          claim.operation(),
          claim.table(),
          claim.caller(),
          Ending.OUTCOME_UNKNOWN,
          null);
    }
    Ending ending =
        switch (status.map(LoadStatus::state).orElse(LoadStatus.State.QUEUED)) {
          case SUCCEEDED -> Ending.SUCCEEDED;
          case FAILED -> Ending.FAILED;
          case CANCELLED -> Ending.CANCELLED;
          case QUEUED, RUNNING -> Ending.HANDED_OVER;
        };
    return new EndedAttempt(
        claim.load(),
        claim.operation(),
        claim.table(),
        claim.caller(),
        ending,
        status.orElse(null));
  }
}

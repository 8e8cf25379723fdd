package io.skep.core.jobs;

import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.SqlFragment;
import io.skep.core.postgres.Transaction;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The right to run one attempt at a job. Every claim raises the row's {@code attempt}, and only the
 * newest can {@link #commit}. It is renewed beside the work, however long one step of that takes.
 */
public final class Lease {
  /** Uses two clocks, since the monotonic one stands still while a machine is suspended. */
  record Moment(long nanos, long millis) {
    static Moment now() {
      return new Moment(System.nanoTime(), System.currentTimeMillis());
    }

    long millisAgo() {
      return Math.max(
          Duration.ofNanos(System.nanoTime() - nanos).toMillis(),
          System.currentTimeMillis() - millis);
    }
  }

  final String table;
  final SqlFragment holds;

  /** Whether the job has ended the lease itself, or wants it to run out. */
  volatile boolean settled;

  /** Null unless the attempt runs in one of a queue's slots. */
  QueueSlots.@Nullable Slot slot;

  private final Postgres postgres;
  private final Duration length;
  private final boolean lapses;
  private volatile Moment renewed;
  private volatile boolean stopped;
  private volatile Consumer<Transaction> onRenewal = transaction -> {};
  private Runnable onStop = () -> {};

  /**
   * @param holds true of the table's row for as long as this attempt has it
   * @param lapses whether to give up a third of the length before another may claim it, when
   *     renewals fail. Work whose only effect is a {@link #commit} can wait out an outage instead
   */
  Lease(
      Postgres postgres,
      String table,
      SqlFragment holds,
      Duration length,
      Moment claimed,
      boolean lapses) {
    this.postgres = postgres;
    this.table = table;
    this.holds = holds;
    this.length = length;
    this.renewed = claimed;
    this.lapses = lapses;
  }

  /** False for good once the job is cancelled, its lease is lost, or this replica stops. */
  public boolean isHeld() {
    if (lapses && renewed.millisAgo() > length.toMillis() * 2 / 3) {
      stopped = true;
    }
    return !stopped;
  }

  /** Throws a CancellationException unless it is held. This only spares useless work. */
  public void check() {
    if (!isHeld()) {
      throw new CancellationException();
    }
  }

  /** A queued job gives its slot up when it waits for a lock. Call this before any heavy work. */
  public void awaitSlot() {
    if (slot != null) {
      slot.await(this);
    }
  }

  /** Commits the work, or throws a CancellationException if a later attempt has the job. */
  public void commit(Consumer<Transaction> work) {
    postgres.execute(
        transaction -> {
          hold(transaction);
          work.accept(transaction);
        });
  }

  /** Keeps the job with this attempt until the transaction ends, or throws as above. */
  public void hold(Transaction transaction) {
    String lock = "SELECT FROM %s WHERE %s FOR NO KEY UPDATE".formatted(table, holds.sql());
    if (!transaction.query(lock).bind(holds).exists()) {
      stopped = true;
      throw new CancellationException();
    }
  }

  /** Replaces the way in which the work is stopped. It may be called more than once. */
  public synchronized void onStop(Runnable action) {
    onStop = action;
    if (stopped) {
      action.run();
    }
  }

  /** Adds to each renewal, as a report of progress does. It must wait for no lock. */
  public void onRenewal(Consumer<Transaction> action) {
    onRenewal = action;
  }

  /** Makes the next attempt wait for the lease to end, since requests may still be in flight. */
  public void letRunOut() {
    settled = true;
  }

  synchronized void stop() {
    stopped = true;
    onStop.run();
  }

  /** Renews on the reserved connection, and stops the work if another attempt has the job. */
  void renew() {
    Moment asked = Moment.now();
    if (isHeld() && postgres.renew(this::extend) && isHeld()) {
      renewed = asked;
    }
    stopIfLapsed();
  }

  void stopIfLapsed() {
    if (!isHeld()) {
      stop();
    }
  }

  /** Skips a row that is locked, as by the job's own commit. Nobody can claim it meanwhile. */
  private boolean extend(Transaction transaction) {
    Optional<Boolean> extended =
        transaction
            .query(
                """
                WITH extended AS (
                  UPDATE %1$s SET lease_until = clock_timestamp() + ? * interval '1 ms'
                  WHERE id = (SELECT id FROM %1$s WHERE %2$s FOR NO KEY UPDATE SKIP LOCKED)
                  RETURNING id)
                SELECT EXISTS (TABLE extended) AS extended FROM %1$s WHERE %2$s
                """
                    .formatted(table, holds.sql()))
            .bind(length.toMillis())
            .bind(holds)
            .bind(holds)
            .first(row -> row.getBoolean("extended"));
    if (extended.isEmpty()) {
      stopped = true;
    } else if (extended.get()) {
      onRenewal.accept(transaction);
    }
    return extended.orElse(false);
  }
}

package io.skep.iceberg;

import io.skep.core.jobs.Ticker;
import io.skep.core.lock.LockSettings;
import io.skep.core.lock.Locks;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.RunningCall;
import io.skep.core.model.Settings;
import io.skep.core.model.TableKey;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.Transaction;
import io.skep.core.postgres.WaitQueues;
import io.skep.core.postgres.WaitQueues.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockResponse;
import org.apache.hadoop.hive.metastore.api.LockState;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The exclusive lock that Iceberg's Hive catalog takes to commit, in {@code MetastoreLock}. Its
 * lease is short, so that engines can outwait a replica that died holding it.
 */
public final class TableLock implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TableLock.class);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(200);
  private static final int BEATS_PER_LEASE = 4;

  /** How many of a replica's commits ask for one lock. Each must poll, so the others queue. */
  private static final int REQUESTS_AT_ONCE = 3;

  private final Locks locks;
  private final List<TableKey> tables;
  private final WaitQueues.Place place;
  private long id;
  private @Nullable Ticker renewal;
  private boolean released;

  private TableLock(Locks locks, List<TableKey> tables, WaitQueues.Place place) {
    this.locks = locks;
    this.tables = tables;
    this.place = place;
  }

  /** If no one has or wants the lock, the transaction has it for as long as it lasts. */
  public static boolean holdIfFree(
      Transaction transaction, Locks locks, Caller caller, List<TableKey> tables) {
    return locks.holdIfFree(transaction, request(caller, tables));
  }

  /** Locks all the tables at once. Waits long enough for a dead client's lock to expire. */
  static TableLock acquire(
      Postgres postgres,
      Settings settings,
      Caller caller,
      List<TableKey> tables,
      String subject,
      Runnable whileWaiting) {
    Duration clientLease = settings.get(LockSettings.LOCK_TIMEOUT);
    Duration lease = settings.get(LockSettings.LOAD_LEASE);
    Duration longest = Collections.max(List.of(clientLease, lease)).multipliedBy(2);
    Locks locks = new Locks(postgres, lease);
    WaitQueues queues = postgres.queues();
    long started = System.nanoTime();
    Runnable check =
        () -> {
          if (System.nanoTime() - started > longest.toNanos()) {
            throw queues.refuse(
                Kind.HIVE_LOCK,
                Failure.UNAVAILABLE.because(
                    "Another writer has held the lock on %s for %d seconds; see information_schema.locks",
                    subject, longest.toSeconds()));
          }
          try {
            whileWaiting.run();
          } catch (CommitFailedException e) {
            throw queues.refuse(Kind.HIVE_LOCK, e);
          }
        };
    WaitQueues.Place place =
        queues.await(Kind.HIVE_LOCK, "the lock on " + subject, REQUESTS_AT_ONCE, check);
    TableLock lock = new TableLock(locks, tables, place);
    try {
      LockResponse response = locks.lock(request(caller, tables));
      lock.id = response.getLockid();
      if (response.getState() != LockState.ACQUIRED) {
        lock.await(queues, check);
      }
      // The commit finds out whether the lock lasted.
      lock.renewal =
          Ticker.renewing(
              postgres, lease.dividedBy(BEATS_PER_LEASE), it -> locks.extend(it, lock.id));
      return lock;
    } catch (RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  /** False if the lock was lost, or if the table has been renamed away from under it. */
  boolean releaseOnCommit(Transaction transaction, List<TableKey> currentNames) {
    return tables.equals(currentNames) && locks.unlockOnCommit(transaction, id);
  }

  /** Stops renewing the lock, which a commit has released. */
  void forget() {
    released = true;
    if (renewal != null) {
      renewal.close();
    }
  }

  @Override
  public void close() {
    try (place) {
      if (!released && id != 0) {
        forget();
        locks.unlock(id);
      }
    } catch (MetastoreException e) {
      LOG.warn("The lock on {} is left to expire. {}", tables, e.getMessage());
    }
  }

  private void await(WaitQueues queues, Runnable check) {
    long started = System.nanoTime();
    RunningCall.Pause pause = queues.begin(Kind.HIVE_LOCK);
    try (pause) {
      do {
        check.run();
        long waited = System.nanoTime() - started;
        LockSupport.parkNanos(Math.min(LONGEST_PAUSE.toNanos(), 2_000_000 + waited / 4));
        if (waited > LONGEST_PAUSE.toNanos()) {
          RunningCall.current().checkWanted();
        }
      } while (locks.check(id).getState() != LockState.ACQUIRED);
    }
  }

  private static LockRequest request(Caller caller, List<TableKey> tables) {
    LockRequest request = new LockRequest(new ArrayList<>(), caller.user().orElse("skep"), "skep");
    for (TableKey table : tables) {
      LockComponent component =
          new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, table.database().name());
      component.setTablename(table.name());
      request.addToComponent(component);
    }
    request.setAgentInfo("Skep");
    return request;
  }
}

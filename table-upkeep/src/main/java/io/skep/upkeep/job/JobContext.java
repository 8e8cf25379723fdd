package io.skep.upkeep.job;

import io.skep.copy.commit.OvertakenException;
import io.skep.copy.commit.SnapshotCommit;
import io.skep.copy.history.Checkpoints;
import io.skep.copy.history.CurrentVersion;
import io.skep.copy.history.TargetTable;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.queue.JobReport;
import io.skep.copy.queue.LoadAttempt;
import io.skep.copy.queue.LoadStore;
import io.skep.copy.queue.UncommittedFileStore;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.WarehouseFileIo;
import io.skep.iceberg.CommitHook;
import io.skep.iceberg.MetadataVersion;
import io.skep.iceberg.RetryPolicy;
import io.skep.iceberg.TableChange;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * What one attempt at a table job works with.
 *
 * @param target the job's table, which need not be an Iceberg table. Every file that its FileIO
 *     creates is deleted when the attempt ends, unless a commit has kept it
 * @param policy set if automatic upkeep has asked for the job
 */
public record JobContext(
    LoadAttempt attempt, TargetTable target, Resources resources, @Nullable UpkeepPolicy policy) {
  /** In a snapshot's summary. */
  private static final String JOB_ID = "skep.job-id";

  private static final int MOST_TABLE_CHANGES = 5;

  /** Starts the work over when it throws an OvertakenException, a few times at most. */
  public void untilNotOvertaken(Runnable work) {
    for (int changes = 0; changes < MOST_TABLE_CHANGES; changes++) {
      Reservation memory = Reservation.current().part();
      try (memory) {
        work.run();
        return;
      } catch (OvertakenException e) {
        attempt.progress().restart();
      }
    }
    throw CurrentVersion.keptChanging(target);
  }

  public boolean automatic() {
    return policy != null;
  }

  /** Records which loads stand, before a change that would make that harder to tell. */
  public void settleLoadHistory() {
    Reservation memory = Reservation.current().part();
    try (memory) {
      Checkpoints.settle(target, this::check);
    }
  }

  /** For the operations of {@link #commit}: commits the update on the calling thread. */
  public void commitSnapshot(SnapshotUpdate<?> update) {
    SnapshotCommit.useCallingThread(update);
    update.set(JOB_ID, attempt.claim().load().toString());
    update.commit();
  }

  /** Throws a CancellationException if the job was cancelled, or another replica has it. */
  public void check() {
    attempt.check();
  }

  /** The table's metadata as it is now. */
  public MetadataVersion current() {
    return target.tables().current(target.caller(), target.find());
  }

  /** Ends the job if the transaction commits. Throws a CancellationException if it has ended. */
  public void succeed(Transaction transaction, JobReport report) {
    LoadStore.succeed(transaction, attempt, report);
  }

  /** Ends a job that has nothing to commit. */
  public void succeed(JobReport report) {
    target.write(transaction -> succeed(transaction, report));
  }

  /** Keeps files that this attempt has written, if the transaction commits. */
  public void keep(Transaction transaction, Collection<String> files) {
    attempt.lease().hold(transaction);
    UncommittedFileStore.keep(transaction, attempt.claim(), files);
  }

  /**
   * Commits Iceberg's operations, which run again if another writer gets ahead. The files that they
   * write are kept, and so are the data files.
   *
   * @param extra commits with them, and may call {@link #succeed}
   */
  public MetadataVersion commit(
      Consumer<Table> operations, Collection<String> dataFiles, CommitHook extra) {
    SnapshotCommit.yieldToEngine(target, attempt);
    Set<String> written = ConcurrentHashMap.newKeySet();
    AtomicBoolean changed = new AtomicBoolean();
    FileIO io =
        new WarehouseFileIo(
            target.files(),
            file -> {
              target.announce().accept(List.of(file));
              written.add(file);
            });
    TableChange change =
        TableChange.of(
            target::find,
            io,
            table -> {
              check();
              written.clear();
              operations.accept(table);
              // Iceberg gives metadata that has changes no file location.
              changed.set(
                  ((HasTableOperations) table).operations().current().metadataFileLocation()
                      == null);
            });
    CommitHook hook =
        next -> {
          Consumer<Transaction> more = extra.prepare(next);
          List<String> published = new ArrayList<>(dataFiles);
          published.addAll(written);
          if (changed.get()) {
            target.announce().accept(List.of(next.get(0).pointer()));
            published.add(next.get(0).pointer());
          }
          return transaction -> {
            keep(transaction, published);
            more.accept(transaction);
          };
        };
    return commit(List.of(change), hook).get(0);
  }

  /** Commits changes that write no file but the tables' metadata files, with a job's patience. */
  public List<MetadataVersion> commit(List<TableChange> changes, CommitHook hook) {
    try {
      return target.tables().commit(target.caller(), changes, hook, RetryPolicy.ofJob(this::check));
    } catch (CommitFailedException e) {
      throw Failure.UNAVAILABLE.because(
          "The statement kept colliding with other writers. %s", e.getMessage());
    }
  }
}

package io.skep.copy.commit;

import static java.util.Objects.requireNonNull;

import io.skep.copy.history.CheckpointStore;
import io.skep.copy.history.HistoryEntry;
import io.skep.copy.history.LoadSnapshot;
import io.skep.copy.history.ManifestListHeader;
import io.skep.copy.history.RollbackDetector;
import io.skep.copy.history.TargetTable;
import io.skep.copy.queue.ClaimedLoad;
import io.skep.copy.queue.LoadAttempt;
import io.skep.copy.queue.UncommittedFileStore;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.lock.EngineTurnStore;
import io.skep.core.model.Failure;
import io.skep.core.model.RunningCall;
import io.skep.core.postgres.Transaction;
import io.skep.iceberg.CommitHook;
import io.skep.iceberg.MetadataVersion;
import io.skep.iceberg.RetryPolicy;
import io.skep.iceberg.TableChange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** Commits the snapshot of a load or of an undo, and its place among the table's loads. */
public final class SnapshotCommit {
  /** What a statement adds to the commit. Each step may throw an OvertakenException. */
  public interface Change {
    /** Called on each try, with the table's newest version. */
    SnapshotUpdate<?> update(Table table, TableMetadata base);

    /** Runs in the transaction that moves the table's pointer, before the history is written. */
    void finish(Transaction transaction, long snapshotId);

    /** Runs last in that transaction, with the id of its row of {@code load_commits}. */
    void record(Transaction transaction, long commit);

    /**
     * Changes nothing in other tables, but looks at them before {@link #update}, and holds them.
     */
    List<TableChange> heldTables();

    /** May refuse what the update has made of the table. */
    default void check(TableMetadata base, TableMetadata next) {}

    /** As {@link CommitHook#checksRows}. */
    default boolean checksRows() {
      return false;
    }
  }

  /** Rolls back a commit that would land during an engine's turn. */
  private static final class EnginesTurn extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** Engines that keep losing to each other must not hold a load back for ever. */
  private static final Duration LONGEST_YIELD = EngineTurnStore.TURN.multipliedBy(3);

  private static final Duration TURN_POLL = Duration.ofMillis(50);

  private final TargetTable target;
  private final LoadAttempt attempt;
  private final List<String> dataFiles;
  private final List<HistoryEntry> sourceFiles;

  /** As found for the version that the latest try builds on. */
  private RollbackDetector.Finding lineage;

  private @Nullable StoredTable stored;
  private Duration yielded = Duration.ZERO;

  public SnapshotCommit(
      TargetTable target,
      LoadAttempt attempt,
      RollbackDetector.Finding lineage,
      List<String> dataFiles,
      List<HistoryEntry> sourceFiles) {
    this.target = target;
    this.attempt = attempt;
    this.lineage = lineage;
    this.dataFiles = dataFiles;
    this.sourceFiles = sourceFiles;
  }

  /** Throws OvertakenException if the statement must start over, and nothing was committed. */
  public void run(Change change) {
    while (true) {
      try {
        commit(change);
        return;
      } catch (EnginesTurn e) {
        RunningCall.Pause pause = target.pauseForEngine();
        try (pause) {
          Duration left = LONGEST_YIELD.minus(yielded);
          // A try counts too, so that turns that end at once still use the patience up.
          yielded =
              yielded
                  .plus(TURN_POLL)
                  .plus(awaitEndOfTurn(target, attempt, requireNonNull(stored), left));
        }
      }
    }
  }

  /** For other commits of Skep's own: waits while an engine that lost a commit has its turn. */
  public static void yieldToEngine(TargetTable target, LoadAttempt attempt) {
    awaitEndOfTurn(target, attempt, target.find(), LONGEST_YIELD);
  }

  /** Returns how long it waited. */
  private static Duration awaitEndOfTurn(
      TargetTable target, LoadAttempt attempt, StoredTable table, Duration longest) {
    Duration waited = Duration.ZERO;
    while (waited.compareTo(longest) < 0
        && target.read(it -> EngineTurnStore.isEnginesTurn(it, table.id(), table.key()))) {
      LockSupport.parkNanos(TURN_POLL.toNanos());
      waited = waited.plus(TURN_POLL);
      attempt.check();
    }
    return waited;
  }

  private boolean mayYield() {
    return yielded.compareTo(LONGEST_YIELD) < 0;
  }

  private StoredTable find() {
    stored = target.find();
    return stored;
  }

  private void commit(Change change) {
    ManifestListHeader.Writer io = new ManifestListHeader.Writer(target.io());
    TableChange staged = TableChange.of(this::find, io, table -> stage(table, io, change));
    List<TableChange> changes =
        Stream.concat(change.heldTables().stream(), Stream.of(staged)).toList();
    CommitHook hook =
        new CommitHook() {
          @Override
          public Consumer<Transaction> prepare(List<MetadataVersion> next) {
            return SnapshotCommit.this.prepare(next.get(next.size() - 1), change);
          }

          @Override
          public boolean checksRows() {
            return change.checksRows();
          }
        };
    RetryPolicy retries = RetryPolicy.ofJob(attempt::check);
    try {
      target.tables().commit(target.caller(), changes, hook, retries);
    } catch (CommitFailedException e) {
      throw Failure.UNAVAILABLE.because(
          "The statement kept colliding with other writers, and changed nothing. %s",
          e.getMessage());
    }
  }

  /**
   * Runs tasks on the caller's thread. Iceberg's {@code Tasks.waitFor} polls for a pool's results,
   * and its shared pool in {@code ThreadPools} stops when the JVM begins to exit.
   */
  public static ExecutorService callingThread() {
    ExecutorService rejecting =
        new ThreadPoolExecutor(
            0, 1, 0, TimeUnit.SECONDS, new SynchronousQueue<>(), (task, pool) -> task.run());
    rejecting.shutdown();
    return rejecting;
  }

  /** Has the update read and write its manifests on the {@link #callingThread}. */
  public static void useCallingThread(SnapshotUpdate<?> update) {
    ExecutorService here = callingThread();
    update.scanManifestsWith(here);
    update.writeManifestsWith(here, 1);
  }

  private void stage(Table table, ManifestListHeader.Writer io, Change change) {
    TableOperations operations = ((HasTableOperations) table).operations();
    TableMetadata base = operations.current();
    lineage = new RollbackDetector(target).find(base, lineage);
    if (lineage.needsRecovery() || !lineage.doubtful().isEmpty()) {
      throw OvertakenException.byChange();
    }
    SnapshotUpdate<?> update = change.update(table, base);
    Optional.ofNullable(lineage.head())
        .flatMap(head -> target.read(it -> target.commits().snapshotOf(it, head)))
        .ifPresent(id -> update.set(LoadSnapshot.PREVIOUS, id.toString()));
    commitAsLoad(table, update, attempt.claim(), io, sourceFiles);
    change.check(base, operations.current());
  }

  /** Stages the snapshot, with all that tells a load's from an engine's. */
  static void commitAsLoad(
      Table table,
      SnapshotUpdate<?> update,
      ClaimedLoad claim,
      ManifestListHeader.Writer io,
      List<HistoryEntry> sourceFiles) {
    useCallingThread(update);
    update.set(LoadSnapshot.LOAD_ID, claim.load().toString());
    update.commit();
    io.finish(sourceFiles);
    TableOperations operations = ((HasTableOperations) table).operations();
    operations.commit(operations.current(), LoadSnapshot.markLast(operations.current()));
  }

  /** The metadata files of a version that a load has made. */
  static List<String> metadataFiles(MetadataVersion version, FileIO io) {
    Snapshot snapshot = version.table().currentSnapshot();
    List<String> files =
        new ArrayList<>(List.of(version.pointer(), snapshot.manifestListLocation()));
    snapshot.allManifests(io).forEach(manifest -> files.add(manifest.path()));
    return files;
  }

  /** Ends the load, and adds it to the table's history after the head. */
  static void record(
      Transaction transaction,
      TargetTable target,
      ClaimedLoad claim,
      MetadataVersion version,
      @Nullable Long head,
      Change change) {
    Snapshot snapshot = version.table().currentSnapshot();
    change.finish(transaction, snapshot.snapshotId());
    long commit = target.commits().add(transaction, claim.load(), version.table(), snapshot, head);
    CheckpointStore.save(transaction, target.id(), version, commit);
    change.record(transaction, commit);
  }

  private Consumer<Transaction> prepare(MetadataVersion version, Change change) {
    ClaimedLoad claim = attempt.claim();
    target.announce().accept(List.of(version.pointer()));
    List<String> published = metadataFiles(version, target.io());
    published.addAll(dataFiles);
    return transaction -> {
      target.commits().record(transaction, lineage);
      record(transaction, target, claim, version, lineage.head(), change);
      UncommittedFileStore.keep(transaction, claim, published);
      StoredTable table = requireNonNull(stored);
      String base = requireNonNull(table.parameters().get("metadata_location"));
      if (!EngineTurnStore.admitLoad(
          transaction, table.id(), table.key(), base, version.pointer(), !mayYield())) {
        throw new EnginesTurn();
      }
    };
  }
}

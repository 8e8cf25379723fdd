package io.skep.copy.job;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.RemovalCause;
import io.skep.copy.history.FileHashes;
import io.skep.copy.history.HistoryProbe;
import io.skep.copy.history.TargetTable;
import io.skep.copy.history.TargetTables;
import io.skep.copy.pipe.PipeLoad;
import io.skep.copy.pipe.Pipes;
import io.skep.copy.pipeline.LoadSettings;
import io.skep.copy.pipeline.RejectedException;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.queue.ClaimedLoad;
import io.skep.copy.queue.EndedAttempt;
import io.skep.copy.queue.LoadAttempt;
import io.skep.copy.queue.LoadStatus;
import io.skep.copy.queue.LoadStore;
import io.skep.copy.queue.Scratch;
import io.skep.copy.source.ListedFiles;
import io.skep.copy.source.Sources;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.Creations;
import io.skep.copy.statement.Option;
import io.skep.copy.statement.RetryParser;
import io.skep.copy.statement.SourceQuery;
import io.skep.core.jobs.JobQueue;
import io.skep.core.jobs.Lease;
import io.skep.core.jobs.QueuedJob;
import io.skep.core.memory.MemoryBudget;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Settings;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.Row;
import io.skep.core.storage.StoreHold;
import io.skep.core.storage.StoreShare;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs this replica's attempts at loads, says which failures are final, and clears up after each.
 */
final class LoadWorker {
  private static final Logger LOG = LoggerFactory.getLogger(LoadWorker.class);

  /** How long a load stays queued once it has found its slow store's workers taken. */
  private static final Duration GIVE_WAY = Duration.ofSeconds(5);

  /** What the submission of a load has already worked out. */
  record Prepared(CopyStatement statement, ListedFiles files) {}

  private record Offer(Prepared work, Reservation memory) {}

  private final Settings settings;
  private final Postgres postgres;
  private final TargetTables targets;
  private final Sources sources;
  private final Scratch scratch;
  private final Pipes pipes;
  private final int threads;
  private final StoreShare workers;
  private final MemoryBudget memory;
  private final Cache<UUID, CountDownLatch> awaited =
      Caffeine.newBuilder().weakValues().executor(Runnable::run).build();
  private final Set<ClaimedLoad> running = ConcurrentHashMap.newKeySet();
  private volatile Consumer<EndedAttempt> observer = ended -> {};
  private volatile @Nullable TableDefiner definer;

  /** Spares a load that starts at once a second parse and listing. */
  private final Cache<UUID, Offer> prepared =
      Caffeine.newBuilder()
          .expireAfterWrite(Duration.ofSeconds(1))
          .removalListener(
              (@Nullable UUID load, @Nullable Offer offer, RemovalCause cause) ->
                  requireNonNull(offer).memory().close())
          .executor(Runnable::run)
          .build();

  LoadWorker(
      Settings settings,
      Postgres postgres,
      MemoryBudget memory,
      TargetTables targets,
      Sources sources,
      Scratch scratch,
      Pipes pipes) {
    this.pipes = pipes;
    this.settings = settings;
    this.postgres = postgres;
    this.targets = targets;
    this.sources = sources;
    this.scratch = scratch;
    this.workers = StoreShare.ofLoadWorkers(settings.get(LoadSettings.LOAD_CONCURRENCY));
    this.threads =
        settings
            .optional(LoadSettings.LOAD_THREADS)
            .orElse(Runtime.getRuntime().availableProcessors());
    this.memory = memory;
  }

  void observe(Consumer<EndedAttempt> next) {
    observer = observer.andThen(next);
  }

  void defineTablesWith(TableDefiner next) {
    definer = next;
  }

  void offer(UUID load, Prepared work) {
    Reservation held = memory.reserve(0, "The listing").detach();
    if (held.tryGrow((work.files().files().size() + 1L) * Sources.HEAP_PER_FILE)) {
      prepared.put(load, new Offer(work, held));
    }
  }

  void forgetOldOffers() {
    prepared.cleanUp();
  }

  boolean isRunning(UUID load) {
    return running.stream().anyMatch(claim -> claim.load().equals(load));
  }

  /** Opens when the next attempt at the load has ended here. */
  CountDownLatch endOfAttempt(UUID load) {
    return awaited.get(load, same -> new CountDownLatch(1));
  }

  void endAllWaits() {
    awaited.asMap().values().forEach(CountDownLatch::countDown);
  }

  QueuedJob loadFor(Row row) throws SQLException {
    String pipe = row.getNullableString("pipe_id");
    return jobFor(
        row, workers, pipe == null ? this::load : it -> loadBatch(it, UUID.fromString(pipe)));
  }

  /** The slots of the job's queue are the {@code share}, of which a slow store gets only some. */
  QueuedJob jobFor(Row row, StoreShare share, Consumer<LoadAttempt> work) throws SQLException {
    ClaimedLoad claim = LoadStore.readClaim(row);
    return new QueuedJob() {
      @Override
      public void run(Lease lease) {
        running.add(claim);
        attempt(new LoadAttempt(claim, lease), share, work);
      }

      @Override
      public String givenUp(int attempts) {
        return "The %s was given up after %d attempts, each of which lost its server or its connection to PostgreSQL. %s"
            .formatted(claim.noun(), attempts, StringUtils.capitalize(claim.noEffect()));
      }

      @Override
      public void ended() {
        try {
          scratch.remove(claim);
          StoreHold.runJob(() -> targets.uncommitted().clear(claim));
        } finally {
          report(claim);
        }
      }
    };
  }

  /** The queue retries if this throws. Any other failure is recorded as the load's outcome. */
  private void attempt(LoadAttempt attempt, StoreShare share, Consumer<LoadAttempt> work) {
    attempt.lease().onStop(attempt.progress()::cancel);
    attempt.lease().onRenewal(transaction -> LoadStore.reportProgress(transaction, attempt));
    StoreShare.Hold worker = share.enter();
    try (worker) {
      attempt.check();
      work.accept(attempt);
    } catch (RuntimeException | Error e) {
      attempt.check();
      if (e instanceof CancellationException
          || (e instanceof MetastoreException it && it.failure() == Failure.OUTCOME_UNKNOWN)) {
        throw e;
      }
      if (worker.gaveWay()) {
        postgres.execute(transaction -> JobQueue.postpone(transaction, attempt.lease(), GIVE_WAY));
      } else {
        fail(attempt, e);
      }
    }
  }

  private void load(LoadAttempt attempt) {
    ClaimedLoad claim = attempt.claim();
    int loads = settings.get(LoadSettings.LOAD_CONCURRENCY);
    if (claim.tableId() == ClaimedLoad.NO_TABLE) {
      create(attempt, resources(claim, loads));
      return;
    }
    TargetTable target = targets.open(claim);
    if (claim.undone() != null) {
      UndoExecution.run(target, attempt, claim.undone(), resources(claim, loads));
      return;
    }
    Offer offer = prepared.asMap().remove(claim.load());
    Prepared work = offer == null ? null : offer.work();
    CopyStatement statement =
        work == null ? RetryParser.combine(claim.statements()) : work.statement();
    ListedFiles listed = work == null ? list(statement, target, attempt) : work.files();
    copy(target, attempt, statement, listed);
  }

  private void loadBatch(LoadAttempt attempt, UUID pipe) {
    PipeLoad batch = pipes.open(pipe, attempt);
    copy(targets.open(attempt.claim()), attempt, batch.statement(), batch.files());
  }

  private void copy(
      TargetTable target, LoadAttempt attempt, CopyStatement statement, ListedFiles listed) {
    Reservation.current().cover((long) listed.files().size() * Sources.HEAP_PER_FILE);

    new CopyExecution(
            settings,
            target,
            attempt,
            statement,
            sources,
            listed,
            new FileHashes(attempt.progress(), threads),
            resources(attempt.claim(), settings.get(LoadSettings.LOAD_CONCURRENCY)))
        .run();
  }

  private void create(LoadAttempt attempt, Resources resources) {
    ClaimedLoad claim = attempt.claim();
    SourceQuery query = Creations.parse(claim.statement(), claim.table());
    Offer offer = prepared.asMap().remove(claim.load());
    ListedFiles listed = offer == null ? sources.list(query.load()) : offer.work().files();
    Reservation.current().cover((long) listed.files().size() * Sources.HEAP_PER_FILE);
    new CreateExecution(settings, targets, attempt, requireNonNull(definer), resources)
        .run(query, listed);
  }

  private ListedFiles list(CopyStatement statement, TargetTable target, LoadAttempt attempt) {
    if (attempt.claim().retried() != null) {
      // Its files are those that the earlier load noted.
      sources.requireKnown(statement);
      return new ListedFiles(List.of(), List.of());
    }
    return sources.list(
        statement,
        statement.options().flag(Option.FORCE)
            ? Sources.Sieve.NONE
            : new HistoryProbe(target, sources, statement.options(), attempt.progress()));
  }

  /** What an attempt may use, as one of so many that run at once. */
  Resources resources(ClaimedLoad claim, int sharers) {
    return new Resources(threads, memory, Resources.share(memory, sharers), scratch.create(claim));
  }

  private void report(ClaimedLoad claim) {
    try {
      observer.accept(EndedAttempt.of(claim, postgres));
    } finally {
      running.remove(claim);
      Optional.ofNullable(awaited.asMap().remove(claim.load()))
          .ifPresent(CountDownLatch::countDown);
    }
  }

  private void fail(LoadAttempt attempt, Throwable cause) {
    ClaimedLoad claim = attempt.claim();
    LoadStatus.Problem problem = problem(claim, cause);
    postgres.execute(
        transaction -> {
          if (JobQueue.fail(transaction, attempt.lease(), problem.failure(), problem.message())
              && cause.getCause() instanceof RejectedException rejected) {
            LoadStore.addErrors(transaction, claim.load(), List.of(rejected.error()));
          }
        });
  }

  private static LoadStatus.Problem problem(ClaimedLoad claim, Throwable cause) {
    if (cause instanceof MetastoreException e) {
      return new LoadStatus.Problem(e.failure(), e.getMessage());
    }
    LOG.warn("{} {} failed", StringUtils.capitalize(claim.noun()), claim.load(), cause);
    if (cause instanceof UncheckedIOException || cause instanceof NotFoundException) {
      String detail = cause.getCause() == null ? "" : ": " + cause.getCause().getMessage();
      return new LoadStatus.Problem(
          Failure.UNAVAILABLE,
          "Storage failed, and %s. %s%s".formatted(claim.noEffect(), cause.getMessage(), detail));
    }
    return new LoadStatus.Problem(
        Failure.UNAVAILABLE,
        cause instanceof OutOfMemoryError
            ? "The server ran out of memory, and " + claim.noEffect()
            : "The %s failed unexpectedly, and %s. The server's log says why"
                .formatted(claim.noun(), claim.noEffect()));
  }
}

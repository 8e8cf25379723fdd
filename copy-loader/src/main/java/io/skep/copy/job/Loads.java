package io.skep.copy.job;

import io.skep.copy.convert.TextConverters;
import io.skep.copy.history.Checkpoints;
import io.skep.copy.history.TargetTables;
import io.skep.copy.infer.Previews;
import io.skep.copy.pipe.Pipes;
import io.skep.copy.pipeline.LoadPipeline;
import io.skep.copy.pipeline.LoadSettings;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.queue.ClaimedLoad;
import io.skep.copy.queue.EndedAttempt;
import io.skep.copy.queue.LoadAttempt;
import io.skep.copy.queue.LoadError;
import io.skep.copy.queue.LoadStatus;
import io.skep.copy.queue.LoadStore;
import io.skep.copy.queue.Scratch;
import io.skep.copy.queue.UncommittedFiles;
import io.skep.copy.reject.Download;
import io.skep.copy.remote.SparkLoader;
import io.skep.copy.source.Sources;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.Option;
import io.skep.copy.statement.RetryParser;
import io.skep.core.Metastore;
import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.jobs.Batches;
import io.skep.core.jobs.JobQueue;
import io.skep.core.jobs.Jobs;
import io.skep.core.lock.EngineTurnStore;
import io.skep.core.lock.LockSettings;
import io.skep.core.memory.Spool;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.Settings;
import io.skep.core.model.TableKey;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.StoreHold;
import io.skep.core.storage.StoreShare;
import io.skep.core.storage.Warehouse;
import io.skep.iceberg.IcebergTables;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.TableMetadata;

/**
 * The entry point for COPY INTO. A load is a row in PostgreSQL, so any replica may run, report or
 * cancel it. An unknown id fails with NOT_FOUND.
 */
public final class Loads implements AutoCloseable {

  private static final Duration STATUS_POLL = Duration.ofMillis(250);
  private static final Duration SLOWEST_STATUS_POLL = Duration.ofSeconds(1);
  private static final Duration CHECKPOINT_PERIOD = Duration.ofSeconds(15);

  private final Settings settings;
  private final Access access;
  private final Warehouse warehouse;
  private final Tables tables;
  private final Constraints constraints;
  private final UncommittedFiles uncommitted;
  private final Postgres postgres;
  private final IcebergTables iceberg;
  private final Sources sources;
  private final Scratch scratch;
  private final TargetTables targets;
  private final LoadWorker worker;
  private final Previews previews;
  private final Checkpoints checkpoints;
  private final Jobs jobs;
  private final Pipes pipes;
  private volatile boolean closed;

  /** The caller closes the metastore and the sources, after this. */
  public Loads(Metastore metastore, IcebergTables iceberg, Sources sources, Path scratch) {
    this.settings = metastore.settings;
    this.postgres = metastore.postgres;
    this.access = metastore.access;
    this.warehouse = metastore.warehouse;
    this.tables = metastore.tables;
    this.constraints = metastore.constraints;
    this.iceberg = iceberg;
    this.sources = sources;
    this.scratch = new Scratch(scratch);
    this.uncommitted = new UncommittedFiles(postgres, warehouse);
    this.targets = new TargetTables(postgres, warehouse, constraints, iceberg, uncommitted);
    this.previews = new Previews(postgres, access, sources, metastore.memory, scratch);
    this.checkpoints = new Checkpoints(postgres, tables, targets);
    this.jobs = new Jobs(postgres, metastore.memory, settings.get(LockSettings.LOAD_LEASE));
    this.pipes = new Pipes(postgres, access, tables, targets, sources, jobs, this::admit);
    this.worker =
        new LoadWorker(settings, postgres, metastore.memory, targets, sources, this.scratch, pipes);
  }

  /** Call before {@link #start}. The observer runs on the thread of each attempt that ends here. */
  public void observe(Consumer<EndedAttempt> observer) {
    worker.observe(observer);
  }

  /** Call before {@link #start}, on a server that is to run CREATE TABLE ... AS. */
  public void defineTablesWith(TableDefiner definer) {
    worker.defineTablesWith(definer);
  }

  public void start() {
    worker.observe(pipes::ended);
    jobs.onEveryReplica("load-leftovers", Duration.ofSeconds(3), this::clearUp);
    jobs.onOneReplica(
        "load-checkpoints", CHECKPOINT_PERIOD, checkpoints::isBehind, lease -> checkpoint());
    jobs.onOneReplica("expire-loads", Duration.ofMinutes(10), this::expire);
    jobs.serve(LoadStore.QUEUE, settings.get(LoadSettings.LOAD_CONCURRENCY), worker::loadFor);
  }

  /**
   * Runs another queue in the table of loads. Its items are watched, cancelled, retried and cleared
   * up after as loads are.
   */
  public void serve(JobQueue queue, int concurrency, BiConsumer<LoadAttempt, Resources> work) {
    StoreShare share = StoreShare.ofLoadWorkers(concurrency);
    // Table jobs run beside loads, so each takes half of a load's memory.
    int sharers = 2 * settings.get(LoadSettings.LOAD_CONCURRENCY);
    Consumer<LoadAttempt> run = it -> work.accept(it, worker.resources(it.claim(), sharers));
    jobs.serve(queue, concurrency, row -> worker.jobFor(row, share, run));
  }

  public Previews previews() {
    return previews;
  }

  public TargetTables targets() {
    return targets;
  }

  public Pipes pipes() {
    return pipes;
  }

  public Jobs jobs() {
    return jobs;
  }

  /** Queues the statement, unless it, its table or its source already shows a fault. */
  public UUID submit(Caller caller, String sql, CopyStatement statement) {
    StoredTable table =
        postgres.snapshot(
            transaction -> {
              access.require(transaction, caller, Permission.INSERT, statement.table());
              if (statement.options().evolves()) {
                access.require(transaction, caller, Permission.ALTER, statement.table());
              }
              return tables.require(transaction, statement.table(), RowLock.NONE);
            });
    access.requireSource(caller, Sources.nameIn(statement));
    admit(caller, statement, table);
    UUID id = prepare(statement);
    boolean dryRun = statement.options().flag(Option.VALIDATE);
    postgres.execute(
        transaction -> LoadStore.add(transaction, id, caller, table, sql, dryRun, null));
    jobs.wake(LoadStore.QUEUE);
    return id;
  }

  /** Queues a CREATE TABLE ... AS. The caller may create the table, and it does not exist. */
  public UUID submitCreation(Caller caller, String sql, CopyStatement statement) {
    access.requireSource(caller, Sources.nameIn(statement));
    TextConverters.check(statement.options());
    SparkLoader.isChosen(settings, statement, List.of());
    UUID id = prepare(statement);
    postgres.execute(it -> LoadStore.addCreation(it, id, caller, statement.table(), sql));
    jobs.wake(LoadStore.QUEUE);
    return id;
  }

  /** Refuses a path that is not there, and returns the new load's id. */
  private UUID prepare(CopyStatement statement) {
    UUID id = UUID.randomUUID();
    // The worker lists a slow or large source itself, and reports what is wrong with it.
    StoreHold.unlessSlow(() -> sources.listIfShort(statement))
        .flatMap(files -> files)
        .ifPresent(files -> worker.offer(id, new LoadWorker.Prepared(statement, files)));
    return id;
  }

  /** Queues a RETRY LOAD, which needs what the load needed, and the right to see that load. */
  public UUID submitRetry(Caller caller, String sql, UUID load) {
    require(caller, Permission.SELECT, load);
    ClaimedLoad retried = postgres.snapshot(transaction -> RetriedLoads.find(transaction, load));
    CopyStatement statement =
        RetryParser.combine(Stream.concat(retried.statements().stream(), Stream.of(sql)).toList());
    StoredTable table =
        postgres.snapshot(
            transaction -> {
              if (statement.options().evolves()) {
                tableOf(transaction, caller, Permission.ALTER, load);
              }
              return tableOf(transaction, caller, Permission.INSERT, load);
            });
    access.requireSource(caller, Sources.nameIn(statement));
    admit(caller, statement, table);
    sources.requireKnown(statement);
    UUID id = UUID.randomUUID();
    boolean dryRun = statement.options().flag(Option.VALIDATE);
    postgres.execute(
        transaction -> {
          LoadStore.add(transaction, id, caller, table, sql, dryRun, null);
          LoadStore.markAsRetry(transaction, id, retried);
        });
    jobs.wake(LoadStore.QUEUE);
    return id;
  }

  /** Writes the records that a load kept, if the caller may see it. */
  public Download.Summary download(Caller caller, UUID id, Spool out) {
    require(caller, Permission.SELECT, id);
    return postgres.snapshot(
        transaction -> {
          out.clear();
          return Download.write(transaction, LoadStore.status(transaction, id).id(), out);
        });
  }

  /** Queues an UNDO LOAD, which is run, watched and cancelled as a load is. */
  public UUID submitUndo(Caller caller, UUID load) {
    UUID id = UUID.randomUUID();
    postgres.execute(
        transaction -> {
          StoredTable table = tableOf(transaction, caller, Permission.DELETE, load);
          LoadStore.add(transaction, id, caller, table, "UNDO LOAD '" + load + "'", false, load);
        });
    jobs.wake(LoadStore.QUEUE);
    return id;
  }

  /** Passes if the caller submitted the load, or may do this to its table. */
  public void require(Caller caller, Permission permission, UUID id) {
    if (!access.checks(caller)) {
      return;
    }
    postgres.scan(
        transaction -> {
          LoadStore.Owner owner = LoadStore.owner(transaction, id);
          if (caller.userName() == null || !caller.userName().equals(owner.user())) {
            access.require(transaction, caller, permission, owner.tableId(), tableOf(id));
          }
        });
  }

  private StoredTable tableOf(
      Transaction transaction, Caller caller, Permission needed, UUID load) {
    StoredTable table =
        tables.byIds(transaction, List.of(LoadStore.tableOf(transaction, load))).stream()
            .findFirst()
            .orElseThrow(
                () -> Failure.NOT_FOUND.because("The table of load %s has been dropped", load));
    access.require(transaction, caller, needed, table.id(), tableOf(load));
    return table;
  }

  private static String tableOf(UUID load) {
    return "the table of load " + load;
  }

  /** Returns when the load has finished, the time is up, or this replica stops. */
  public LoadStatus await(UUID id, Duration longest) {
    long started = System.nanoTime();
    return await(id, () -> System.nanoTime() - started > longest.toNanos());
  }

  /** As above. It asks at least once a second whether to give up. */
  public LoadStatus await(UUID id, BooleanSupplier giveUp) {
    long started = System.nanoTime();
    while (true) {
      CountDownLatch ended = worker.endOfAttempt(id);
      LoadStatus status = status(id);
      // If the load ran here, also wait for its worker to delete the uncommitted files.
      if ((status.finished() && !worker.isRunning(id)) || closed || giveUp.getAsBoolean()) {
        return status;
      }
      // Another replica may finish it. Hundreds of calls may wait for a table that is locked.
      long poll = Math.max(STATUS_POLL.toNanos(), (System.nanoTime() - started) / 10);
      try {
        ended.await(Math.min(poll, SLOWEST_STATUS_POLL.toNanos()), TimeUnit.NANOSECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return status;
      }
    }
  }

  /** The name that the load's table had when it was submitted. */
  public TableKey tableName(UUID id) {
    return postgres.autocommit(transaction -> LoadStore.claimOf(transaction, id)).table();
  }

  public LoadStatus status(UUID id) {
    return postgres.autocommit(transaction -> LoadStore.status(transaction, id));
  }

  /** If the answer is CANCELLED, the load commits nothing. One that has finished stays as it is. */
  public LoadStatus cancel(UUID id) {
    LoadStatus status =
        postgres.write(
            transaction -> {
              ClaimedLoad load = LoadStore.claimOf(transaction, id);
              String message =
                  "The %s was cancelled, and %s".formatted(load.noun(), load.noEffect());
              LoadStore.QUEUE.cancel(transaction, id, message);
              return LoadStore.status(transaction, id);
            });
    jobs.stop(id);
    return status;
  }

  /** The rejected records of a finished load, or the error that aborted it. */
  public List<LoadError> errors(UUID id) {
    return postgres.snapshot(
        transaction -> LoadStore.errors(transaction, LoadStore.status(transaction, id).id()));
  }

  /** Hands the running loads back to the queue. */
  @Override
  public void close() {
    closed = true;
    worker.endAllWaits();
    jobs.close();
  }

  void clearUp() {
    worker.forgetOldOffers();
    scratch.removeLeftovers(postgres);
    StoreHold.runJob(uncommitted::sweep);
  }

  void checkpoint() {
    StoreHold.runJob(checkpoints::advance);
  }

  void expire() {
    Duration retention = settings.get(LoadSettings.LOAD_RETENTION);
    Batches.inBatches(postgres, it -> LoadStore.expire(it, retention));
    postgres.execute(EngineTurnStore::expire);
  }

  private void admit(Caller caller, CopyStatement statement, StoredTable table) {
    check(warehouse.confine(caller, table.location()), statement, table);
    SparkLoader.isChosen(settings, statement, List.of());
  }

  private void check(Caller caller, CopyStatement statement, StoredTable table) {
    TableMetadata metadata = iceberg.current(caller, IcebergTables.requireTable(table)).table();
    // Both calls are made only to refuse a table or a statement that cannot be loaded.
    IcebergTables.dataLocations(table, metadata);
    SQLAllTableConstraints rules = constraints.onRows(caller, table.id(), metadata);
    new LoadPipeline(statement, metadata, rules, caller, Instant.now());
  }
}

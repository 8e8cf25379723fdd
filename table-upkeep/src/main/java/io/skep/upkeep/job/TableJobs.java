package io.skep.upkeep.job;

import io.skep.copy.history.TargetTable;
import io.skep.copy.history.TargetTables;
import io.skep.copy.job.Loads;
import io.skep.copy.pipeline.LoadSettings;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.queue.ClaimedLoad;
import io.skep.copy.queue.LoadAttempt;
import io.skep.copy.queue.LoadStore;
import io.skep.core.Metastore;
import io.skep.core.auth.access.Access;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.jobs.JobQueue;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.TableKey;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.RowLock;
import io.skep.core.storage.Warehouse;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;

/** The entry point for long statements. {@link Loads} shows, awaits and cancels them. */
public final class TableJobs {
  private static final JobQueue QUEUE = new JobQueue("table-jobs", "skep.loads", "table_id");

  private final Postgres postgres;
  private final Access access;
  private final Warehouse warehouse;
  private final Tables tables;
  private final Loads loads;
  private final Function<String, TableJob> parser;
  private final int concurrency;

  /** The parser makes a job of a statement's text. */
  public TableJobs(Metastore metastore, Loads loads, Function<String, TableJob> parser) {
    this.postgres = metastore.postgres;
    this.access = metastore.access;
    this.warehouse = metastore.warehouse;
    this.tables = metastore.tables;
    this.loads = loads;
    this.parser = parser;
    this.concurrency = metastore.settings.get(LoadSettings.LOAD_CONCURRENCY);
  }

  public void start() {
    loads.serve(QUEUE, concurrency, this::run);
  }

  public TableJob parse(String sql) {
    return parser.apply(sql);
  }

  /** Queues the statement, from which the job was parsed, unless it already shows a fault. */
  public UUID submit(Caller caller, TableKey key, String sql, TableJob job) {
    StoredTable table =
        postgres.snapshot(
            transaction -> {
              job.permissions().forEach(it -> access.require(transaction, caller, it, key));
              return tables.require(transaction, key, RowLock.NONE);
            });
    job.check(warehouse.confine(caller, table.location()), table);
    UUID id = UUID.randomUUID();
    postgres.execute(
        transaction -> {
          LoadStore.add(transaction, id, caller, table, sql, job.dryRun(), null);
          LoadStore.markAsJob(transaction, id, QUEUE, job.operation());
        });
    loads.jobs().wake(QUEUE);
    return id;
  }

  private void run(LoadAttempt attempt, Resources resources) {
    ClaimedLoad claim = attempt.claim();
    StoredTable table =
        postgres.autocommit(it -> tables.byIds(it, List.of(claim.tableId()))).stream()
            .findFirst()
            .orElseThrow(
                () ->
                    Failure.NOT_FOUND.because("%s table not found: it was dropped", claim.table()));
    TargetTables targets = loads.targets();
    TargetTable target =
        targets.open(table, claim.caller(), files -> targets.uncommitted().announce(claim, files));
    Reservation memory = resources.forMetadata();
    try (memory) {
      parse(claim.statement()).run(new JobContext(attempt, target, resources));
    }
  }
}

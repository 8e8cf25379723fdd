package io.skep.upkeep.job;

import io.skep.copy.history.TargetTable;
import io.skep.copy.history.TargetTables;
import io.skep.copy.job.Loads;
import io.skep.copy.pipeline.LoadSettings;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.queue.ClaimedLoad;
import io.skep.copy.queue.JobReport;
import io.skep.copy.queue.LoadAttempt;
import io.skep.copy.queue.LoadStore;
import io.skep.core.Metastore;
import io.skep.core.auth.access.Access;
import io.skep.core.catalog.database.DatabaseStore;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.jobs.JobQueue;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.model.Settings;
import io.skep.core.model.TableKey;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.Warehouse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.TableMetadata;

/** The entry point for long statements. {@link Loads} shows, awaits and cancels them. */
public final class TableJobs {
  /** Its jobs have a queue of their own, so that they never hold up a user's statement. */
  public static final JobQueue AUTOMATIC = new JobQueue("upkeep", "skep.loads", "table_id");

  private static final JobQueue QUEUE = new JobQueue("table-jobs", "skep.loads", "table_id");

  private final Postgres postgres;
  private final Access access;
  private final Warehouse warehouse;
  private final Tables tables;
  private final Loads loads;
  private final Function<String, TableJob> parser;
  private final Settings settings;
  private final DatabaseStore databases;

  /** The parser makes a job of a statement's text. */
  public TableJobs(Metastore metastore, Loads loads, Function<String, TableJob> parser) {
    this.postgres = metastore.postgres;
    this.access = metastore.access;
    this.warehouse = metastore.warehouse;
    this.tables = metastore.tables;
    this.loads = loads;
    this.parser = parser;
    this.settings = metastore.settings;
    this.databases = metastore.databases;
  }

  public void start() {
    int concurrency = settings.get(LoadSettings.LOAD_CONCURRENCY);
    loads.serve(QUEUE, concurrency, (attempt, resources) -> run(attempt, resources, false));
    loads.serve(
        AUTOMATIC, Math.min(1, concurrency), (attempt, resources) -> run(attempt, resources, true));
  }

  public Loads loads() {
    return loads;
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

  /** Queues a statement of automatic upkeep, which runs as the table's owner. */
  public void addAutomatic(Transaction transaction, StoredTable table, String sql) {
    UUID id = UUID.randomUUID();
    LoadStore.add(transaction, id, TargetTables.ownerOf(table), table, sql, false, null);
    LoadStore.markAsJob(transaction, id, AUTOMATIC, parse(sql).operation());
  }

  public UpkeepPolicy policyOf(StoredTable table, TableMetadata metadata) {
    Map<String, String> database = databases.get(table.key().database()).getParameters();
    Map<String, String> own = new HashMap<>(table.parameters());
    // Trino changes a property in the metadata file alone. Whichever says no is obeyed.
    if (!metadata.propertyAsBoolean(UpkeepPolicy.ENABLED, true)) {
      own.put(UpkeepPolicy.ENABLED, "false");
    }
    return UpkeepPolicy.of(settings, own, database);
  }

  private void run(LoadAttempt attempt, Resources resources, boolean automatic) {
    ClaimedLoad claim = attempt.claim();
    StoredTable table =
        postgres.autocommit(it -> tables.requireById(it, claim.tableId(), claim.table()));
    TargetTables targets = loads.targets();
    TargetTable target =
        targets.open(table, claim.caller(), files -> targets.uncommitted().announce(claim, files));
    Reservation memory = resources.forMetadata();
    try (memory) {
      UpkeepPolicy policy =
          automatic
              ? policyOf(table, target.tables().current(target.caller(), table).table())
              : null;
      JobContext context = new JobContext(attempt, target, resources, policy);
      if (policy != null && !policy.enabled()) {
        context.succeed(JobReport.ofRow("Upkeep was turned off before the job began.", List.of()));
      } else {
        parse(claim.statement()).run(context);
      }
    }
  }
}

package io.skep.upkeep.health;

import io.skep.copy.history.TargetTable;
import io.skep.copy.job.Loads;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.jobs.Batches;
import io.skep.core.jobs.Lease;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Settings;
import io.skep.core.postgres.Postgres;
import io.skep.core.storage.DirectorySummary;
import io.skep.core.storage.Locations;
import io.skep.core.storage.StoreHold;
import io.skep.core.storage.Warehouse;
import io.skep.iceberg.IcebergTables;
import io.skep.iceberg.MetadataVersion;
import io.skep.upkeep.job.TableJobs;
import io.skep.upkeep.job.UpkeepPolicy;
import io.skep.upkeep.job.UpkeepSettings;
import io.skep.upkeep.optimize.FileRules;
import io.skep.upkeep.optimize.FileSurvey;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at each Iceberg table soon after its commits, on one replica. */
public final class HealthChecks {
  private static final Logger LOG = LoggerFactory.getLogger(HealthChecks.class);
  private static final int BATCH = 500;

  private static final Duration CHEAP = Duration.ofSeconds(2);

  /** A table is left alone for this many times as long as measuring it took beyond CHEAP. */
  private static final int REST_RATIO = 50;

  private static final Duration AFTER_OUTAGE = Duration.ofMinutes(5);

  /** A right on storage can be granted, or a file put back, with no commit. */
  private static final Duration AFTER_FAULT = Duration.ofHours(6);

  private final Settings settings;
  private final Postgres postgres;
  private final Warehouse warehouse;
  private final Tables tables;
  private final Loads loads;
  private final TableJobs jobs;

  public HealthChecks(
      Settings settings, Postgres postgres, Warehouse warehouse, Tables tables, TableJobs jobs) {
    this.settings = settings;
    this.postgres = postgres;
    this.warehouse = warehouse;
    this.tables = tables;
    this.loads = jobs.loads();
    this.jobs = jobs;
  }

  public void start() {
    loads
        .jobs()
        .onOneReplica(
            "table-health",
            settings.get(UpkeepSettings.UPKEEP_PERIOD),
            () -> !postgres.autocommit(it -> HealthStore.due(it, 1)).isEmpty(),
            lease -> StoreHold.runJob(() -> Batches.inBatches(() -> checkSome(lease))));
  }

  /** Returns whether more may be due. */
  private boolean checkSome(Lease lease) {
    List<HealthStore.Due> due = postgres.autocommit(it -> HealthStore.due(it, BATCH));
    Batches.forEach(
        due,
        one ->
            postgres
                .snapshot(it -> tables.byIds(it, List.of(one.tableId())))
                .forEach(table -> check(lease, one, table)));
    return due.size() == BATCH;
  }

  private void check(Lease lease, HealthStore.Due due, StoredTable table) {
    long started = System.nanoTime();
    Supplier<Duration> rest =
        () -> Duration.ofNanos(System.nanoTime() - started).minus(CHEAP).multipliedBy(REST_RATIO);
    Reservation memory = Reservation.current().part("The list of the table's files");
    try (memory) {
      TargetTable target = loads.targets().openToRead(IcebergTables.requireTable(table));
      MetadataVersion version = target.tables().current(target.caller(), table);
      TableMetadata metadata = version.table();
      UpkeepPolicy policy = jobs.policyOf(table, metadata);
      FileRules rules =
          policy.enabled()
              ? FileRules.automatic(metadata, target.io(), policy.undoableSince())
              : FileRules.none(metadata);
      FileSurvey survey = FileSurvey.of(rules, target.io(), lease::check);
      HealthStore.Measures measures = measure(target, version, survey);
      UpkeepPlanner.Decision decision =
          policy.enabled()
              ? new UpkeepPlanner(target, metadata, policy).decide(survey, due.hasExpiredFiles())
              : UpkeepPlanner.Decision.NOTHING;
      lease.commit(
          transaction -> {
            HealthStore.schedule(transaction, due, rest.get(), decision.next(), null);
            HealthStore.save(transaction, table.id(), measures);
            if (decision.statement() != null) {
              jobs.addAutomatic(transaction, table, decision.statement());
            }
          });
    } catch (CancellationException e) {
      throw e;
    } catch (RuntimeException e) {
      LOG.debug("Could not measure {}", table.key(), e);
      boolean lasting = e instanceof MetastoreException it && it.failure() != Failure.UNAVAILABLE;
      String error =
          e instanceof MetastoreException ? e.getMessage() : "Its manifests cannot be read";
      lease.commit(
          it ->
              HealthStore.schedule(
                  it, due, rest.get(), lasting ? AFTER_FAULT : AFTER_OUTAGE, error));
    }
  }

  private HealthStore.Measures measure(
      TargetTable target, MetadataVersion version, FileSurvey survey) {
    Snapshot snapshot = version.table().currentSnapshot();
    String directory = Locations.parent(version.pointer());
    return new HealthStore.Measures(
        survey,
        version.table().snapshots().size(),
        snapshot == null ? 0 : snapshot.allManifests(target.io()).size(),
        warehouse.summarize(target.caller(), List.of(directory)).values().stream()
            .mapToLong(DirectorySummary::bytes)
            .sum());
  }
}

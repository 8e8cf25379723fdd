package io.skep.upkeep.vacuum;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.skep.copy.queue.JobReport;
import io.skep.copy.scan.TableRows;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.model.MetastoreException;
import io.skep.core.storage.IcebergVacuum;
import io.skep.iceberg.CommitHook;
import io.skep.upkeep.convert.LateFiles;
import io.skep.upkeep.job.Counts;
import io.skep.upkeep.job.JobContext;
import io.skep.upkeep.job.TableJob;
import io.skep.upkeep.job.UpkeepPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * VACUUM TABLE ... EXPIRE SNAPSHOTS. The commit that removes the snapshots also records their
 * manifest lists, so that their files are still found after a crash.
 *
 * @param olderThan if null, the table's properties say
 */
public record SnapshotExpiry(
    Vacuums vacuums, @Nullable Instant olderThan, @Nullable Integer retainLast, boolean dryRun)
    implements TableJob {
  public static final String OPERATION = "EXPIRE SNAPSHOTS";

  private static final List<String> COLUMNS =
      List.of(
          "expired_snapshots_count",
          "deleted_data_files_count",
          "deleted_manifest_files_count",
          "deleted_manifest_lists_count");

  /** The snapshots that the table would lose if those before the time were expired. */
  public static List<Snapshot> expirable(TableMetadata table, FileIO io, long olderThan) {
    return TableRows.readOnly(table, io).expireSnapshots().expireOlderThan(olderThan).apply();
  }

  @Override
  public String operation() {
    return OPERATION;
  }

  @Override
  public List<Permission> permissions() {
    return List.of(Permission.ALTER);
  }

  @Override
  public void check(Caller caller, StoredTable table) {
    vacuums.check(caller, table);
  }

  @Override
  public void run(JobContext context) {
    if (dryRun) {
      estimate(context);
      return;
    }
    long snapshots = expire(context);
    long id = context.target().id();
    // Read before the table, whose version must lack all of these snapshots.
    List<ExpiredFileStore.Entry> entries = context.target().read(it -> ExpiredFileStore.of(it, id));
    IcebergVacuum.Freed freed = new IcebergVacuum.Freed(0, 0, 0, 0);
    if (!entries.isEmpty()) {
      try {
        Vacuums.Version now = vacuums.open(context);
        ExpiredFiles files = ExpiredFiles.join(entries.stream().map(ExpiredFileStore.Entry::files));
        freed = delete(context, now, now.metadata(), files);
      } catch (MetastoreException e) {
        throw e.failure()
            .because(
                "The snapshots are expired, and the next VACUUM will delete their files. %s",
                e.getMessage());
      }
    }
    JobReport report =
        report(snapshots, freed, vacuums.lateFilesNote(context, vacuums.open(context)));
    context
        .target()
        .write(
            transaction -> {
              context.succeed(transaction, report);
              ExpiredFileStore.remove(transaction, entries);
            });
  }

  private void estimate(JobContext context) {
    Vacuums.Version now = vacuums.open(context);
    TableMetadata before = now.metadata();
    List<Snapshot> expired =
        plan(context, TableRows.readOnly(before, context.target().io())).apply();
    TableMetadata after = TableMetadata.buildFrom(before).removeSnapshots(expired).build();
    IcebergVacuum.Freed freed = delete(context, now, after, ExpiredFiles.between(before, after));
    context.succeed(report(expired.size(), freed, vacuums.lateFilesNote(context, now)));
  }

  /** Returns how many snapshots it has removed. */
  private long expire(JobContext context) {
    // A rollback and a compaction look alike once their snapshots are gone.
    context.settleLoadHistory();
    AtomicReference<ExpiredFiles> files = new AtomicReference<>();
    AtomicLong count = new AtomicLong();
    Reservation memory = Reservation.current().part();
    try (memory) {
      vacuums.open(context);
      context.commit(
          table -> {
            TableOperations operations = ((HasTableOperations) table).operations();
            TableMetadata before = operations.current();
            if (context.automatic()) {
              addMissingProperties(table);
            }
            plan(context, table).cleanupLevel(ExpireSnapshots.CleanupLevel.NONE).commit();
            files.set(ExpiredFiles.between(before, operations.current()));
            count.set(before.snapshots().size() - operations.current().snapshots().size());
          },
          List.of(),
          CommitHook.of(
              it -> ExpiredFileStore.add(it, context.target().id(), requireNonNull(files.get()))));
    }
    return count.get();
  }

  private ExpireSnapshots plan(JobContext context, Table table) {
    TableMetadata metadata = ((HasTableOperations) table).operations().current();
    UpkeepPolicy policy = context.policy();
    Duration kept = policy == null ? UpkeepPolicy.history(metadata) : policy.retention(metadata);
    ExpireSnapshots expiry =
        table
            .expireSnapshots()
            .expireOlderThan(
                requireNonNullElse(olderThan, Instant.now().minus(kept)).toEpochMilli());
    return retainLast == null ? expiry : expiry.retainLast(retainLast);
  }

  private static void addMissingProperties(Table table) {
    Map<String, String> missing = UpkeepPolicy.missingFrom(table.properties());
    if (!missing.isEmpty()) {
      UpdateProperties update = table.updateProperties();
      missing.forEach(update::set);
      update.commit();
    }
  }

  private IcebergVacuum.Freed delete(
      JobContext context, Vacuums.Version version, TableMetadata without, ExpiredFiles files) {
    Optional<LateFiles> late = vacuums.lateFiles(context);
    return vacuums
        .files(context, version)
        .deleteExpired(
            without,
            files.manifestLists(),
            files.statistics(),
            !context.automatic(),
            file -> late.isPresent() && late.get().hasReplaced(file),
            dryRun);
  }

  private JobReport report(long snapshots, IcebergVacuum.Freed freed, String lateFiles) {
    long files = freed.contentFiles() + freed.manifests() + freed.manifestLists();
    String summary =
        snapshots + files == 0
            ? "No snapshot is due to expire."
            : (dryRun ? "Would expire %s and delete %s." : "Expired %s and deleted %s.")
                .formatted(Counts.of(snapshots, "snapshot"), Counts.of(files, "file"));
    if (freed.spared() > 0) {
      summary +=
          " Spared %s that something else may use.".formatted(Counts.of(freed.spared(), "file"));
    }
    return JobReport.ofRow(
        summary + lateFiles,
        COLUMNS,
        snapshots,
        freed.contentFiles(),
        freed.manifests(),
        freed.manifestLists());
  }
}

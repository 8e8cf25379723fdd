package io.skep.upkeep.vacuum;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.skep.common.Secrets;
import io.skep.copy.queue.JobReport;
import io.skep.copy.queue.LoadStore;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.TableKinds;
import io.skep.core.storage.IcebergVacuum;
import io.skep.iceberg.IcebergTables;
import io.skep.upkeep.job.Counts;
import io.skep.upkeep.job.JobContext;
import io.skep.upkeep.job.TableJob;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** VACUUM TABLE ... REMOVE ORPHAN FILES. */
public record OrphanRemoval(Vacuums vacuums, @Nullable Instant olderThan, boolean dryRun)
    implements TableJob {
  /** As in Iceberg's procedure for Spark. */
  private static final Duration DEFAULT_AGE = Duration.ofDays(3);

  /** A younger file may belong to a write that has yet to commit. */
  private static final Duration LEAST_AGE = Duration.ofDays(1);

  private static final int MOST_FILES = 250_000;
  private static final int NAMED = 20;

  @Override
  public String operation() {
    return "REMOVE ORPHAN FILES";
  }

  @Override
  public List<Permission> permissions() {
    return List.of(Permission.ALTER);
  }

  @Override
  public void check(Caller caller, StoredTable table) {
    vacuums.check(caller, table);
    requireOwnDirectory(table);
  }

  @Override
  public void run(JobContext context) {
    Vacuums.Version first = vacuums.open(context);
    requireOwnDirectory(first.stored());
    Instant asked = requireNonNullElse(olderThan, Instant.now().minus(DEFAULT_AGE));
    Instant latest = ObjectUtils.min(asked, Instant.now().minus(LEAST_AGE));
    // A load of Skep's own may run for longer than that.
    Instant cutoff =
        context
            .target()
            .read(it -> LoadStore.oldestUnfinished(it, context.target().id()))
            .map(started -> ObjectUtils.min(latest, started))
            .orElse(latest);

    IcebergVacuum files = vacuums.files(context, first);
    List<IcebergVacuum.Orphan> orphans =
        files.findOrphans(first.metadata(), cutoff.toEpochMilli(), MOST_FILES);
    boolean cutShort = orphans.size() == MOST_FILES;
    Vacuums.Version last = vacuums.open(context);
    TableMetadata now = last.metadata();
    if (!orphans.isEmpty()
        && !now.metadataFileLocation().equals(first.metadata().metadataFileLocation())) {
      orphans = files.stillOrphans(orphans, now);
    }
    requireNoLaterVersion(first.stored(), now, orphans);
    List<IcebergVacuum.Orphan> own = withoutHives(context, now, orphans);
    if (!dryRun) {
      files.deleteOrphans(own);
    }
    String notes =
        (own.size() == orphans.size()
                ? ""
                : " Spared %s among the partitions that it had in Hive."
                    .formatted(Counts.of(orphans.size() - own.size(), "file")))
            + vacuums.lateFilesNote(context, last);
    context.succeed(report(own, cutShort, asked.isAfter(latest), notes));
  }

  /** A converted table may have partitions where Iceberg writes, such as in {@code data}. */
  private List<IcebergVacuum.Orphan> withoutHives(
      JobContext context, TableMetadata table, List<IcebergVacuum.Orphan> orphans) {
    return vacuums
        .lateFiles(context)
        .map(late -> late.mayInclude(table.location()))
        .map(hives -> orphans.stream().filter(it -> !hives.test(it.location())).toList())
        .orElse(orphans);
  }

  private static void requireOwnDirectory(StoredTable table) {
    if (table.parameters().containsKey(TableKinds.REGISTERED_METADATA)
        && !Boolean.parseBoolean(table.parameters().get(TableKinds.PURGE_FLAG))) {
      throw Failure.REFUSED.because(
          "%s was registered from a metadata file, so another catalog may be writing in its"
              + " directory. If none is, set its property %s to true",
          table.key(), TableKinds.PURGE_FLAG);
    }
  }

  /** The files of commits that a restore or a fail-over has lost would all look like orphans. */
  private static void requireNoLaterVersion(
      StoredTable table, TableMetadata now, List<IcebergVacuum.Orphan> orphans) {
    for (IcebergVacuum.Orphan orphan : orphans) {
      if (IcebergTables.isLaterMetadataFile(orphan.location(), now.metadataFileLocation())) {
        throw Failure.REFUSED.because(
            "Nothing was deleted, since %s may be behind its files: %s is a later version than its"
                + " own. See `skep repoint`. If a failed commit left that file, delete it",
            table.key(), orphan.location());
      }
    }
  }

  private JobReport report(
      List<IcebergVacuum.Orphan> orphans, boolean cutShort, boolean tooYoung, String notes) {
    long bytes = orphans.stream().mapToLong(IcebergVacuum.Orphan::bytes).sum();
    String summary =
        (orphans.isEmpty()
                ? "Found no orphan file."
                : (dryRun ? "Would delete %s." : "Deleted %s.")
                    .formatted(Counts.of(orphans.size(), "orphan file")))
            + (cutShort ? " There may be more, for another run." : "")
            + (tooYoung
                ? " Files of the last day are always spared, since a writer may need them."
                : "")
            + notes;
    return JobReport.ofRow(
        summary,
        List.of("deleted_files_count", "deleted_bytes", "first_files"),
        orphans.size(),
        bytes,
        orphans.stream()
            .limit(NAMED)
            .map(it -> Secrets.maskUrls(it.location()))
            .collect(joining("\n")));
  }
}

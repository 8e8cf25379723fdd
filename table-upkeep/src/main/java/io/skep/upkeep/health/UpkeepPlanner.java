package io.skep.upkeep.health;

import static java.util.Objects.requireNonNull;

import io.skep.copy.history.LoadSnapshot;
import io.skep.copy.history.TargetTable;
import io.skep.core.model.TableKey;
import io.skep.core.storage.IcebergFiles;
import io.skep.sql.SqlText;
import io.skep.upkeep.job.UpkeepPolicy;
import io.skep.upkeep.optimize.FileSurvey;
import io.skep.upkeep.optimize.ManifestMerge;
import io.skep.upkeep.optimize.Optimize;
import io.skep.upkeep.vacuum.SnapshotExpiry;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Decides which job a table under automatic upkeep needs now, and when to look at it again. */
final class UpkeepPlanner {
  /** Compaction can make an engine's UPDATE start over, so it does not come often. */
  private static final Duration COMPACTION_GAP = Duration.ofMinutes(10);

  /** Most writers merge their manifests at 100. This is for those that never do. */
  private static final int MANY_MANIFESTS = 150;

  private static final Duration EXPIRY_GAP = Duration.ofHours(1);
  private static final Duration AFTER_FAILURE = Duration.ofHours(1);

  /**
   * @param statement null if nothing is due now
   * @param next null if nothing will be until the table changes
   */
  record Decision(@Nullable String statement, @Nullable Duration next) {
    static final Decision NOTHING = new Decision(null, null);
  }

  private final TargetTable target;
  private final TableMetadata table;
  private final UpkeepPolicy policy;
  private final long now = System.currentTimeMillis();

  UpkeepPlanner(TargetTable target, TableMetadata table, UpkeepPolicy policy) {
    this.target = target;
    this.table = table;
    this.policy = policy;
  }

  Decision decide(FileSurvey survey, boolean hasExpiredFiles) {
    List<Decision> both = List.of(compaction(survey), expiry(hasExpiredFiles));
    return both.stream()
        .filter(it -> it.statement() != null)
        .findFirst()
        .or(
            () ->
                both.stream()
                    .filter(it -> it.next() != null)
                    .min(Comparator.comparing(it -> requireNonNull(it.next()))))
        .orElse(Decision.NOTHING);
  }

  private Decision compaction(FileSurvey survey) {
    return decide(
        Optimize.OPERATION,
        "OPTIMIZE TABLE " + name(),
        survey.showsWork() || ManifestMerge.candidates(table, target.io()).size() >= MANY_MANIFESTS,
        untilFirstIsOlder(LoadSnapshot.loadsSince(table, 0), policy.undoWindow()),
        ObjectUtils.min(COMPACTION_GAP, policy.undoWindow()));
  }

  private Decision expiry(boolean hasExpiredFiles) {
    if (IcebergFiles.whyNotDeletable(table).isPresent()) {
      return Decision.NOTHING;
    }
    Duration retention = policy.retention(table);
    return decide(
        SnapshotExpiry.OPERATION,
        "VACUUM TABLE " + name() + " EXPIRE SNAPSHOTS",
        hasExpiredFiles
            || !UpkeepPolicy.missingFrom(table.properties()).isEmpty()
            || !SnapshotExpiry.expirable(table, target.io(), now - retention.toMillis()).isEmpty(),
        untilFirstIsOlder(
            table.snapshots().stream().filter(it -> !it.equals(table.currentSnapshot())),
            retention),
        ObjectUtils.min(EXPIRY_GAP, retention));
  }

  /**
   * @param untilMore how long until more of the table is old enough for this job
   * @param gap the least time between two such jobs
   */
  private Decision decide(
      String operation,
      String statement,
      boolean needed,
      Optional<Duration> untilMore,
      Duration gap) {
    if (!needed) {
      return new Decision(null, untilMore.map(it -> ObjectUtils.max(it, gap)).orElse(null));
    }
    return target
        .read(it -> HealthStore.lastAutomatic(it, target.id(), operation))
        .map(last -> (last.succeeded() ? gap : AFTER_FAILURE).minus(last.ago()))
        .filter(wait -> !wait.isNegative())
        .map(wait -> new Decision(null, wait))
        .orElse(new Decision(statement, Duration.ZERO));
  }

  private Optional<Duration> untilFirstIsOlder(Stream<Snapshot> snapshots, Duration age) {
    return snapshots
        .map(snapshot -> age.minusMillis(now - snapshot.timestampMillis()))
        .filter(left -> !left.isNegative())
        .min(Comparator.naturalOrder());
  }

  private String name() {
    TableKey key = target.name();
    return SqlText.quoteName(key.database().name()) + "." + SqlText.quoteName(key.name());
  }
}

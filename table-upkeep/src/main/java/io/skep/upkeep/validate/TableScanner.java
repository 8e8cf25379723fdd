package io.skep.upkeep.validate;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.skep.copy.key.Key;
import io.skep.copy.key.KeyAudit;
import io.skep.copy.key.KeyedTables;
import io.skep.copy.key.StoredRows;
import io.skep.copy.key.StoredRows.LiveFile;
import io.skep.copy.rule.RowRules;
import io.skep.core.catalog.constraint.RowConstraint;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.upkeep.job.JobContext;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;

/**
 * Checks constraints on a table that others may be writing. Each call of {@link #catchUp} reads
 * only what has changed since the last, so the last one is short enough to commit after.
 */
final class TableScanner {
  private final JobContext context;
  private final KeyedTables tables;
  private final KeyAudit audit;
  private final List<Finding> findings;
  private final Instant now = Instant.now();

  /** By table, the files that there were at the last call. */
  private Map<Long, Set<LiveFile>> seen = Map.of();

  TableScanner(JobContext context, KeyedTables tables, List<RowConstraint> constraints) {
    this.context = context;
    this.tables = tables;
    this.audit = new KeyAudit(tables, context.resources(), context.attempt().progress(), true);
    this.findings = constraints.stream().map(this::prepare).toList();
  }

  List<Finding> findings() {
    return findings;
  }

  /** From now on, only rows that the table does not have yet are checked. */
  void skipPresentRows() {
    seen =
        Stream.concat(
                Stream.of(tables.ownId()),
                findings.stream().map(it -> it.key).filter(Objects::nonNull).map(Key::targetId))
            .distinct()
            .collect(toMap(id -> id, id -> LiveFile.of(tables.rows(id).files())));
  }

  /** A constraint that has been found false is not looked at again. */
  void catchUp() {
    List<FileScanTask> all = tables.own().files();
    List<FileScanTask> fresh = StoredRows.without(all, seenIn(tables.ownId()));
    List<Finding> open = findings.stream().filter(Finding::holds).toList();
    List<Finding> ofRows = open.stream().filter(it -> it.judgedBy != null).toList();
    List<Finding> ofKeys = open.stream().filter(it -> it.key != null).toList();
    if (seen.isEmpty()) {
      long passes = ofKeys.size() + (ofRows.isEmpty() ? 0L : 1L);
      context
          .attempt()
          .expect(passes * all.size(), passes * all.stream().mapToLong(FileScanTask::length).sum());
    }
    if (!ofRows.isEmpty()) {
      RowScan scan = new RowScan(ofRows, context.target().caller(), now);
      audit.read(tables.own(), fresh, scan.projection(), scan::check);
    }
    Map<Long, Set<LiveFile>> live = new HashMap<>(Map.of(tables.ownId(), LiveFile.of(all)));
    for (Finding finding : ofKeys) {
      Reservation ofPlans = Reservation.current().part();
      try (ofPlans) {
        checkKey(finding, all, fresh, live);
      }
    }
    seen = live;
  }

  /** A parent that has lost rows may have orphaned any row, and not just the new ones. */
  private void checkKey(
      Finding finding,
      List<FileScanTask> all,
      List<FileScanTask> fresh,
      Map<Long, Set<LiveFile>> live) {
    Key key = requireNonNull(finding.key);
    StoredRows target = tables.rows(key.targetId());
    if (key.isForeign()) {
      boolean lostRows =
          !live.computeIfAbsent(key.targetId(), id -> LiveFile.of(target.files()))
              .containsAll(seenIn(key.targetId()));
      audit.check(key, lostRows ? all : fresh, target::files, finding.violations);
    } else {
      Set<LiveFile> own = LiveFile.of(fresh);
      audit.check(
          key, fresh, filter -> StoredRows.without(target.files(filter), own), finding.violations);
    }
  }

  private Set<LiveFile> seenIn(long tableId) {
    return seen.getOrDefault(tableId, Set.of());
  }

  private Finding prepare(RowConstraint constraint) {
    Finding finding = new Finding(constraint);
    try {
      if (constraint.kind().isComposite()) {
        finding.key = tables.resolve(constraint);
      }
      RowRules rules =
          new RowRules(
              tables.own().metadata().schema(),
              constraint.asEnabled(),
              context.target().caller(),
              now);
      finding.judgedBy =
          switch (constraint.kind()) {
            case PRIMARY_KEY, NOT_NULL, CHECK -> rules.constrainedColumns();
            case UNIQUE, FOREIGN_KEY, DEFAULT -> null;
          };
    } catch (MetastoreException e) {
      if (e.failure() != Failure.INVALID_INPUT) {
        throw e;
      }
      finding.obstacle = e;
    }
    return finding;
  }
}

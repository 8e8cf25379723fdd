package io.skep.copy.history;

import io.skep.copy.history.LoadCommitStore.Commit;
import io.skep.core.memory.Reservation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Finds which loads stand. A load stands if its snapshot is an ancestor of the table's current one.
 * Each load records the one before it, so only the newest, the head, has to be found.
 */
public record RollbackDetector(TargetTable target) {
  /**
   * What was found for one version of the table.
   *
   * @param snapshot the current one, if any
   * @param head the id of a row of {@code load_commits}, or null if no load stands
   * @param expired the expired snapshot of a load after the head that has no row
   * @param missing the later loads that have no row, the oldest first
   * @param doubtful the commits that may stand, if the ancestry ended before any known load
   */
  public record Finding(
      @Nullable Long snapshot,
      @Nullable Long head,
      @Nullable Long expired,
      List<Missing> missing,
      List<Long> doubtful) {

    public static final Finding NO_LOADS = certain(null, null, List.of());

    static Finding certain(@Nullable Long snapshot, @Nullable Long head, List<Missing> missing) {
      return new Finding(snapshot, head, null, missing, List.of());
    }

    public boolean needsRecovery() {
      return expired != null || !missing.isEmpty();
    }

    /** This finding, once its doubtful commits have been marked in PostgreSQL. */
    Finding recorded() {
      return certain(snapshot, head, missing);
    }

    private boolean isBaseFor(List<Long> ancestors) {
      return !needsRecovery() && doubtful.isEmpty() && ancestors.contains(snapshot);
    }
  }

  /**
   * A snapshot that has added a load's rows, or taken them out, without the history's knowledge.
   *
   * @param source the load's own snapshot, which is another if this is a cherry-pick
   * @param sourceCommit set for a cherry-pick of a load that the history has
   */
  record Missing(Snapshot snapshot, Snapshot source, @Nullable Long sourceCommit) {}

  /** Reads old metadata files only if neither the earlier finding nor the checkpoint helps. */
  public Finding find(TableMetadata metadata, @Nullable Finding earlier) {
    if (metadata.currentSnapshot() == null) {
      return Finding.NO_LOADS;
    }
    try (Reservation memory = Reservation.current().part()) {
      return find(metadata, earlier, new Ancestry(metadata, file -> readNext(file, memory)));
    }
  }

  /** The walk lets go of one old file when it turns to the next. */
  private TableMetadata readNext(String file, Reservation memory) {
    long before = memory.bytes();
    TableMetadata next = target.tables().read(target.caller(), file);
    memory.shrinkTo(memory.bytes() - before);
    return next;
  }

  private Finding find(TableMetadata metadata, @Nullable Finding earlier, Ancestry ancestry) {
    long current = metadata.currentSnapshot().snapshotId();
    do {
      List<Long> ancestors = ancestry.walk();
      Optional<Commit> head = newestAmong(metadata, ancestors);
      if (head.isPresent()) {
        return Finding.certain(
            current, head.get().id(), loads(metadata, ancestry.after(head.get().snapshot())));
      }
      if (ancestry.isComplete()) {
        return Finding.certain(current, null, loads(metadata, ancestry.after(null)));
      }
      Optional<Finding> base =
          Optional.ofNullable(earlier)
              .filter(it -> it.isBaseFor(ancestors))
              .or(() -> target.read(t -> CheckpointStore.find(t, target.id())))
              .filter(it -> it.isBaseFor(ancestors));
      if (base.isPresent()) {
        return Finding.certain(
            current, base.get().head(), loads(metadata, ancestry.after(base.get().snapshot())));
      }
    } while (ancestry.turnBack());
    return findByDataFiles(metadata, ancestry);
  }

  private Optional<Commit> newestAmong(TableMetadata table, List<Long> snapshots) {
    return target.read(transaction -> target.commits().newestAmong(transaction, table, snapshots));
  }

  /** Those of the snapshots that are loads, undos, or cherry-picks of loads. */
  private List<Missing> loads(TableMetadata table, List<Snapshot> snapshots) {
    List<Missing> loads = new ArrayList<>();
    for (Snapshot snapshot : snapshots) {
      if (LoadSnapshot.isLoad(snapshot)) {
        loads.add(new Missing(snapshot, snapshot, null));
      } else if (LoadSnapshot.pickedFrom(snapshot) != null) {
        pickedLoad(table, snapshot).ifPresent(loads::add);
      }
    }
    return loads;
  }

  private Optional<Missing> pickedLoad(TableMetadata table, Snapshot pick) {
    Set<Long> sources = new HashSet<>();
    Snapshot source = pick;
    Long id = LoadSnapshot.pickedFrom(pick);
    while (id != null && sources.add(id) && table.snapshot(id) != null) {
      source = table.snapshot(id);
      id = LoadSnapshot.pickedFrom(source);
    }
    // Write-audit-publish cherry-picks snapshots that are not loads.
    if (id == null && !LoadSnapshot.isLoad(source)) {
      return Optional.empty();
    }
    Optional<Commit> known = newestAmong(table, List.copyOf(sources));
    return known.isPresent() || LoadSnapshot.isLoad(source)
        ? Optional.of(new Missing(pick, source, known.map(Commit::id).orElse(null)))
        : Optional.empty();
  }

  /**
   * For an ancestry that ends early. A load stands if the table has one of its data files, and so
   * do the loads before it. Any other is in doubt: it may have been compacted or rolled back.
   */
  private Finding findByDataFiles(TableMetadata table, Ancestry ancestry) {
    List<Commit> possible =
        target.read(t -> target.commits().possiblyBefore(t, table, ancestry.oldest()));
    Set<Long> adders = new HashSet<>();
    if (!possible.isEmpty()) {
      LiveFiles.forEach(table.currentSnapshot(), target.io(), file -> adders.add(file.addedBy()));
    }
    List<Missing> missing = loads(table, ancestry.after(null));
    Optional<Snapshot> firstLoad =
        missing.stream().map(Missing::snapshot).filter(LoadSnapshot::isLoad).findFirst();
    Long before =
        firstLoad.isEmpty() ? LoadSnapshot.last(table) : LoadSnapshot.previous(firstLoad.get());
    boolean known = before == null || newestAmong(table, List.of(before)).isPresent();
    return new Finding(
        table.currentSnapshot().snapshotId(),
        possible.stream()
            .filter(it -> adders.contains(it.snapshot()))
            .map(Commit::id)
            .findFirst()
            .orElse(null),
        known ? null : before,
        missing,
        possible.stream().map(Commit::id).toList());
  }
}

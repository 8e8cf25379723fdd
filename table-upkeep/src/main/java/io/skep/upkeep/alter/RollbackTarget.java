package io.skep.upkeep.alter;

import io.skep.core.model.Failure;
import java.time.Instant;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/** Picks a snapshot that has been the current one, so a rollback can be taken back too. */
@FunctionalInterface
public interface RollbackTarget {
  long in(Table table);

  static RollbackTarget snapshot(long id) {
    return table -> {
      if (table.snapshot(id) == null) {
        throw Failure.INVALID_INPUT.because(
            "%s has no snapshot %d. It may have expired: SHOW SNAPSHOTS lists those that are left",
            table.name(), id);
      }
      if (table.history().stream().noneMatch(entry -> entry.snapshotId() == id)
          && !SnapshotUtil.currentAncestorIds(table).contains(id)) {
        throw Failure.INVALID_INPUT.because(
            "Snapshot %d is not in the history of %s. It is staged, or belongs to another branch or to a tag",
            id, table.name());
      }
      return id;
    };
  }

  /** The snapshot that was current at that time. */
  static RollbackTarget asOf(Instant time) {
    return table ->
        table.history().stream()
            .filter(entry -> !Instant.ofEpochMilli(entry.timestampMillis()).isAfter(time))
            .reduce((earlier, later) -> later)
            .map(entry -> entry.snapshotId())
            .filter(id -> table.snapshot(id) != null)
            .orElseThrow(
                () ->
                    Failure.INVALID_INPUT.because(
                        "%s has no snapshot from %s or before. SHOW SNAPSHOTS lists those that are left",
                        table.name(), time));
  }
}

package io.skep.copy.history;

import io.skep.core.lock.OvertakenReaders;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What loads write into a table's metadata. Each load's snapshot summary names the load before it,
 * and a table property names the last, so a missing load shows even after its snapshot expires.
 */
public final class LoadSnapshot {
  public static final String LOAD_ID = OvertakenReaders.LOAD_ID;
  public static final String PREVIOUS = "skep.previous-load-snapshot";

  /** In the summary of an UNDO LOAD: the snapshot whose rows it took out. */
  public static final String UNDONE = "skep.undone-load-snapshot";

  /** The value begins with the table's uuid, since engines copy properties to new tables. */
  public static final String LAST = "skep.last-load-snapshot";

  private LoadSnapshot() {}

  static boolean isLoad(Snapshot snapshot) {
    return snapshot.summary() != null && snapshot.summary().containsKey(LOAD_ID);
  }

  /** The snapshots of the loads that committed after the time, in milliseconds. */
  public static Stream<Snapshot> loadsSince(TableMetadata table, long time) {
    return table.snapshots().stream().filter(it -> it.timestampMillis() > time && isLoad(it));
  }

  /** The snapshot that this one is a cherry-pick of. */
  static @Nullable Long pickedFrom(Snapshot snapshot) {
    return snapshot.summary() == null
        ? null
        : snapshotId(snapshot.summary().get(SnapshotSummary.SOURCE_SNAPSHOT_ID_PROP));
  }

  public static @Nullable Long undone(Snapshot load) {
    return snapshotId(load.summary().get(UNDONE));
  }

  /** The load's id, or a random one if the summary's is malformed. */
  static UUID loadId(Snapshot load) {
    try {
      return UUID.fromString(load.summary().getOrDefault(LOAD_ID, ""));
    } catch (IllegalArgumentException e) {
      return UUID.randomUUID();
    }
  }

  /** The snapshot of the load before this one. */
  static @Nullable Long previous(Snapshot load) {
    return snapshotId(load.summary().get(PREVIOUS));
  }

  /** The snapshot of the table's last load. */
  static @Nullable Long last(TableMetadata table) {
    String value = table.property(LAST, "");
    String prefix = prefix(table);
    return value.startsWith(prefix) ? snapshotId(value.substring(prefix.length())) : null;
  }

  /** Notes that the current snapshot is the last load's. */
  public static TableMetadata markLast(TableMetadata table) {
    return TableMetadata.buildFrom(table)
        .setProperties(Map.of(LAST, prefix(table) + table.currentSnapshot().snapshotId()))
        .build();
  }

  /** An old table of format 1 has no uuid until its next commit. */
  static String tableUuid(TableMetadata table) {
    return Objects.requireNonNullElse(table.uuid(), "");
  }

  private static String prefix(TableMetadata table) {
    return tableUuid(table) + "/";
  }

  private static @Nullable Long snapshotId(@Nullable String text) {
    long id = NumberUtils.toLong(text);
    return id == 0 ? null : id;
  }
}

package io.skep.copy.history;

import io.skep.copy.history.RollbackDetector.Finding;
import io.skep.copy.history.RollbackDetector.Missing;
import io.skep.core.postgres.Query;
import io.skep.core.postgres.Transaction;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * One table's rows of {@code load_commits}: one for each load and each UNDO LOAD. See {@link
 * RollbackDetector} for what it means that a load stands.
 */
public record LoadCommitStore(long tableId) {
  record Commit(long id, long snapshot) {}

  Optional<Commit> newestAmong(Transaction transaction, TableMetadata table, List<Long> snapshots) {
    return transaction
        .query(
            """
            SELECT id, snapshot_id FROM skep.load_commits
            WHERE table_id = ? AND table_uuid = ? AND snapshot_id = ANY (?)
            ORDER BY id DESC LIMIT 1
            """)
        .bind(tableId)
        .bind(LoadSnapshot.tableUuid(table))
        .bindLongArray(snapshots)
        .first(row -> new Commit(row.getLong("id"), row.getLong("snapshot_id")));
  }

  /** The commits that may precede the snapshot, newest first. Format 1 can only go by time. */
  List<Commit> possiblyBefore(Transaction transaction, TableMetadata table, Snapshot oldest) {
    // The snapshot's parent is known not to be a load, and used up one sequence number.
    long limit = oldest.sequenceNumber() - (oldest.parentId() == null ? 0 : 1);
    return transaction
        .query(
            """
            SELECT id, snapshot_id FROM skep.load_commits
            WHERE table_id = ? AND table_uuid = ?
              AND CASE WHEN sequence_number > 0 THEN sequence_number < ?
                       ELSE snapshot_millis <= ? END
            ORDER BY id DESC
            """)
        .bind(tableId)
        .bind(LoadSnapshot.tableUuid(table))
        .bind(limit)
        .bind(oldest.sequenceNumber() > 0 ? Long.MAX_VALUE : oldest.timestampMillis())
        .list(row -> new Commit(row.getLong("id"), row.getLong("snapshot_id")));
  }

  public Optional<Long> snapshotOf(Transaction transaction, long commit) {
    return transaction
        .query("SELECT snapshot_id FROM skep.load_commits WHERE id = ?")
        .bind(commit)
        .first(row -> row.getLong("snapshot_id"));
  }

  /** Refuses a load whose rows the history does not show to be in the table. */
  public UndoneLoad findToUndo(Transaction transaction, TableMetadata table, UUID id) {
    return transaction
        .query(
            """
            SELECT c.*, c.standing AND c.table_uuid = ? AS stands, f.records, f.files,
                   (SELECT min(load_id::text) FROM skep.load_commits
                    WHERE undoes_id = c.id AND standing) AS undone_by
            FROM skep.load_commits c, LATERAL (
              SELECT coalesce(sum(records), 0) AS records, count(DISTINCT uri) AS files
              FROM skep.load_files
              WHERE commit_id = c.id AND content_hash IS NOT NULL AND records IS NOT NULL) f
            WHERE c.table_id = ? AND c.snapshot_id IS NOT NULL
              AND (c.load_id = ?::uuid OR c.picked_load_id = ?::uuid)
            ORDER BY c.standing DESC, c.id DESC LIMIT 1
            """)
        .bind(LoadSnapshot.tableUuid(table))
        .bind(tableId)
        .bind(id.toString())
        .bind(id.toString())
        .first(row -> UndoneLoad.read(id, row))
        .orElseThrow(() -> UndoneLoad.refusal(id, "it has added no rows to the table"));
  }

  /** The ids of the commits that are rolled back, in doubt or undone, in order. */
  public List<Long> takenBack(Transaction transaction) {
    return transaction
        .query(
            """
            SELECT DISTINCT CASE WHEN standing THEN undoes_id ELSE id END AS id FROM skep.load_commits
            WHERE table_id = ? AND (NOT standing OR undoes_id IS NOT NULL) AND snapshot_id IS NOT NULL
            ORDER BY 1
            """)
        .bind(tableId)
        .list(row -> row.getLong("id"));
  }

  boolean isRecorded(Transaction transaction, Finding finding) {
    Optional<Long> head =
        transaction
            .query(
                """
                SELECT id FROM skep.load_commits
                WHERE table_id = ? AND standing AND snapshot_id IS NOT NULL
                ORDER BY id DESC LIMIT 1
                """)
            .bind(tableId)
            .first(row -> row.getLong("id"));
    return finding.doubtful().isEmpty() && Objects.equals(head.orElse(null), finding.head());
  }

  /** Marks which loads stand. The caller has locked the table at the finding's version. */
  public void record(Transaction transaction, Finding finding) {
    if (isRecorded(transaction, finding)) {
      return;
    }
    transaction
        .query(
            """
            WITH RECURSIVE line AS (
              SELECT id, previous_id FROM skep.load_commits WHERE id = ?
              UNION ALL
              SELECT c.id, c.previous_id FROM skep.load_commits c JOIN line ON c.id = line.previous_id
            )
            UPDATE skep.load_commits c SET standing = now.standing, in_doubt = now.in_doubt
            FROM (SELECT c.id, line.id IS NOT NULL AS standing,
                         line.id IS NULL AND (c.in_doubt OR c.id = ANY (?)) AS in_doubt
                  FROM skep.load_commits c LEFT JOIN line ON line.id = c.id
                  WHERE c.table_id = ?) now
            WHERE c.id = now.id AND (c.standing, c.in_doubt) <> (now.standing, now.in_doubt)
            """)
        .bindNullable(finding.head())
        .bindLongArray(finding.doubtful())
        .bind(tableId)
        .update();
  }

  /** Whether the loads that stood at the finding still do, as far as has been recorded. */
  public boolean stillStands(Transaction transaction, Finding finding) {
    return finding.head() == null
        || transaction
            .query("SELECT FROM skep.load_commits WHERE id = ? AND standing")
            .bindNullable(finding.head())
            .exists();
  }

  /** Adds a load, which has no snapshot if it had no rows, and returns its commit's id. */
  public long add(
      Transaction transaction,
      UUID load,
      TableMetadata table,
      @Nullable Snapshot snapshot,
      @Nullable Long previous) {
    return insert(transaction, load, table, previous)
        .bindNullable(snapshot == null ? null : snapshot.snapshotId())
        .bindNullable(snapshot == null ? null : snapshot.sequenceNumber())
        .bindNullable(snapshot == null ? null : snapshot.timestampMillis())
        .one(row -> row.getLong("id"));
  }

  /** Adds a load of which only the snapshot's id is known. It is older than all that remain. */
  long addExpired(
      Transaction transaction, TableMetadata table, long snapshot, @Nullable Long previous) {
    return insert(transaction, UUID.randomUUID(), table, previous)
        .bind(snapshot)
        .bind(0L)
        .bind(0L)
        .one(row -> row.getLong("id"));
  }

  public void setOrigin(Transaction transaction, long commit, Origin origin) {
    transaction
        .query("UPDATE skep.load_commits SET source_uri = ?, user_name = ? WHERE id = ?")
        .bind(origin.uri())
        .bind(origin.user())
        .bind(commit)
        .update();
  }

  /** Notes that a commit took out the rows of that snapshot. */
  public void markUndo(Transaction transaction, long commit, long undoneSnapshot) {
    transaction
        .query(
            """
            UPDATE skep.load_commits SET undoes_id = (
              SELECT max(id) FROM skep.load_commits WHERE table_id = ? AND snapshot_id = ?)
            WHERE id = ?
            """)
        .bind(tableId)
        .bind(undoneSnapshot)
        .bind(commit)
        .defer();
  }

  /** Gives a recovered load its source and time, and a cherry-pick the id of the original load. */
  void markRecovered(Transaction transaction, long commit, Missing load) {
    transaction
        .query(
            """
            UPDATE skep.load_commits
            SET source_uri = ?, committed_at = to_timestamp(snapshot_millis / 1000.0),
                picked_load_id = (SELECT coalesce(picked_load_id, load_id)
                                  FROM skep.load_commits WHERE id = ?)
            WHERE id = ?
            """)
        .bind(load.source().summary().get(Origin.PROPERTY))
        .bindNullable(load.sourceCommit())
        .bind(commit)
        .defer();
  }

  /** The wanted id, unless the table that this was registered from or a running load has it. */
  static UUID unusedId(Transaction transaction, UUID wanted) {
    boolean used =
        transaction
            .query(
                """
                SELECT FROM skep.load_commits WHERE load_id = ?::uuid
                UNION ALL SELECT FROM skep.loads WHERE id = ?::uuid AND finished_at IS NULL
                """)
            .bind(wanted.toString())
            .bind(wanted.toString())
            .exists();
    return used ? UUID.randomUUID() : wanted;
  }

  /** The caller binds the snapshot's id, sequence number and time. */
  private Query insert(
      Transaction transaction, UUID load, TableMetadata table, @Nullable Long previous) {
    return transaction
        .query(
            """
            INSERT INTO skep.load_commits
              (load_id, table_id, table_uuid, previous_id, snapshot_id, sequence_number, snapshot_millis)
            VALUES (?::uuid, ?, ?, ?, ?, ?, ?)
            RETURNING id
            """)
        .bind(load.toString())
        .bind(tableId)
        .bind(LoadSnapshot.tableUuid(table))
        .bindNullable(previous);
  }
}

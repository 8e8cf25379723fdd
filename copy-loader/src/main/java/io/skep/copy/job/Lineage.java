package io.skep.copy.job;

import io.skep.core.sql.Postgres;
import io.skep.core.sql.Transaction;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Which of a table's loads stand: those whose snapshots it descends from. Each load remembers the
 * one before it in that line, so only the newest, the head, has to be looked for.
 */
final class Lineage {
  /**
   * What was found for one version of the table.
   *
   * @param snapshot the current one, if any
   * @param head the id of a row of {@code load_commits}, or null if no load stands
   */
  record Finding(@Nullable Long snapshot, @Nullable Long head) {}

  private final Postgres postgres;
  private final long tableId;
  private final Function<String, TableMetadata> reader;

  Lineage(Postgres postgres, long tableId, Function<String, TableMetadata> reader) {
    this.postgres = postgres;
    this.tableId = tableId;
    this.reader = reader;
  }

  /** May read old metadata files, unless an earlier finding answers for them. */
  Finding find(TableMetadata metadata, @Nullable Finding earlier) {
    Snapshot current = metadata.currentSnapshot();
    return current == null
        ? new Finding(null, null)
        : new Finding(current.snapshotId(), head(metadata, earlier));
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
    return Objects.equals(head.orElse(null), finding.head());
  }

  /** The caller holds the table's row lock, and has seen it to be at the finding's version. */
  void record(Transaction transaction, Finding finding) {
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
            UPDATE skep.load_commits SET standing = NOT standing
            WHERE id IN (SELECT c.id FROM skep.load_commits c LEFT JOIN line ON line.id = c.id
                         WHERE c.table_id = ? AND c.standing = (line.id IS NULL))
            """)
        .bindNullable(finding.head())
        .bind(tableId)
        .update();
  }

  /** Whether the loads that stood at the finding still do, as far as has been recorded. */
  boolean stillStands(Transaction transaction, Finding finding) {
    return finding.head() == null
        || transaction
            .query("SELECT FROM skep.load_commits WHERE id = ? AND standing")
            .bindNullable(finding.head())
            .exists();
  }

  /** Adds a load, which has no snapshot if it had no rows, and returns its commit's id. */
  long add(
      Transaction transaction,
      UUID load,
      TableMetadata table,
      @Nullable Snapshot snapshot,
      @Nullable Long previous) {
    return transaction
        .query(
            """
            INSERT INTO skep.load_commits (load_id, table_id, table_uuid, snapshot_id,
                                           sequence_number, snapshot_millis, previous_id)
            VALUES (?::uuid, ?, ?, ?, ?, ?, ?)
            RETURNING id
            """)
        .bind(load.toString())
        .bind(tableId)
        .bind(uuid(table))
        .bindNullable(snapshot == null ? null : snapshot.snapshotId())
        .bindNullable(snapshot == null ? null : snapshot.sequenceNumber())
        .bindNullable(snapshot == null ? null : snapshot.timestampMillis())
        .bindNullable(previous)
        .one(row -> row.getLong("id"));
  }

  /** An old table of format 1 has none until its next commit. */
  static String uuid(TableMetadata table) {
    return Objects.requireNonNullElse(table.uuid(), "");
  }

  private @Nullable Long head(TableMetadata metadata, @Nullable Finding earlier) {
    if (!hasLoads(metadata)) {
      return null;
    }
    Ancestry ancestry = new Ancestry(metadata, reader);
    do {
      List<Long> ancestors = ancestry.walk();
      Long head = newestAmong(metadata, ancestors);
      if (head != null || ancestry.isComplete()) {
        return head;
      }
      if (earlier != null && ancestors.contains(earlier.snapshot())) {
        return earlier.head();
      }
    } while (ancestry.turnBack());
    return newestBefore(metadata, ancestry.oldest());
  }

  private boolean hasLoads(TableMetadata table) {
    return postgres.autocommit(
        transaction ->
            transaction
                .query(
                    """
                    SELECT FROM skep.load_commits
                    WHERE table_id = ? AND table_uuid = ? AND snapshot_id IS NOT NULL LIMIT 1
                    """)
                .bind(tableId)
                .bind(uuid(table))
                .exists());
  }

  private @Nullable Long newestAmong(TableMetadata table, List<Long> snapshots) {
    return postgres
        .autocommit(
            transaction ->
                transaction
                    .query(
                        """
                        SELECT id FROM skep.load_commits
                        WHERE table_id = ? AND table_uuid = ? AND snapshot_id = ANY (?)
                        ORDER BY id DESC LIMIT 1
                        """)
                    .bind(tableId)
                    .bind(uuid(table))
                    .bindLongArray(snapshots)
                    .first(row -> row.getLong("id")))
        .orElse(null);
  }

  /**
   * Where the trail ends, a load that stood still does if it can be an ancestor: loading its files
   * twice would be the worse mistake. Format 1 has no sequence numbers, so there time decides.
   */
  private @Nullable Long newestBefore(TableMetadata table, Snapshot oldest) {
    // A known parent was no load's snapshot, and took a sequence number in between.
    long limit = oldest.sequenceNumber() - (oldest.parentId() == null ? 0 : 1);
    return postgres
        .autocommit(
            transaction ->
                transaction
                    .query(
                        """
                        SELECT id FROM skep.load_commits
                        WHERE table_id = ? AND table_uuid = ? AND standing
                          AND CASE WHEN sequence_number > 0 THEN sequence_number < ?
                                   ELSE snapshot_millis <= ? END
                        ORDER BY id DESC LIMIT 1
                        """)
                    .bind(tableId)
                    .bind(uuid(table))
                    .bind(limit)
                    .bind(oldest.sequenceNumber() > 0 ? Long.MAX_VALUE : oldest.timestampMillis())
                    .first(row -> row.getLong("id")))
        .orElse(null);
  }
}

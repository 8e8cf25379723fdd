package io.skep.upkeep.health;

import io.skep.core.postgres.Transaction;
import io.skep.upkeep.job.TableJobs;
import io.skep.upkeep.job.UpkeepPolicy;
import io.skep.upkeep.optimize.FileSurvey;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rows of {@code skep.table_health}. */
final class HealthStore {
  /** The properties of a database that its tables' upkeep follows, as one text. */
  private static final String POLICY =
      "concat(d.parameters ->> '%s', ' ', d.parameters ->> '%s')"
          .formatted(UpkeepPolicy.ENABLED, UpkeepPolicy.UNDO_WINDOW);

  /**
   * A table whose turn it is.
   *
   * @param hasExpiredFiles whether an expiry was cut short before it had deleted its files
   */
  record Due(long tableId, String pointer, String databasePolicy, boolean hasExpiredFiles) {}

  /** The table's current snapshot, and all its metadata. */
  record Measures(FileSurvey files, long snapshots, long manifests, long metadataBytes) {}

  /** The last job of one kind that automatic upkeep ran on a table. */
  record LastJob(Duration ago, boolean succeeded) {}

  private HealthStore() {}

  /**
   * The tables that have had a commit, whose time has come, or whose database's properties have
   * changed. One with a job under way waits for its end.
   */
  static List<Due> due(Transaction transaction, int limit) {
    return transaction
        .query(
            """
            WITH due AS (
              SELECT table_id FROM skep.manifest_scans s LEFT JOIN skep.table_health h USING (table_id)
              WHERE h.table_id IS NULL
                 OR (h.rest_until <= now() AND (h.pointer <> s.pointer OR h.due_at <= now()))
              UNION
              SELECT h.table_id FROM skep.databases d
              JOIN skep.tables t ON t.database_id = d.id JOIN skep.table_health h ON h.table_id = t.id
              WHERE %1$s <> ' ' AND h.database_policy <> %1$s)
            SELECT table_id, s.pointer, %1$s AS policy,
                   EXISTS (SELECT FROM skep.expired_files e WHERE e.table_id = t.id) AS has_expired
            FROM due JOIN skep.manifest_scans s USING (table_id)
            LEFT JOIN skep.table_health h USING (table_id)
            JOIN skep.tables t ON t.id = table_id JOIN skep.databases d ON d.id = t.database_id
            WHERE table_id NOT IN (
              SELECT table_id FROM skep.loads WHERE finished_at IS NULL AND operation IS NOT NULL)
            ORDER BY coalesce(t.parameters ->> ?, d.parameters ->> ?) IS NULL, h.rest_until NULLS FIRST
            LIMIT ?
            """
                .formatted(POLICY))
        .bind(UpkeepPolicy.ENABLED)
        .bind(UpkeepPolicy.ENABLED)
        .bind(limit)
        .list(
            row ->
                new Due(
                    row.getLong("table_id"),
                    row.getString("pointer"),
                    row.getString("policy"),
                    row.getBoolean("has_expired")));
  }

  /**
   * Records a look at the table, whatever came of it.
   *
   * @param rest how long to leave it alone, even if it changes
   * @param next when to look again if it does not; null for never
   */
  static void schedule(
      Transaction transaction,
      Due table,
      Duration rest,
      @Nullable Duration next,
      @Nullable String error) {
    transaction
        .query(
            """
            INSERT INTO skep.table_health (table_id, pointer, database_policy, rest_until, due_at, error)
            VALUES (?, ?, ?, now() + ? * interval '1 ms', now() + ? * interval '1 ms', ?)
            ON CONFLICT (table_id) DO UPDATE
            SET (pointer, database_policy, rest_until, due_at, error) = (excluded.pointer,
                excluded.database_policy, excluded.rest_until, excluded.due_at, excluded.error)
            """)
        .bind(table.tableId())
        .bind(table.pointer())
        .bind(table.databasePolicy())
        .bind(rest.toMillis())
        .bindNullable(next == null ? null : next.toMillis())
        .bind(error)
        .defer();
  }

  /** Follows {@link #schedule}. */
  static void save(Transaction transaction, long tableId, Measures measures) {
    transaction
        .query(
            """
            UPDATE skep.table_health
            SET measured_at = now(), data_files = ?, data_bytes = ?, small_files = ?, delete_files = ?,
                delete_records = ?, snapshots = ?, manifests = ?, metadata_bytes = ?
            WHERE table_id = ?
            """)
        .bind(measures.files().dataFiles())
        .bind(measures.files().dataBytes())
        .bind(measures.files().smallFiles())
        .bind(measures.files().deleteFiles())
        .bind(measures.files().deleteRecords())
        .bind(measures.snapshots())
        .bind(measures.manifests())
        .bind(measures.metadataBytes())
        .bind(tableId)
        .defer();
  }

  static Optional<LastJob> lastAutomatic(Transaction transaction, long tableId, String operation) {
    return transaction
        .query(
            """
            SELECT (extract(epoch FROM now() - finished_at) * 1000)::bigint AS ago,
                   state = 'SUCCEEDED' AS succeeded
            FROM skep.loads
            WHERE table_id = ? AND operation = ? AND job = ? AND finished_at IS NOT NULL
            ORDER BY finished_at DESC LIMIT 1
            """)
        .bind(tableId)
        .bind(operation)
        .bind(TableJobs.AUTOMATIC.name())
        .first(
            row -> new LastJob(Duration.ofMillis(row.getLong("ago")), row.getBoolean("succeeded")));
  }
}

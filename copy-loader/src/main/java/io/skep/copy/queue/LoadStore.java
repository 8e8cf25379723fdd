package io.skep.copy.queue;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.RowError;
import io.skep.copy.pipeline.LoadResult;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.jobs.JobQueue;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.TableKey;
import io.skep.core.postgres.Query;
import io.skep.core.postgres.Row;
import io.skep.core.postgres.Transaction;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The rows of {@code skep.loads}: a job queue, with each load's statement, progress and result. */
public final class LoadStore {
  public static final JobQueue QUEUE = new JobQueue("loads", "skep.loads", "table_id");

  private static final int EXPIRY_BATCH = 20;

  /** Who submitted a load, and into which table. */
  public record Owner(@Nullable String user, long tableId) {}

  private LoadStore() {}

  public static void add(
      Transaction transaction,
      UUID id,
      Caller caller,
      StoredTable table,
      String sql,
      boolean dryRun,
      @Nullable UUID undone) {
    add(transaction, id, caller, table.id(), table.key(), sql, dryRun, undone);
  }

  /** For a load that creates its table, and so has none until it succeeds. */
  public static void addCreation(
      Transaction transaction, UUID id, Caller caller, TableKey table, String sql) {
    add(transaction, id, caller, ClaimedLoad.NO_TABLE, table, sql, false, null);
  }

  /** For a load that has created its table. A retry builds on the COPY INTO that it amounted to. */
  public static void setTable(Transaction transaction, UUID id, long tableId, String copy) {
    transaction
        .query("UPDATE skep.loads SET table_id = ?, retried_statements = ? WHERE id = ?::uuid")
        .bind(tableId)
        .bindTextArray(List.of(copy))
        .bind(id.toString())
        .defer();
  }

  private static void add(
      Transaction transaction,
      UUID id,
      Caller caller,
      long tableId,
      TableKey table,
      String sql,
      boolean dryRun,
      @Nullable UUID undone) {
    transaction
        .query(
            """
            INSERT INTO skep.loads (id, table_id, catalog_name, database_name, table_name,
                                    statement, dry_run, user_name, user_groups, undone_load_id)
            VALUES (?::uuid, ?, ?, ?, ?, ?, ?, ?, ?, ?::uuid)
            """)
        .bind(id.toString())
        .bind(tableId)
        .bind(table.catalog())
        .bind(table.database().name())
        .bind(table.name())
        .bind(sql)
        .bind(dryRun)
        .bind(caller.userName())
        .bindTextArray(caller.groups())
        .bind(undone == null ? null : undone.toString())
        .update();
  }

  /** Makes a row that this transaction has added a retry of that load. */
  public static void markAsRetry(Transaction transaction, UUID id, ClaimedLoad retried) {
    transaction
        .query(
            "UPDATE skep.loads SET retried_load_id = ?::uuid, retried_statements = ? WHERE id = ?::uuid")
        .bind(retried.load().toString())
        .bindTextArray(retried.statements())
        .bind(id.toString())
        .defer();
  }

  /** Moves a row that this transaction has added into a queue of table jobs. */
  public static void markAsJob(Transaction transaction, UUID id, JobQueue queue, String operation) {
    transaction
        .query("UPDATE skep.loads SET job = ?, operation = ? WHERE id = ?::uuid")
        .bind(queue.name())
        .bind(operation)
        .bind(id.toString())
        .defer();
  }

  /** The transaction has locked the load's row under this attempt. */
  public static void reportProgress(Transaction transaction, LoadAttempt attempt) {
    LoadStatus.Counts counts = attempt.counts();
    transaction
        .query(
            """
            UPDATE skep.loads
            SET files_total = ?, files_read = ?, bytes_total = ?, bytes_read = ?, records_read = ?
            WHERE id = ?::uuid
            """)
        .bind(counts.filesTotal())
        .bind(counts.filesRead())
        .bind(counts.bytesTotal())
        .bind(counts.bytesRead())
        .bind(counts.recordsRead())
        .bind(attempt.claim().load().toString())
        .defer();
  }

  /** Throws a CancellationException if the lease is lost. Else it holds until the commit. */
  public static void succeed(
      Transaction transaction, LoadAttempt attempt, LoadStatus.Result result) {
    JobQueue.succeed(transaction, attempt.lease());
    reportProgress(transaction, attempt);
    transaction
        .query(
            """
            UPDATE skep.loads
            SET records = ?, rejected_records = ?, files_loaded = ?, files_skipped = ?,
                files_already_loaded = ?, files_failed = ?, removed_records = ?,
                snapshot_id = ?, notes = ?
            WHERE id = ?::uuid
            """)
        .bind(result.records())
        .bind(result.rejectedRecords())
        .bind(result.filesLoaded())
        .bind(result.filesSkipped())
        .bindNullable(result.filesAlreadyLoaded())
        .bindNullable(result.filesFailed())
        .bindNullable(result.removedRecords())
        .bindNullable(result.snapshotId())
        .bindTextArray(result.notes())
        .bind(attempt.claim().load().toString())
        .defer();
  }

  /** As above, for a table job. */
  public static void succeed(Transaction transaction, LoadAttempt attempt, JobReport report) {
    JobQueue.succeed(transaction, attempt.lease());
    reportProgress(transaction, attempt);
    transaction
        .query("UPDATE skep.loads SET report = ?, notes = ? WHERE id = ?::uuid")
        .bind(report.toJson())
        .bindTextArray(List.of(report.summary()))
        .bind(attempt.claim().load().toString())
        .defer();
  }

  public static Owner owner(Transaction transaction, UUID id) {
    return find(
        transaction,
        id,
        row -> new Owner(row.getNullableString("user_name"), row.getLong("table_id")));
  }

  /** The load as its latest attempt sees it. */
  public static ClaimedLoad claimOf(Transaction transaction, UUID id) {
    return find(transaction, id, LoadStore::readClaim);
  }

  public static LoadStatus status(Transaction transaction, UUID id) {
    return find(transaction, id, row -> readStatus(id, row));
  }

  /** The id of the load's table. An old load is only in the history, and a failed one is not. */
  public static long tableOf(Transaction transaction, UUID id) {
    return transaction
        .query(
            """
            SELECT table_id FROM skep.load_commits WHERE load_id = ?::uuid
            UNION ALL
            SELECT table_id FROM skep.loads WHERE id = ?::uuid
            """)
        .bind(id.toString())
        .bind(id.toString())
        .first(row -> row.getLong("table_id"))
        .orElseThrow(() -> Failure.NOT_FOUND.because("There is no load %s", id));
  }

  public static List<LoadError> errors(Transaction transaction, UUID id) {
    return transaction
        .query("SELECT * FROM skep.load_errors WHERE load_id = ?::uuid ORDER BY position")
        .bind(id.toString())
        .list(
            row ->
                new LoadError(
                    row.getString("file_name"),
                    new RowError(
                        row.getLong("line"),
                        row.getNullableString("column_name"),
                        row.getNullableString("value"),
                        row.getString("reason"))));
  }

  public static void addErrors(
      Transaction transaction, UUID id, List<LoadResult.FileError> errors) {
    if (errors.isEmpty()) {
      return;
    }
    List<RowError> rows = errors.stream().map(LoadResult.FileError::error).toList();
    transaction
        .query(
            """
            INSERT INTO skep.load_errors
              (load_id, file_name, line, column_name, value, reason, position)
            SELECT ?::uuid, * FROM unnest(?::text[], ?::bigint[], ?::text[], ?::text[], ?::text[])
              WITH ORDINALITY
            """)
        .bind(id.toString())
        .bindTextArray(errors.stream().map(error -> error.file().name()).toList())
        .bindLongArray(rows.stream().map(RowError::line).toList())
        .bindTextArray(rows.stream().<@Nullable String>map(RowError::column).toList())
        .bindTextArray(rows.stream().<@Nullable String>map(RowError::value).toList())
        .bindTextArray(rows.stream().map(RowError::reason).toList())
        .update();
  }

  /** When the first of the table's running loads and jobs began. */
  public static Optional<Instant> oldestUnfinished(Transaction transaction, long tableId) {
    return transaction
        .query(
            """
            SELECT extract(epoch FROM started_at)::bigint AS started FROM skep.loads
            WHERE finished_at IS NULL AND table_id = ? AND started_at IS NOT NULL
            ORDER BY started_at LIMIT 1
            """)
        .bind(tableId)
        .first(row -> Instant.ofEpochSecond(row.getLong("started")));
  }

  /** Empty if a later attempt has claimed the load. */
  static Optional<LoadStatus> statusIfLatest(Transaction transaction, ClaimedLoad claim) {
    return transaction
        .query("SELECT * FROM skep.loads WHERE id = ?::uuid AND attempt = ?")
        .bind(claim.load().toString())
        .bind(claim.attempt())
        .first(row -> readStatus(claim.load(), row));
  }

  /** The {@link ClaimedLoad#name}s of the attempts that may yet commit. */
  static List<String> running(Transaction transaction) {
    return transaction
        .query(
            """
            SELECT id || '-' || attempt AS name FROM skep.loads
            WHERE finished_at IS NULL AND state = 'RUNNING'
            """)
        .list(row -> row.getString("name"));
  }

  /**
   * Deletes a few old loads, with their errors and what they recorded of files that they did not
   * load. Returns whether there may be more.
   */
  public static boolean expire(Transaction transaction, Duration retention) {
    return EXPIRY_BATCH
        == transaction
            .query(
                """
                WITH gone AS (
                  DELETE FROM skep.loads WHERE id = ANY (ARRAY(
                    SELECT id FROM skep.loads
                    WHERE finished_at < now() - least(?, 1e14) * interval '1 ms'
                    LIMIT ? FOR UPDATE SKIP LOCKED))
                  RETURNING id
                ), skipped AS (
                  DELETE FROM skep.load_files
                  WHERE content_hash IS NULL AND commit_id = ANY (ARRAY(
                    SELECT c.id FROM skep.load_commits c JOIN gone ON gone.id = c.load_id))
                )
                SELECT count(*) AS loads FROM gone
                """)
            .bind(retention.toMillis())
            .bind(EXPIRY_BATCH)
            .one(row -> row.getInt("loads"));
  }

  public static ClaimedLoad readClaim(Row row) throws SQLException {
    return new ClaimedLoad(
        UUID.fromString(row.getString("id")),
        row.getInt("attempt"),
        row.getLong("table_id"),
        TableKey.of(
            row.getString("catalog_name"),
            row.getString("database_name"),
            row.getString("table_name")),
        row.getString("statement"),
        row.isNull("undone_load_id") ? null : UUID.fromString(row.getString("undone_load_id")),
        row.isNull("retried_load_id") ? null : UUID.fromString(row.getString("retried_load_id")),
        row.getTextArray("retried_statements"),
        row.getNullableString("operation"),
        new Caller(row.getNullableString("user_name"), row.getTextArray("user_groups")).admitted());
  }

  private static <T> T find(Transaction transaction, UUID id, Query.RowMapper<T> mapper) {
    return transaction
        .query("SELECT * FROM skep.loads WHERE id = ?::uuid")
        .bind(id.toString())
        .first(mapper)
        .orElseThrow(() -> Failure.NOT_FOUND.because("There is no load %s", id));
  }

  private static LoadStatus readStatus(UUID id, Row row) throws SQLException {
    Failure failure = row.getEnum("failure", Failure.class);
    return new LoadStatus(
        id,
        requireNonNull(row.getEnum("state", LoadStatus.State.class)),
        row.getBoolean("dry_run"),
        row.getNullableString("operation"),
        new LoadStatus.Counts(
            row.getLong("files_total"),
            row.getLong("files_read"),
            row.getLong("bytes_total"),
            row.getLong("bytes_read"),
            row.getLong("records_read")),
        row.isNull("records")
            ? null
            : new LoadStatus.Result(
                row.getLong("records"),
                row.getLong("rejected_records"),
                row.getLong("files_loaded"),
                row.getLong("files_skipped"),
                row.getNullableLong("files_already_loaded"),
                row.getNullableLong("files_failed"),
                row.getNullableLong("removed_records"),
                row.getNullableLong("snapshot_id"),
                row.getTextArray("notes")),
        row.isNull("report") ? null : JobReport.fromJson(row.getString("report")),
        failure == null ? null : new LoadStatus.Problem(failure, row.getString("error")));
  }
}

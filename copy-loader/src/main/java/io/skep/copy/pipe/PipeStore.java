package io.skep.copy.pipe;

import io.skep.copy.queue.LoadStatus;
import io.skep.copy.queue.LoadStore;
import io.skep.core.jobs.JobQueue;
import io.skep.core.postgres.Query;
import io.skep.core.postgres.Row;
import io.skep.core.postgres.SqlFragment;
import io.skep.core.postgres.Transaction;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The rows of {@code skep.pipes}. Lock a pipe before its load, and that before its files. */
final class PipeStore {
  static final JobQueue QUEUE = new JobQueue("pipes", "skep.pipes", "id");

  private static final String QUEUE_NOW =
      """
      state = 'QUEUED', finished_at = NULL, failure = NULL, error = NULL, lost_attempts = 0,
      due_at = now(), list_at = now()
      """;

  /** What a poll must know beyond the pipe's row. The pointer is null if the table has none. */
  record Situation(
      boolean hasDatabase,
      boolean hasTable,
      @Nullable String pointer,
      boolean listingIsDue,
      boolean hasReadyFiles) {}

  private PipeStore() {}

  /** False if the name is taken. */
  static boolean add(
      Transaction transaction,
      long databaseId,
      long tableId,
      PipeDefinition pipe,
      PipeOwner owner) {
    return transaction
        .query(
            """
            INSERT INTO skep.pipes (id, database_id, table_id, name, statement, every_seconds,
                                    settle_seconds, user_name, user_groups, group_directory)
            VALUES (gen_random_uuid(), ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT DO NOTHING RETURNING id
            """)
        .bind(databaseId)
        .bind(tableId)
        .bind(pipe.name().name())
        .bind(pipe.sql())
        .bind(pipe.every().toSeconds())
        .bind(pipe.settle().toSeconds())
        .bind(owner.user())
        .bindTextArray(owner.groups())
        .bind(owner.directory())
        .exists();
  }

  static long count(Transaction transaction) {
    return transaction
        .query("SELECT count(*) AS pipes FROM skep.named_pipes")
        .one(row -> row.getLong("pipes"));
  }

  static Optional<Pipe> lock(Transaction transaction, long databaseId, String name) {
    return transaction
        .query("SELECT * FROM skep.pipes WHERE database_id = ? AND name = ? FOR NO KEY UPDATE")
        .bind(databaseId)
        .bind(name)
        .first(PipeStore::read);
  }

  /** A poll that is under way can commit nothing more. */
  static void pause(Transaction transaction, UUID id) {
    update(transaction, id, "state = 'CANCELLED', finished_at = now()").defer();
  }

  /** Queues a poll at once, in place of any that is under way. */
  static void resume(Transaction transaction, UUID id) {
    update(transaction, id, QUEUE_NOW).defer();
  }

  /** As {@link #resume}, but a paused pipe stays so. */
  static void askForRefresh(Transaction transaction, UUID id) {
    update(transaction, id, "wants_refresh = true").defer();
    transaction
        .query(
            "UPDATE skep.pipes SET " + QUEUE_NOW + " WHERE id = ?::uuid AND state <> 'CANCELLED'")
        .bind(id.toString())
        .defer();
  }

  static void setOwner(Transaction transaction, UUID id, PipeOwner owner) {
    update(transaction, id, "user_groups = ?, group_directory = ?")
        .bindTextArray(owner.groups())
        .bind(owner.directory())
        .defer();
  }

  static void delete(Transaction transaction, UUID id) {
    transaction.query("DELETE FROM skep.pipes WHERE id = ?::uuid").bind(id.toString()).update();
  }

  /**
   * Deletes the pipes of databases that are gone for good, and revives those that were given up.
   */
  static void tidy(Transaction transaction) {
    transaction
        .query(
            """
            DELETE FROM skep.pipes p
            WHERE NOT EXISTS (SELECT FROM skep.databases WHERE id = p.database_id)
              AND NOT EXISTS (SELECT FROM skep.dropped_databases WHERE id = p.database_id)
            """)
        .update();
    transaction
        .query(
            "UPDATE skep.pipes SET last_error = error, last_error_at = finished_at, failures = failures + 1, "
                + QUEUE_NOW
                + " WHERE state = 'FAILED'")
        .update();
  }

  static Optional<Situation> situation(Transaction transaction, UUID id) {
    return transaction
        .query(
            """
            SELECT EXISTS (SELECT FROM skep.databases WHERE id = p.database_id) AS has_database,
                   t.id IS NOT NULL AS has_table, t.parameters ->> 'metadata_location' AS pointer,
                   p.list_at <= now() AS lists, coalesce(p.ready_at <= now(), false) AS ready
            FROM skep.pipes p LEFT JOIN skep.tables t ON t.id = p.table_id WHERE p.id = ?::uuid
            """)
        .bind(id.toString())
        .first(
            row ->
                new Situation(
                    row.getBoolean("has_database"),
                    row.getBoolean("has_table"),
                    row.getNullableString("pointer"),
                    row.getBoolean("lists"),
                    row.getBoolean("ready")));
  }

  /** Saves all but the chunks. This completes a refresh. */
  static void saveTable(Transaction transaction, UUID id, Pipe.Seen seen) {
    update(
            transaction,
            id,
            "pointer = ?, table_uuid = ?, taken_back = ?, reloadable = ?, wants_refresh = false")
        .bind(seen.pointer())
        .bind(seen.tableUuid())
        .bindLongArray(seen.takenBack())
        .bindLongArray(seen.reloadable())
        .defer();
  }

  /** The next poll compares every file with the history, before it loads any. */
  static void forgetChunks(Transaction transaction, UUID id) {
    update(transaction, id, "chunks = '{}', list_at = now()").defer();
  }

  static void saveChunks(Transaction transaction, UUID id, Collection<Long> chunks) {
    update(transaction, id, "chunks = ?").bindLongArray(chunks).defer();
  }

  /** The transaction has added the load. */
  static void startLoad(Transaction transaction, UUID id, UUID load) {
    update(transaction, id, "load_id = ?::uuid").bind(load.toString()).defer();
    transaction
        .query("UPDATE skep.loads SET pipe_id = ?::uuid WHERE id = ?::uuid")
        .bind(id.toString())
        .bind(load.toString())
        .defer();
  }

  /** Empty if the load has expired, as it may while its pipe is paused by a restore. */
  static Optional<LoadStatus> statusOf(Transaction transaction, UUID load) {
    return transaction
            .query("SELECT FROM skep.loads WHERE id = ?::uuid")
            .bind(load.toString())
            .exists()
        ? Optional.of(LoadStore.status(transaction, load))
        : Optional.empty();
  }

  /** Adds a load that succeeded to the totals. */
  static void countLoad(Transaction transaction, UUID id) {
    transaction
        .query(
            """
            UPDATE skep.pipes p
            SET last_load_id = l.id, last_load_at = l.finished_at, failures = 0,
                files_loaded = p.files_loaded + l.files_loaded, records = p.records + l.records
            FROM skep.loads l WHERE p.id = ?::uuid AND l.id = p.load_id
            """)
        .bind(id.toString())
        .defer();
  }

  static void endLoad(Transaction transaction, UUID id) {
    update(transaction, id, "load_id = NULL").defer();
  }

  /** Spares the pipe the wait for its next poll, now that its load has ended. */
  static int hurry(Transaction transaction, UUID load) {
    return transaction
        .query(
            """
            UPDATE skep.pipes SET due_at = now() WHERE id = (
              SELECT id FROM skep.pipes WHERE load_id = ?::uuid FOR NO KEY UPDATE SKIP LOCKED)
            """)
        .bind(load.toString())
        .update();
  }

  static void noteError(Transaction transaction, UUID id, String error) {
    update(transaction, id, "last_error = ?, last_error_at = now()").bind(error).defer();
  }

  static void countFailure(Transaction transaction, UUID id) {
    update(transaction, id, "failures = failures + 1").defer();
  }

  /** Call it after a change to the pipe's files. */
  static void summarize(Transaction transaction, UUID id) {
    update(
            transaction,
            id,
            """
            (files_waiting, files_failing, files_set_aside, waiting_since, ready_at) = (
              SELECT count(*) FILTER (WHERE state <> 'SET_ASIDE'),
                     count(*) FILTER (WHERE state <> 'SET_ASIDE' AND failures > 0),
                     count(*) FILTER (WHERE state = 'SET_ASIDE'),
                     min(found_at) FILTER (WHERE state <> 'SET_ASIDE'),
                     min(due_at) FILTER (WHERE state = 'WAITING')
              FROM skep.pipe_files WHERE pipe_id = p.id AND state <> 'SKIPPED')
            """)
        .defer();
  }

  /**
   * Ends a poll, and returns how long it is until a listing or a file is due. Pipes that are due
   * take turns by {@code submitted_at}. Empty if the poll's lease is void.
   *
   * @param rest if the poll has listed the folder, the time until the next listing
   * @param well whether the pipe's failures are over
   */
  static Optional<Duration> endPoll(
      Transaction transaction, Pipe pipe, @Nullable Duration rest, boolean well) {
    SqlFragment holds = JobQueue.holds(pipe.id(), pipe.attempt());
    return transaction
        .query(
            """
            UPDATE skep.pipes
            SET lost_attempts = 0, submitted_at = now(), failures = CASE WHEN ? THEN 0 ELSE failures END,
                listed_at = CASE WHEN rest IS NULL THEN listed_at ELSE now() END,
                list_at = coalesce(now() + rest, list_at)
            FROM (SELECT ?::bigint * interval '1 ms' AS rest) poll WHERE %s
            RETURNING greatest(0, ceil(extract(epoch FROM least(list_at, ready_at) - now()) * 1000))::bigint
                        AS millis
            """
                .formatted(holds.sql()))
        .bind(well)
        .bindNullable(rest == null ? null : rest.toMillis())
        .bind(holds)
        .first(row -> Duration.ofMillis(row.getLong("millis")));
  }

  static Optional<Pipe> find(Transaction transaction, UUID id) {
    return transaction
        .query("SELECT * FROM skep.pipes WHERE id = ?::uuid")
        .bind(id.toString())
        .first(PipeStore::read);
  }

  static Pipe read(Row row) throws SQLException {
    return new Pipe(
        UUID.fromString(row.getString("id")),
        row.getInt("attempt"),
        row.getLong("table_id"),
        row.getString("statement"),
        Duration.ofSeconds(row.getInt("every_seconds")),
        Duration.ofSeconds(row.getInt("settle_seconds")),
        new PipeOwner(
            row.getNullableString("user_name"),
            row.getTextArray("user_groups"),
            row.getNullableString("group_directory")),
        row.isNull("load_id") ? null : UUID.fromString(row.getString("load_id")),
        row.getInt("failures"),
        row.getLong("files_waiting"),
        row.getLong("files_set_aside"),
        row.getBoolean("wants_refresh"),
        new Pipe.Seen(
            row.getNullableString("pointer"),
            row.getNullableString("table_uuid"),
            row.getLongArray("taken_back"),
            row.getLongArray("reloadable"),
            row.getLongArray("chunks")));
  }

  /** The caller binds the parameters of the assignments. */
  private static Query update(Transaction transaction, UUID id, String assignments) {
    return transaction
        .query(
            "WITH own AS (SELECT ?::uuid AS id) UPDATE skep.pipes p SET %s WHERE id = (TABLE own)"
                .formatted(assignments))
        .bind(id.toString());
  }
}

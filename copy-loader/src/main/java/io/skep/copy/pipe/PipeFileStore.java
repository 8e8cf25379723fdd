package io.skep.copy.pipe;

import io.skep.copy.source.SourceFile;
import io.skep.core.postgres.Transaction;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * One pipe's rows of {@code pipe_files}. The caller holds the lease of the pipe, or of its load.
 */
record PipeFileStore(UUID pipe) {
  /** Binds the pipe's id. */
  private static final String IN_LOAD = "pipe_id = ?::uuid AND state = 'LOADING'";

  /** A file as it was last seen. Its next load may have at most {@code batchLimit} files. */
  record Waiting(String name, long size, String stamp, int batchLimit) {}

  /**
   * Notes files that the history lacks. Each new version of a file waits to settle.
   *
   * @param reasons why some of them are set aside at once, by name
   */
  void note(
      Transaction transaction,
      List<SourceFile> files,
      Map<String, String> reasons,
      Duration settle) {
    List<String> names = files.stream().map(SourceFile::name).toList();
    transaction
        .query(
            """
            INSERT INTO skep.pipe_files AS f
                (pipe_id, due_at, chunk, state, key, name, size, stamp, reason, position)
            SELECT ?::uuid, statement_timestamp() + ? * interval '1 ms', 0,
                   CASE WHEN reason IS NULL THEN 'WAITING' ELSE 'SET_ASIDE' END, seen.*
            FROM unnest(?::bytea[], ?::text[], ?::bigint[], ?::text[], ?::text[])
                 WITH ORDINALITY AS seen (key, name, size, stamp, reason, position)
            ON CONFLICT (key) DO UPDATE
            SET size = excluded.size, stamp = excluded.stamp, state = excluded.state,
                reason = excluded.reason, due_at = excluded.due_at, position = excluded.position,
                load_id = NULL, failures = 0, batch_limit = NULL,
                found_at = CASE WHEN f.state IN ('WAITING', 'LOADING') THEN f.found_at
                                ELSE excluded.found_at END
            WHERE f.stamp <> excluded.stamp OR (excluded.state = 'SET_ASIDE' AND f.state <> 'SET_ASIDE')
            """)
        .bind(pipe.toString())
        .bind(settle.toMillis())
        .bindBytesArray(keys(names))
        .bindTextArray(names)
        .bindLongArray(files.stream().map(SourceFile::size).toList())
        .bindTextArray(files.stream().map(SourceFile::stamp).toList())
        .bindTextArray(names.stream().<@Nullable String>map(reasons::get).toList())
        .update();
  }

  void markChunk(Transaction transaction, List<String> names, long chunk) {
    transaction
        .query("UPDATE skep.pipe_files SET chunk = ? WHERE key = ANY (?)")
        .bind(chunk)
        .bindBytesArray(keys(names))
        .defer();
  }

  /** Forgets the files that are gone or loaded, since none of the listing's chunks has them. */
  void keepOnly(Transaction transaction, Collection<Long> chunks) {
    transaction
        .query(
            "DELETE FROM skep.pipe_files WHERE pipe_id = ?::uuid AND chunk NOT IN (SELECT unnest(?::bigint[]))")
        .bind(pipe.toString())
        .bindLongArray(chunks)
        .defer();
  }

  void forget(Transaction transaction, List<String> names) {
    transaction
        .query("DELETE FROM skep.pipe_files WHERE key = ANY (?)")
        .bindBytesArray(keys(names))
        .defer();
  }

  /**
   * Forgets all that was decided about files, and ends the back-off of those whose loads failed.
   */
  void refresh(Transaction transaction) {
    transaction
        .query(
            """
            WITH gone AS (
              DELETE FROM skep.pipe_files WHERE pipe_id = ?::uuid AND state IN ('SET_ASIDE', 'SKIPPED'))
            UPDATE skep.pipe_files SET due_at = now(), batch_limit = NULL
            WHERE pipe_id = ?::uuid AND state = 'WAITING' AND failures > 0
            """)
        .bind(pipe.toString())
        .bind(pipe.toString())
        .defer();
  }

  /** The files that were set aside, and that someone has loaded or assumed since. */
  List<String> loadedByOthers(Transaction transaction, long tableId, int limit) {
    return transaction
        .query(
            """
            SELECT name FROM skep.pipe_files f
            WHERE pipe_id = ?::uuid AND state = 'SET_ASIDE' AND EXISTS (
              SELECT FROM skep.load_history h
              WHERE h.table_id = ? AND h.content_hash IS NOT NULL
                AND split_part(h.stamp, '-', 1) COLLATE "C" = split_part(f.stamp, '-', 1)
                AND h.stamp = f.stamp AND h.name = f.name AND h.state IN ('LOADED', 'PARTIALLY_LOADED')
                AND (h.committed_at > f.found_at OR h.records IS NULL) OFFSET 0)
            LIMIT ?
            """)
        .bind(pipe.toString())
        .bind(tableId)
        .bind(limit)
        .list(row -> row.getString("name"));
  }

  /** The files that have waited long enough, the longest first. */
  List<Waiting> due(Transaction transaction, int limit) {
    return select(transaction, "state = 'WAITING' AND due_at <= now()", limit);
  }

  List<Waiting> loading(Transaction transaction) {
    return select(transaction, "state = 'LOADING'", Integer.MAX_VALUE);
  }

  /** For files that are not there just now. Only a listing forgets them. */
  void putOff(Transaction transaction, List<String> names, Duration delay) {
    transaction
        .query(
            """
            UPDATE skep.pipe_files SET state = 'WAITING', load_id = NULL, due_at = now() + ? * interval '1 ms'
            WHERE key = ANY (?)
            """)
        .bind(delay.toMillis())
        .bindBytesArray(keys(names))
        .defer();
  }

  void skip(Transaction transaction, List<String> names) {
    transaction
        .query("UPDATE skep.pipe_files SET state = 'SKIPPED' WHERE key = ANY (?)")
        .bindBytesArray(keys(names))
        .defer();
  }

  void assign(Transaction transaction, List<String> names, UUID load) {
    transaction
        .query(
            "UPDATE skep.pipe_files SET state = 'LOADING', load_id = ?::uuid WHERE key = ANY (?)")
        .bind(load.toString())
        .bindBytesArray(keys(names))
        .defer();
  }

  /**
   * After a load has succeeded: forgets the files that it loaded, and sets aside those that errors
   * kept out. It had nothing to read in the rest. Returns one of those errors, if there is any.
   */
  Optional<String> settle(Transaction transaction, UUID load) {
    record Read(String name, @Nullable String error) {}
    Map<String, String> errors = new TreeMap<>();
    Set<String> loaded = new HashSet<>();
    for (Read file :
        transaction
            .query(
                """
                SELECT name, CASE WHEN content_hash IS NULL THEN coalesce(first_error, name) END AS error
                FROM skep.load_files
                WHERE commit_id = (SELECT id FROM skep.load_commits WHERE load_id = ?::uuid)
                """)
            .bind(load.toString())
            .list(row -> new Read(row.getString("name"), row.getNullableString("error")))) {
      if (file.error() == null) {
        loaded.add(file.name());
      } else {
        errors.putIfAbsent(file.name(), file.error());
      }
    }
    loaded.removeAll(errors.keySet());
    forget(transaction, List.copyOf(loaded));
    setAside(transaction, errors);
    transaction
        .query("UPDATE skep.pipe_files SET state = 'SKIPPED' WHERE " + IN_LOAD)
        .bind(pipe.toString())
        .defer();
    return errors.values().stream().findFirst();
  }

  /** The reasons are by name. */
  void setAside(Transaction transaction, Map<String, String> reasons) {
    transaction
        .query(
            """
            UPDATE skep.pipe_files f SET state = 'SET_ASIDE', reason = bad.reason
            FROM unnest(?::bytea[], ?::text[]) AS bad (key, reason) WHERE f.key = bad.key
            """)
        .bindBytesArray(keys(reasons.keySet()))
        .bindTextArray(reasons.values())
        .defer();
  }

  /**
   * Has the files of a failed load wait, twice as long after each failure, up to the longest time.
   */
  void retry(Transaction transaction, String error, int batchLimit, Duration longest) {
    transaction
        .query(
            """
            UPDATE skep.pipe_files
            SET state = 'WAITING', reason = ?, batch_limit = ?, failures = failures + 1,
                due_at = now() + least(2 ^ least(failures, 20), ?) * interval '1 s'
            WHERE
            """
                + IN_LOAD)
        .bind(error)
        .bind(batchLimit)
        .bind(longest.toSeconds())
        .bind(pipe.toString())
        .defer();
  }

  /** Has the files of a cancelled load wait again. */
  void release(Transaction transaction) {
    transaction
        .query("UPDATE skep.pipe_files SET state = 'WAITING', load_id = NULL WHERE " + IN_LOAD)
        .bind(pipe.toString())
        .defer();
  }

  private List<Waiting> select(Transaction transaction, String condition, int limit) {
    return transaction
        .query(
            """
            SELECT name, size, stamp, coalesce(batch_limit, ?) AS batch_limit FROM skep.pipe_files
            WHERE pipe_id = ?::uuid AND %s ORDER BY due_at, position LIMIT ?
            """
                .formatted(condition))
        .bind(limit)
        .bind(pipe.toString())
        .bind(limit)
        .list(
            row ->
                new Waiting(
                    row.getString("name"),
                    row.getLong("size"),
                    row.getString("stamp"),
                    row.getInt("batch_limit")));
  }

  private List<byte[]> keys(Collection<String> names) {
    return names.stream().map(name -> DigestUtils.sha256(pipe + name)).toList();
  }
}

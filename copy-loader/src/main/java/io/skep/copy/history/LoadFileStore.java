package io.skep.copy.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.source.SourceFile;
import io.skep.core.postgres.Row;
import io.skep.core.postgres.Transaction;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * One table's rows of {@code load_files}: the files that its loads read, and where they are now. In
 * the queries, LATERAL with OFFSET 0 makes each key one index probe, however stale the statistics
 * are.
 */
public record LoadFileStore(long tableId, String tableUuid) {
  private static final String OF_TABLE =
      "table_id = ? AND table_uuid = ? AND content_hash IS NOT NULL";
  private static final Set<String> TAKEN_BACK = Set.of("ROLLED_BACK", "UNDONE");

  /** Spares a table's first load the look-ups for each of its files. */
  public boolean isEmpty(Transaction transaction) {
    return !transaction
        .query("SELECT FROM skep.load_commits WHERE table_id = ? LIMIT 1")
        .bind(tableId)
        .exists();
  }

  /** The parts of the files that are at these URIs, or were when they were loaded. */
  public List<LoadedPart> at(Transaction transaction, Collection<String> uris) {
    return transaction
        .query(
            """
            SELECT h.* FROM unnest(?::bytea[]) AS wanted (hash), LATERAL (
              SELECT * FROM skep.load_history WHERE uri_hash = wanted.hash AND %1$s
              UNION ALL
              SELECT * FROM skep.load_history WHERE moved_uri_hash = wanted.hash AND %1$s
              OFFSET 0) h
            """
                .formatted(OF_TABLE))
        .bindBytesArray(uris.stream().distinct().map(LoadFileStore::key).toList())
        .bind(tableId)
        .bind(tableUuid)
        .bind(tableId)
        .bind(tableUuid)
        .list(LoadFileStore::read)
        .stream()
        .distinct()
        .toList();
  }

  /** The parts that end where a file with one of these hashes does. */
  public List<LoadedPart> withHash(Transaction transaction, Collection<String> hashes) {
    return lookUp(transaction, "content_hash", hashes, "OFFSET 0");
  }

  /** For each inode or ETag, the part that was last loaded with it. */
  List<LoadedPart> lastWithIdentity(Transaction transaction, Collection<String> keys) {
    return lookUp(
        transaction, "split_part(stamp, '-', 1)", keys, "ORDER BY commit_id DESC LIMIT 1");
  }

  /**
   * Records where each part's file is now. A part that ends where its file does takes the file's
   * stamp, so that the file is hashed only once.
   */
  void follow(Transaction transaction, Map<LoadedPart, SourceFile> places) {
    List<LoadedPart> parts = places.keySet().stream().sorted(LoadedPart.BY_AGE).toList();
    List<SourceFile> files = parts.stream().map(places::get).toList();
    transaction
        .query(
            """
            UPDATE skep.load_files f
            SET stamp = CASE WHEN f.size = seen.size THEN seen.stamp ELSE f.stamp END,
                moved_name = CASE WHEN f.uri <> seen.uri THEN seen.name END,
                moved_uri = nullif(seen.uri, f.uri),
                moved_uri_hash = nullif(seen.uri_hash, f.uri_hash)
            FROM unnest(?::bigint[], ?::int[], ?::text[], ?::text[], ?::bytea[], ?::bigint[],
                        ?::text[]) AS seen (commit_id, position, name, uri, uri_hash, size, stamp)
            WHERE f.commit_id = seen.commit_id AND f.position = seen.position
            """)
        .bindLongArray(parts.stream().map(part -> part.key().commit()).toList())
        .bindIntArray(parts.stream().map(part -> part.key().position()).toList())
        .bindTextArray(files.stream().map(SourceFile::name).toList())
        .bindTextArray(files.stream().map(SourceFile::uri).toList())
        .bindBytesArray(files.stream().map(file -> key(file.uri())).toList())
        .bindLongArray(files.stream().map(SourceFile::size).toList())
        .bindTextArray(files.stream().map(SourceFile::stamp).toList())
        .update();
  }

  /** How many of the part's last lines its load skipped as a footer. */
  int footerLines(Transaction transaction, LoadedPart part) {
    return transaction
        .query("SELECT footer_lines FROM skep.load_files WHERE commit_id = ? AND position = ?")
        .bind(part.key().commit())
        .bind(part.key().position())
        .first(row -> row.getInt("footer_lines"))
        .orElse(0);
  }

  /** Why the files of a standing load are not known, if there is such a load. */
  public Optional<String> unknownLoad(Transaction transaction) {
    return transaction
        .query(
            """
            SELECT first_error FROM skep.load_history
            WHERE uri_hash = ? AND table_id = ? AND table_uuid = ? AND content_hash IS NOT NULL
              AND state IN ('LOADED', 'IN_DOUBT')
            ORDER BY commit_id DESC LIMIT 1
            """)
        .bind(key(HistoryEntry.UNKNOWN))
        .bind(tableId)
        .bind(tableUuid)
        .first(row -> row.getString("first_error"));
  }

  /**
   * For ASSUME_LOADED: replaces the "unknown files" entries with these files. They are added to the
   * newest load that had such an entry, or else to the head, and count while that load stands.
   */
  public void settle(Transaction transaction, long head, List<HistoryEntry> files) {
    List<Long> settled =
        transaction
            .query(
                """
                DELETE FROM skep.load_files f USING skep.load_commits c
                WHERE f.table_id = ? AND f.uri_hash = ? AND f.content_hash IS NOT NULL
                  AND c.id = f.commit_id AND (c.standing OR c.in_doubt)
                RETURNING CASE WHEN c.standing THEN c.id ELSE ? END AS id
                """)
            .bind(tableId)
            .bind(key(HistoryEntry.UNKNOWN))
            .bind(head)
            .list(row -> row.getLong("id"));
    add(transaction, settled.isEmpty() ? head : Collections.max(settled), files);
  }

  /** Gives a cherry-pick the files of the original load, apart from assumed ones. */
  public void copy(Transaction transaction, long from, long to) {
    transaction
        .query(
            """
            INSERT INTO skep.load_files
                (commit_id, position, table_id, uri_hash, uri, name, size, stamp, content_hash,
                 records, rejected_records, first_error, start, start_hash,
                 moved_name, moved_uri, moved_uri_hash, origin_load_id, taken_records, footer_lines)
            SELECT ?, position, table_id, uri_hash, uri, name, size, stamp, content_hash,
                   records, rejected_records, first_error, start, start_hash,
                   moved_name, moved_uri, moved_uri_hash, origin_load_id, taken_records, footer_lines
            FROM skep.load_files
            WHERE commit_id = ? AND content_hash IS NOT NULL AND records IS NOT NULL
            """)
        .bind(to)
        .bind(from)
        .update();
  }

  public void add(Transaction transaction, long commit, List<HistoryEntry> files) {
    transaction
        .query(
            """
            INSERT INTO skep.load_files (commit_id, table_id, uri_hash, uri, name, size, stamp,
              content_hash, records, rejected_records, first_error, start, start_hash,
              origin_load_id, taken_records, footer_lines, position)
            SELECT ?, ?, uri_hash, uri, name, size, stamp, hash, records, rejected, error,
                   start, start_hash, origin::uuid, taken, footer,
                   n + (SELECT coalesce(max(position), 0) FROM skep.load_files WHERE commit_id = ?)
            FROM unnest(?::bytea[], ?::text[], ?::text[], ?::bigint[], ?::text[], ?::text[],
                        ?::bigint[], ?::bigint[], ?::text[], ?::bigint[], ?::text[], ?::text[],
                        ?::bytea[], ?::int[])
                 WITH ORDINALITY AS f (uri_hash, uri, name, size, stamp, hash, records, rejected, error,
                       start, start_hash, origin, taken, footer, n)
            """)
        .bind(commit)
        .bind(tableId)
        .bind(commit)
        .bindBytesArray(files.stream().map(file -> key(file.uri())).toList())
        .bindTextArray(files.stream().map(HistoryEntry::uri).toList())
        .bindTextArray(files.stream().map(HistoryEntry::name).toList())
        .bindLongArray(files.stream().map(HistoryEntry::size).toList())
        .bindTextArray(files.stream().map(HistoryEntry::stamp).toList())
        .bindTextArray(files.stream().<@Nullable String>map(HistoryEntry::hash).toList())
        .bindLongArray(files.stream().<@Nullable Long>map(HistoryEntry::records).toList())
        .bindLongArray(files.stream().map(HistoryEntry::rejected).toList())
        .bindTextArray(files.stream().<@Nullable String>map(HistoryEntry::firstError).toList())
        .bindLongArray(files.stream().map(HistoryEntry::start).toList())
        .bindTextArray(files.stream().<@Nullable String>map(HistoryEntry::startHash).toList())
        .bindTextArray(
            files.stream()
                .<@Nullable String>map(
                    it -> it.retried() == null ? null : it.retried().origin().toString())
                .toList())
        .bindBytesArray(
            files.stream()
                .<byte @Nullable []>map(
                    it -> it.retried() == null ? null : it.retried().records().toBytes())
                .toList())
        .bindIntArray(files.stream().map(HistoryEntry::footerLines).toList())
        .update();
  }

  private List<LoadedPart> lookUp(
      Transaction transaction, String indexed, Collection<String> keys, String limit) {
    return transaction
        .query(
            """
            SELECT h.* FROM unnest(?::text[]) AS wanted (key), LATERAL (
              SELECT * FROM skep.load_history WHERE %s COLLATE "C" = wanted.key AND %s %s) h
            """
                .formatted(indexed, OF_TABLE, limit))
        .bindTextArray(keys.stream().distinct().toList())
        .bind(tableId)
        .bind(tableUuid)
        .list(LoadFileStore::read);
  }

  private static byte[] key(String uri) {
    return DigestUtils.sha256(uri.getBytes(UTF_8));
  }

  private static LoadedPart read(Row row) throws SQLException {
    boolean assumed = row.isNull("records");
    boolean moved = !row.isNull("moved_uri");
    return new LoadedPart(
        new LoadedPart.Key(row.getLong("commit_id"), row.getInt("position")),
        assumed ? null : row.getString("load_id"),
        row.getString("name"),
        row.getString("uri"),
        row.getString(moved ? "moved_name" : "name"),
        row.getString(moved ? "moved_uri" : "uri"),
        row.getLong("start"),
        row.getNullableString("start_hash"),
        row.getLong("size"),
        row.getString("content_hash"),
        row.getString("stamp"),
        assumed || row.getLong("records") > 0 || row.getLong("start") > 0,
        !TAKEN_BACK.contains(row.getString("state")),
        row.getString("state").equals("IN_DOUBT"));
  }
}

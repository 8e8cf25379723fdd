package io.skep.copy.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;

import io.skep.copy.batch.RowError;
import io.skep.copy.run.FileOutcome;
import io.skep.copy.source.SourceFile;
import io.skep.core.model.ThriftBytes;
import io.skep.core.sql.Transaction;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** The files that have been loaded into one table. */
final class FileHistory {
  /** One content that a URI had when it was loaded. */
  record Version(String uri, long size, String stamp, String hash) {}

  private final long tableId;

  FileHistory(long tableId) {
    this.tableId = tableId;
  }

  /** A file whose every record was rejected is not held against the next try. */
  static boolean countsAsLoaded(FileOutcome file) {
    return !file.skipped() && (file.loaded() > 0 || file.rejected() == 0);
  }

  /** What the standing loads took from these files, by URI. */
  Map<String, List<Version>> of(
      Transaction transaction, TableMetadata table, List<SourceFile> files) {
    return transaction
        .query(
            """
            SELECT DISTINCT f.uri, f.size, f.stamp, f.content_hash
            FROM unnest(?::bytea[]) AS wanted (uri_hash),
              LATERAL (SELECT * FROM skep.load_files
                       WHERE table_id = ? AND uri_hash = wanted.uri_hash AND content_hash IS NOT NULL
                       OFFSET 0) f
            JOIN skep.load_commits c ON c.id = f.commit_id
            WHERE c.standing AND c.table_uuid = ?
            """)
        .bindBytesArray(files.stream().map(file -> key(file.uri())).toList())
        .bind(tableId)
        .bind(Lineage.uuid(table))
        .list(
            row ->
                new Version(
                    row.getString("uri"),
                    row.getLong("size"),
                    row.getString("stamp"),
                    row.getString("content_hash")))
        .stream()
        .collect(groupingBy(Version::uri));
  }

  /** Notes the new stamps of files that were uploaded again, so that they are hashed only once. */
  void restamp(Transaction transaction, List<Version> versions) {
    transaction
        .query(
            """
            UPDATE skep.load_files f SET stamp = seen.stamp
            FROM unnest(?::bytea[], ?::text[], ?::text[]) AS seen (uri_hash, content_hash, stamp)
            WHERE f.table_id = ? AND f.uri_hash = seen.uri_hash AND f.content_hash = seen.content_hash
            """)
        .bindBytesArray(versions.stream().map(version -> key(version.uri())).toList())
        .bindTextArray(versions.stream().map(Version::hash).toList())
        .bindTextArray(versions.stream().map(Version::stamp).toList())
        .bind(tableId)
        .update();
  }

  void add(Transaction transaction, long commit, List<FileOutcome> outcomes) {
    List<SourceFile> files = outcomes.stream().map(FileOutcome::file).toList();
    transaction
        .query(
            """
            INSERT INTO skep.load_files (commit_id, table_id, uri_hash, uri, name, size, stamp,
              content_hash, records, rejected_records, first_error, position)
            SELECT ?, ?, * FROM unnest(?::bytea[], ?::text[], ?::text[], ?::bigint[], ?::text[],
              ?::text[], ?::bigint[], ?::bigint[], ?::text[]) WITH ORDINALITY
            """)
        .bind(commit)
        .bind(tableId)
        .bindBytesArray(files.stream().map(file -> key(file.uri())).toList())
        .bindTextArray(files.stream().map(SourceFile::uri).toList())
        .bindTextArray(files.stream().map(SourceFile::name).toList())
        .bindLongArray(files.stream().map(SourceFile::size).toList())
        .bindTextArray(files.stream().map(SourceFile::stamp).toList())
        .bindTextArray(outcomes.stream().<@Nullable String>map(FileHistory::loadedHash).toList())
        .bindLongArray(outcomes.stream().map(FileOutcome::loaded).toList())
        .bindLongArray(outcomes.stream().map(FileOutcome::rejected).toList())
        .bindTextArray(outcomes.stream().<@Nullable String>map(FileHistory::firstError).toList())
        .update();
  }

  private static @Nullable String loadedHash(FileOutcome outcome) {
    return countsAsLoaded(outcome) ? outcome.hash() : null;
  }

  private static @Nullable String firstError(FileOutcome outcome) {
    RowError error = outcome.firstError();
    return error == null ? null : error.describe(outcome.file().name());
  }

  private static byte[] key(String uri) {
    return ThriftBytes.hash(uri.getBytes(UTF_8));
  }
}

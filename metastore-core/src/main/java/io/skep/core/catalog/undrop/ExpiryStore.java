package io.skep.core.catalog.undrop;

import io.skep.core.postgres.Transaction;
import java.util.List;

/** Deletes the rows of what can no longer be undropped. */
final class ExpiryStore {
  private static final int TABLES = 200;
  private static final int ROWS = 10_000;

  /** The relations that may hold many rows for one table, each before those that it refers to. */
  private static final List<String> LARGE =
      List.of(
          "partitions WHERE table_id = ANY (?)",
          "column_statistics WHERE table_id = ANY (?)",
          "statistics_writers WHERE table_id = ANY (?)",
          "partition_marks WHERE table_id = ANY (?)",
          "table_history WHERE table_id = ANY (?)",
          "table_directories WHERE table_id = ANY (?)",
          "kept_directories WHERE table_id = ANY (?)",
          "conversions WHERE table_id = ANY (?)",
          "converted_partitions WHERE table_id = ANY (?)",
          "manifest_scans WHERE table_id = ANY (?)",
          "table_health WHERE table_id = ANY (?)",
          "expired_files WHERE table_id = ANY (?)",
          "load_checkpoints WHERE table_id = ANY (?)",
          "load_files WHERE commit_id IN (SELECT id FROM skep.load_commits WHERE table_id = ANY (?))",
          "load_commits WHERE table_id = ANY (?)");

  private ExpiryStore() {}

  /** Returns whether it found anything to do. */
  static boolean deleteRows(Transaction transaction) {
    // The update makes an undrop that is waiting for one of these rows look at it again.
    List<Long> ids =
        transaction
            .query(
                """
                UPDATE skep.dropped_tables SET expires_at = '-infinity'
                WHERE id = ANY (ARRAY(
                  SELECT id FROM skep.dropped_tables t WHERE expires_at <= now() AND NOT %s
                  ORDER BY expires_at LIMIT ? FOR UPDATE SKIP LOCKED))
                RETURNING id
                """
                    .formatted(DroppedStore.HAS_KEPT_FILES))
            .bind(TABLES)
            .list(row -> row.getLong("id"));
    if (ids.isEmpty()) {
      return false;
    }
    for (String rows : LARGE) {
      String delete =
          "DELETE FROM skep.%s WHERE ctid = ANY (ARRAY(SELECT ctid FROM skep.%s LIMIT ?))"
              .formatted(rows.substring(0, rows.indexOf(' ')), rows);
      if (transaction.query(delete).bindLongArray(ids).bind(ROWS).update() == ROWS) {
        return true;
      }
    }
    deleteTables(transaction, ids);
    return true;
  }

  static void deleteTables(Transaction transaction, List<Long> ids) {
    transaction
        .query("DELETE FROM skep.dropped_tables WHERE id = ANY (?)")
        .bindLongArray(ids)
        .update();
  }

  static void deleteDatabase(Transaction transaction, long id) {
    transaction.query("DELETE FROM skep.dropped_databases WHERE id = ?").bind(id).update();
  }
}

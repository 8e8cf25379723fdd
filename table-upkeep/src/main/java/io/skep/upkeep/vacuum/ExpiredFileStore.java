package io.skep.upkeep.vacuum;

import io.skep.core.postgres.Transaction;
import java.util.List;

/** The rows of {@code skep.expired_files}. */
final class ExpiredFileStore {
  record Entry(long id, ExpiredFiles files) {}

  private ExpiredFileStore() {}

  static void add(Transaction transaction, long tableId, ExpiredFiles files) {
    if (!files.isEmpty()) {
      transaction
          .query(
              "INSERT INTO skep.expired_files (table_id, manifest_lists, statistics) VALUES (?, ?, ?)")
          .bind(tableId)
          .bindTextArray(files.manifestLists())
          .bindTextArray(files.statistics())
          .defer();
    }
  }

  static List<Entry> of(Transaction transaction, long tableId) {
    return transaction
        .query("SELECT * FROM skep.expired_files WHERE table_id = ? ORDER BY id")
        .bind(tableId)
        .list(
            row ->
                new Entry(
                    row.getLong("id"),
                    new ExpiredFiles(
                        row.getTextArray("manifest_lists"), row.getTextArray("statistics"))));
  }

  static void remove(Transaction transaction, List<Entry> entries) {
    transaction
        .query("DELETE FROM skep.expired_files WHERE id = ANY (?)")
        .bindLongArray(entries.stream().map(Entry::id).toList())
        .defer();
  }
}

package io.skep.copy.history;

import io.skep.copy.source.FileNames;
import io.skep.copy.source.RecordSet;
import io.skep.core.postgres.Transaction;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** What retries have taken of the records that one table's loads rejected. */
public record RetryStore(long tableId) {
  /** The records that one retry took of a part, whose other records the origin took. */
  record Taken(UUID origin, RecordSet records) {}

  /** For those of the parts that are a retry's. */
  Map<LoadedPart.Key, Taken> taken(Transaction transaction, List<LoadedPart> parts) {
    return transaction
        .query(
            """
            SELECT f.commit_id, f.position, origin_load_id, taken_records
            FROM unnest(?::bigint[], ?::int[]) AS part (commit_id, position)
            JOIN skep.load_files f USING (commit_id, position)
            WHERE origin_load_id IS NOT NULL
            """)
        .bindLongArray(parts.stream().map(part -> part.key().commit()).toList())
        .bindIntArray(parts.stream().map(part -> part.key().position()).toList())
        .toMap(
            row -> new LoadedPart.Key(row.getLong("commit_id"), row.getInt("position")),
            row ->
                new Taken(
                    UUID.fromString(row.getString("origin_load_id")),
                    RecordSet.fromBytes(row.getBytes("taken_records"))));
  }

  /** The load's place among the table's commits, or 0 if it has none. */
  long commitOf(Transaction transaction, UUID load) {
    return transaction
        .query("SELECT id FROM skep.load_commits WHERE table_id = ? AND load_id = ?::uuid")
        .bind(tableId)
        .bind(load.toString())
        .first(row -> row.getLong("id"))
        .orElse(0L);
  }

  /** The loads whose rejected records the commit took. */
  public List<String> originsOf(Transaction transaction, long commit) {
    return transaction
        .query(
            """
            SELECT DISTINCT origin_load_id FROM skep.load_files
            WHERE commit_id = ? AND origin_load_id IS NOT NULL ORDER BY 1
            """)
        .bind(commit)
        .list(row -> row.getString("origin_load_id"));
  }

  /**
   * Refuses to undo a load while the table has records of its files from a retry. Those files could
   * then be neither skipped nor loaded again.
   */
  public void requireNoRetry(Transaction transaction, UUID load) {
    List<String> undos =
        transaction
            .query(
                """
                SELECT h.load_id FROM skep.load_files f
                JOIN skep.load_history h USING (commit_id, position)
                WHERE f.origin_load_id = ?::uuid AND f.table_id = ?
                  AND h.state NOT IN ('ROLLED_BACK', 'UNDONE')
                GROUP BY h.load_id ORDER BY max(commit_id) DESC
                """)
            .bind(load.toString())
            .bind(tableId)
            .list(row -> "UNDO LOAD '" + row.getString("load_id") + "'");
    if (!undos.isEmpty()) {
      throw UndoneLoad.refusal(
          load, "a retry has loaded records that it rejected. First run " + FileNames.some(undos));
    }
  }
}

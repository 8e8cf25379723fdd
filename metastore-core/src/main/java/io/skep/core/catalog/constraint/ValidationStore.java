package io.skep.core.catalog.constraint;

import io.skep.core.postgres.ChangeTokens;
import io.skep.core.postgres.SqlFragment;
import io.skep.core.postgres.Transaction;
import java.util.List;
import java.util.Map;

/** The validate flags of Iceberg tables' constraints. */
public final class ValidationStore {
  private ValidationStore() {}

  /** Sets or clears each named constraint's flag. The caller holds the table's exclusive lock. */
  public static void set(Transaction transaction, long tableId, Map<String, Boolean> valid) {
    List<String> holding = valid.keySet().stream().filter(valid::get).toList();
    flip(
        transaction,
        new SqlFragment(
            "table_id = ? AND name = ANY (?) AND validated <> (name = ANY (?))",
            query -> query.bind(tableId).bindTextArray(valid.keySet()).bindTextArray(holding)));
  }

  /** After an undrop: the other end of a foreign key may have changed while it was away. */
  public static void clearRestored(Transaction transaction, List<Long> tableIds) {
    flip(
        transaction,
        new SqlFragment(
            """
            validated AND (table_id = ANY (?) OR referenced_table_id = ANY (?))
              AND (table_id = ANY (?)) <> (referenced_table_id = ANY (?))
              AND (SELECT upper(parameters ->> 'table_type') FROM skep.tables WHERE id = table_id)
                  = 'ICEBERG'
            """,
            query ->
                query
                    .bindLongArray(tableIds)
                    .bindLongArray(tableIds)
                    .bindLongArray(tableIds)
                    .bindLongArray(tableIds)));
  }

  /**
   * No row can break a DEFAULT. It costs the commit no round trip, and each kind of change has a
   * statement of its own, so that PostgreSQL keeps one plan for it.
   */
  static void clear(Transaction transaction, long tableId, RowChange change) {
    flip(
        transaction,
        new SqlFragment(
            """
            validated AND ((table_id = ? AND %s AND kind <> 'DEFAULT' AND NOT (enabled AND %s))
                           OR (referenced_table_id = ? AND %s))
            """
                .formatted(change.adds(), change.checked(), change.removes()),
            query -> query.bind(tableId).bind(tableId)));
  }

  /** Some of the tables whose flags have changed without an event so far. */
  static List<Long> unannounced(Transaction transaction, int limit) {
    return transaction
        .query("SELECT DISTINCT table_id FROM skep.constraints WHERE unannounced LIMIT ?")
        .bind(limit)
        .list(row -> row.getLong("table_id"));
  }

  /** False if another replica got there first. */
  static boolean markAnnounced(Transaction transaction, long tableId) {
    return transaction
            .query(
                "UPDATE skep.constraints SET unannounced = NULL WHERE table_id = ? AND unannounced")
            .bind(tableId)
            .update()
        > 0;
  }

  /** It locks the rows in the order that {@link ConstraintStore} keeps for foreign keys. */
  private static void flip(Transaction transaction, SqlFragment where) {
    transaction
        .query(
            """
            WITH chosen AS (
              SELECT table_id, name FROM skep.constraints WHERE %s
              ORDER BY table_id, name FOR NO KEY UPDATE),
            flipped AS (
              UPDATE skep.constraints k SET (validated, unannounced) = (NOT validated, true)
              FROM chosen WHERE k.table_id = chosen.table_id AND k.name = chosen.name
              RETURNING k.table_id)
            %s
            """
                .formatted(
                    where.sql(),
                    ChangeTokens.TABLE.drawEach("SELECT DISTINCT table_id FROM flipped")))
        .bind(where)
        .defer();
  }
}

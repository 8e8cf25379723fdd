package io.skep.core.catalog.undrop;

import io.skep.core.acid.transaction.SequenceStore;
import io.skep.core.catalog.constraint.SchemaEvolution;
import io.skep.core.catalog.constraint.ValidationStore;
import io.skep.core.model.Failure;
import io.skep.core.postgres.ChangeTokens;
import io.skep.core.postgres.Plans;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.KeptDirectoryStore;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * Puts the rows that {@link DroppedStore} kept back in their relations. The caller has locked them.
 */
public final class RestorationStore {
  /** A role of the same name that was made since the drop is another role. */
  private static final String GRANT_STANDS =
      """
      principal_type <> 'ROLE' OR EXISTS (
        SELECT FROM skep.roles
        WHERE roles.name = principal_name AND roles.create_time <= ceil(extract(epoch FROM dropped_at)))""";

  /** A foreign key between two of the tables was kept with each. */
  private static final String KEPT_CONSTRAINTS =
      """
      SELECT DISTINCT ON ((k).table_id, (k).name) k, kept::jsonb
      FROM skep.dropped_tables, json_array_elements(contents -> 'constraints') kept,
        json_populate_record(NULL::skep.constraints, kept) k
      WHERE id = ANY (?)
      """;

  /**
   * While the table was dropped, the other end of a foreign key may have changed. Where Iceberg's
   * field ids are known they decide, and a key whose own columns have moved comes back withheld.
   * PostgreSQL never runs a FULL JOIN as a nested loop, however few rows it expects.
   */
  private static final String INSERT_CONSTRAINTS =
      """
      WITH wanted AS (
        SELECT *, EXISTS (
          SELECT FROM jsonb_to_recordset(kept -> 'columns') AS p (column_id integer, name text)
          WHERE p.column_id IS NOT NULL AND NOT EXISTS (
                   SELECT FROM skep.columns
                   WHERE table_id = (k).table_id AND id = p.column_id AND (name = p.name) IS NOT FALSE
                   OFFSET 0)) AS moved
        FROM (%s) every WHERE ((k).kind = 'FOREIGN_KEY') = ?),
      inserted AS (
        INSERT INTO skep.constraints
        SELECT restored.*
        FROM wanted,
          jsonb_populate_record(k, jsonb_build_object('withheld', moved OR (k).withheld)) restored,
          LATERAL (
            SELECT coalesce(jsonb_agg(column_id ORDER BY position), '[]') AS columns,
                   jsonb_agg((SELECT field_ids || '{}' FROM skep.constraints
                              WHERE table_id = (k).referenced_table_id AND name = (k).referenced_name)
                             -> p.name ORDER BY position) AS fields
            FROM skep.named_constraint_columns p
            WHERE table_id = (k).referenced_table_id AND constraint_name = (k).referenced_name
              AND (SELECT kind FROM skep.constraints
                   WHERE table_id = (k).referenced_table_id AND name = (k).referenced_name)
                  IN ('PRIMARY_KEY', 'UNIQUE')) referenced
        WHERE EXISTS (SELECT FROM skep.tables WHERE id = (k).table_id)
          AND (NOT moved OR (k).field_ids IS NOT NULL)
          AND (kept -> 'referenced_columns' = referenced.columns
               OR kept -> 'referenced_fields' = referenced.fields)
        ON CONFLICT DO NOTHING RETURNING table_id, name),
      outcome AS MATERIALIZED (
        SELECT wanted.*, inserted.name IS NOT NULL AS restored
        FROM wanted FULL JOIN inserted ON inserted.table_id = (k).table_id AND inserted.name = (k).name),
      parts AS (
        INSERT INTO skep.constraint_columns
          (table_id, constraint_name, position, key_seq, column_id, field_name)
        SELECT p.table_id, constraint_name, position, key_seq, CASE WHEN NOT moved THEN column_id END,
               CASE WHEN moved OR column_id IS NULL THEN p.name END
        FROM outcome, jsonb_populate_recordset(NULL::skep.named_constraint_columns, kept -> 'columns') p
        WHERE restored)
      SELECT (k).table_id, (k).name, restored FROM outcome ORDER BY 1, 2
      """
          .formatted(KEPT_CONSTRAINTS);

  /** A foreign key of one of the tables, or to one. It stays lost if its other end has changed. */
  public record ForeignKey(long tableId, String name, boolean restored) {}

  private RestorationStore() {}

  /** Restores a database with its functions and grants. False if its name is taken. */
  public static boolean database(Transaction transaction, DroppedObject database, long catalogId) {
    boolean inserted =
        transaction
            .query(
                """
                INSERT INTO skep.databases OVERRIDING SYSTEM VALUE
                SELECT r.* FROM skep.dropped_databases d, jsonb_populate_record(NULL::skep.databases,
                  (contents -> 'databases' -> 0)::jsonb || jsonb_build_object('catalog_id', ?::bigint)) r
                WHERE d.id = ?
                ON CONFLICT (catalog_id, name) DO NOTHING
                RETURNING id
                """)
            .bind(catalogId)
            .bind(database.id())
            .exists();
    if (inserted) {
      List<Long> ids = List.of(database.id());
      KeptDirectoryStore.OF_DATABASES.forget(transaction, ids);
      copy(transaction, "dropped_databases", ids, "functions", "true");
      copy(transaction, "dropped_databases", ids, "definitions", "true");
      copy(transaction, "dropped_databases", ids, "grants", GRANT_STANDS);
      ExpiryStore.deleteDatabase(transaction, database.id());
    }
    return inserted;
  }

  /** Restores only the table's row; follow with {@link #contents}. False if the name is taken. */
  public static boolean table(
      Transaction transaction, DroppedObject table, long databaseId, String name) {
    return transaction
        .query(
            """
            INSERT INTO skep.tables OVERRIDING SYSTEM VALUE
            SELECT r.* FROM skep.dropped_tables d, jsonb_populate_record(NULL::skep.tables,
              (contents -> 'tables' -> 0)::jsonb
                || jsonb_build_object('database_id', ?::bigint, 'name', ?::text, 'token', ?::bigint)) r
            WHERE d.id = ?
            ON CONFLICT (database_id, name) DO NOTHING
            RETURNING id
            """)
        .bind(databaseId)
        .bind(name)
        .bind(ThreadLocalRandom.current().nextLong())
        .bind(table.id())
        .exists();
  }

  /** Restores the tables' other rows, and removes the tables from {@code dropped_tables}. */
  public static List<ForeignKey> contents(Transaction transaction, List<Long> ids) {
    checkSources(transaction, ids);
    // A vacuum since the drop may have left plans for empty relations.
    Plans.discard(transaction, Plans.MANY_ROWS);
    for (String relation :
        List.of(
            "columns",
            "descriptors",
            "declared_schemas",
            "declared_columns",
            "materializations",
            "materialization_sources")) {
      copy(transaction, "dropped_tables", ids, relation, "true");
    }
    copy(transaction, "dropped_tables", ids, "grants", GRANT_STANDS);
    // Once for all the tables: each draw reads every version that this transaction has written.
    transaction
        .query("SELECT DISTINCT database_id FROM skep.tables WHERE id = ANY (?)")
        .bindLongArray(ids)
        .list(row -> row.getLong("database_id"))
        .forEach(id -> ChangeTokens.DATABASE.draw(transaction, id));
    SequenceStore.restore(transaction, ids);
    KeptDirectoryStore.OF_TABLES.forget(transaction, ids);
    lockOtherEnds(transaction, ids);
    constraints(transaction, ids, false);
    List<ForeignKey> keys = constraints(transaction, ids, true);
    Plans.review(transaction, Plans.MANY_ROWS);
    if (!keys.isEmpty()) {
      ValidationStore.clearRestored(transaction, ids);
    }
    keys.stream()
        .filter(ForeignKey::restored)
        .map(ForeignKey::tableId)
        .distinct()
        .forEach(id -> ChangeTokens.TABLE.draw(transaction, id));
    SchemaEvolution.recheck(
        transaction, Stream.concat(ids.stream(), keys.stream().map(ForeignKey::tableId)).toList());
    ExpiryStore.deleteTables(transaction, ids);
    return keys;
  }

  private static void checkSources(Transaction transaction, List<Long> ids) {
    Optional<String> view =
        transaction
            .query(
                """
                SELECT name FROM skep.dropped_tables,
                  json_to_recordset(contents -> 'materialization_sources') AS s (source_id bigint)
                WHERE id = ANY (?) AND NOT EXISTS (SELECT FROM skep.tables WHERE id = source_id FOR KEY SHARE)
                """)
            .bindLongArray(ids)
            .first(row -> row.getString("name"));
    if (view.isPresent()) {
      throw Failure.REFUSED.because(
          "The materialized view %s reads a table that is dropped too. Undrop that first",
          view.get());
    }
  }

  /** Locks the tables at the other ends of these dropped tables' foreign keys. */
  public static void lockOtherEnds(Transaction transaction, List<Long> ids) {
    transaction
        .query(
            """
            SELECT FROM skep.tables t JOIN skep.databases d ON d.id = t.database_id
            WHERE t.id = ANY (ARRAY(
              SELECT unnest(ARRAY[(k).table_id, (k).referenced_table_id]) FROM (%s) every))
            ORDER BY d.name, t.name FOR UPDATE OF t
            """
                .formatted(KEPT_CONSTRAINTS))
        .bindLongArray(ids)
        .list(row -> true);
  }

  private static List<ForeignKey> constraints(
      Transaction transaction, List<Long> ids, boolean foreign) {
    return transaction
        .query(INSERT_CONSTRAINTS)
        .bindLongArray(ids)
        .bind(foreign)
        .list(
            row ->
                new ForeignKey(
                    row.getLong("table_id"), row.getString("name"), row.getBoolean("restored")));
  }

  private static void copy(
      Transaction transaction, String from, List<Long> ids, String relation, String condition) {
    transaction
        .query(
            """
            INSERT INTO skep.%2$s OVERRIDING SYSTEM VALUE
            SELECT r.* FROM skep.%1$s d, json_populate_recordset(NULL::skep.%2$s, contents -> '%2$s') r
            WHERE d.id = ANY (?) AND (%3$s)
            """
                .formatted(from, relation, condition))
        .bindLongArray(ids)
        .update();
  }
}

package io.skep.core.postgres;

import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Versions of sets of rows, for caches. Two reads that find the same version would find the same
 * rows. A change draws a new random token, which never waits for another writer.
 */
public enum ChangeTokens {
  /** The names, types, owners and comments of a database's tables. */
  DATABASE,
  /** A table's constraints, the names of its partitions, and all its column statistics. */
  TABLE,
  /**
   * Roles' members, databases' owners, and grants other than those that come or go with their
   * object. Its id is 0.
   */
  PERMISSIONS;

  /** Every transaction that changes what the scope holds must call this. */
  public void draw(Transaction transaction, long ownerId) {
    transaction
        .query(
            """
            WITH drawn AS (SELECT ?::bigint AS owner, ?::bigint AS fresh), reused AS (
              UPDATE skep.change_tokens SET token = fresh FROM drawn
              WHERE scope = '%1$s' AND owner_id = owner AND id = (
                SELECT id FROM skep.change_tokens
                WHERE scope = '%1$s' AND owner_id = (SELECT owner FROM drawn)
                LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
              RETURNING id
            )
            INSERT INTO skep.change_tokens (scope, owner_id, token)
            SELECT '%1$s', owner, fresh FROM drawn WHERE NOT EXISTS (SELECT FROM reused)
            """
                .formatted(name()))
        .bind(ownerId)
        .bind(ThreadLocalRandom.current().nextLong())
        .defer();
  }

  /**
   * A statement that draws for each owner that a query gives, which can so follow a WITH clause. It
   * adds a row for each, so it suits only rare changes.
   */
  public String drawEach(String ownerIdsSql) {
    return """
        INSERT INTO skep.change_tokens (scope, owner_id, token)
        SELECT '%s', id, hashtextextended(gen_random_uuid()::text, 0) FROM (%s) owners (id)
        """
        .formatted(name(), ownerIdsSql);
  }

  /** The caller is deleting the owners, and holds their exclusive locks. */
  public void forget(Transaction transaction, List<Long> ownerIds) {
    transaction
        .query("DELETE FROM skep.change_tokens WHERE scope = ? AND owner_id = ANY (?)")
        .bind(this)
        .bindLongArray(ownerIds)
        .defer();
  }

  /** A query for the tokens whose exclusive or is the {@link #version}. */
  public String tokens(String ownerIdSql) {
    return "SELECT token FROM skep.change_tokens WHERE scope = '%s' AND owner_id = %s"
        .formatted(name(), ownerIdSql);
  }

  /** An SQL expression for the version of one owner's scope; 0 if it never held anything. */
  public String version(String ownerIdSql) {
    return "(SELECT coalesce(bit_xor(token), 0) FROM (%s) drawn)".formatted(tokens(ownerIdSql));
  }
}

package io.skep.schema;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.SortedSet;
import java.util.TreeSet;

/** Decides whether this release can serve from a database. Uses plain JDBC, and changes nothing. */
public final class SchemaCheck {
  public static final int OLDEST_POSTGRESQL = 14;

  private SchemaCheck() {}

  /** Whether the database lacks any of this release's migrations. */
  public static boolean needsMigration(DatabaseAddress database) {
    try (Connection connection = database.connect()) {
      requireSuitable(connection, database);
      SortedSet<Integer> shipped = ShippedMigrations.versions();
      SortedSet<Integer> applied = appliedVersions(connection);
      if (!applied.isEmpty()) {
        requireNotRuledOut(connection, database, shipped.last());
      }
      return !applied.containsAll(shipped);
    } catch (SQLException e) {
      throw database.failure("Cannot read the schema of", e);
    }
  }

  /** A newer schema passes, unless one of its migrations rules this release out. */
  public static void requireCompatible(DatabaseAddress database) {
    if (needsMigration(database)) {
      throw new SetupException(
          ("The schema in %s is missing or too old: this server needs version %d."
                  + " Run `skep migrate` with the same database URL.")
              .formatted(database, ShippedMigrations.versions().last()));
    }
  }

  static void requireSuitable(Connection connection, DatabaseAddress database) throws SQLException {
    requireSupportedRelease(connection.getMetaData().getDatabaseMajorVersion(), database);
    String encoding = value(connection, "SELECT current_setting('server_encoding')");
    if (!encoding.equals("UTF8")) {
      throw new SetupException(
          ("The database %s has the encoding %s, and Skep needs UTF-8. Create one with:"
                  + " CREATE DATABASE skep ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0")
              .formatted(database, encoding));
    }
  }

  static void requireSupportedRelease(int major, DatabaseAddress database) {
    if (major < OLDEST_POSTGRESQL) {
      throw new SetupException(
          "The database %s is on PostgreSQL %d, and Skep needs %d or later."
              .formatted(database, major, OLDEST_POSTGRESQL));
    }
  }

  private static void requireNotRuledOut(
      Connection connection, DatabaseAddress database, int thisServer) throws SQLException {
    int oldestServer =
        Integer.parseInt(
            value(connection, "SELECT coalesce(max(oldest_server), 0) FROM skep.compatibility"));
    if (oldestServer > thisServer) {
      throw new SetupException(
          ("The schema in %s is too new: it needs a server that knows version %d,"
                  + " and this one knows up to %d. Upgrade Skep.")
              .formatted(database, oldestServer, thisServer));
    }
  }

  private static SortedSet<Integer> appliedVersions(Connection connection) throws SQLException {
    SortedSet<Integer> versions = new TreeSet<>();
    if (value(connection, "SELECT to_regclass('skep.schema_history') IS NULL").equals("t")) {
      return versions;
    }
    try (Statement statement = connection.createStatement();
        ResultSet rows =
            statement.executeQuery(
                "SELECT version::integer FROM skep.schema_history"
                    + " WHERE success AND type = 'SQL' AND version IS NOT NULL")) {
      while (rows.next()) {
        versions.add(rows.getInt(1));
      }
    }
    return versions;
  }

  private static String value(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      rows.next();
      return rows.getString(1);
    }
  }
}

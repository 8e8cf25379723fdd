package io.skep.schema.backup;

import io.skep.schema.DatabaseAddress;
import io.skep.schema.Migrator;
import io.skep.schema.SchemaCheck;
import io.skep.schema.SchemaTransaction;
import io.skep.schema.SetupException;
import io.skep.schema.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Replaces a schema by a backup's, and migrates that to this release, in one transaction. */
public final class Restore {
  /**
   * Work that was under way when the backup was taken. The files have moved on since, so carrying
   * it on could delete what is now in use. Each statement returns what the operator should know.
   */
  private static final List<String> ABANDON_WORK =
      List.of(
          """
          DELETE FROM skep.file_intents RETURNING CASE action
            WHEN 'MOVE_BACK' THEN format('A move was under way. The data of %s may be in %s.',
                                         directories, destinations)
            WHEN 'RESERVE' THEN format('A change was under way in %s.', scope)
            ELSE format('A deletion in %s was under way, and will not be finished.', scope) END
          """,
          // Such a table may have been undropped since, so its expiry must not delete the files.
          """
          WITH forgotten AS (
            DELETE FROM skep.kept_directories WHERE kept_at = location AND table_id IS NOT NULL
            RETURNING table_id, location),
          protected AS (INSERT INTO skep.table_directories (table_id, location) TABLE forgotten)
          UPDATE skep.dropped_tables SET files = 'LEFT' WHERE id IN (SELECT table_id FROM forgotten)
          RETURNING format('The files of the dropped table %s.%s in %s will not be deleted.',
                           database_name, name, location)
          """,
          """
          WITH forgotten AS (DELETE FROM skep.load_outputs)
          UPDATE skep.loads
          SET state = 'CANCELLED', finished_at = clock_timestamp(), failure = 'REFUSED',
              error = 'The load was unfinished in the backup that was restored'
          WHERE finished_at IS NULL
          RETURNING format('Load %s into %s.%s was unfinished, and is cancelled.',
                           id, database_name, table_name)
          """,
          """
          WITH released AS (UPDATE skep.jobs SET lease_until = '-infinity')
          UPDATE skep.job_queue
          SET state = 'CANCELLED', finished_at = clock_timestamp(), failure = 'REFUSED',
              error = 'The job was unfinished in the backup that was restored'
          WHERE finished_at IS NULL
          RETURNING format('Job %s (%s) was unfinished, and is cancelled.', id, job)
          """,
          // A pipe must not commit on top of a table that is still behind its files.
          """
          UPDATE skep.pipes p SET state = 'CANCELLED', finished_at = clock_timestamp()
          WHERE state <> 'CANCELLED'
          RETURNING format('The pipe %s.%s is paused. Resume it once its table is up to date.',
                           (SELECT name FROM skep.databases WHERE id = p.database_id), name)
          """,
          """
          UPDATE skep.transactions SET expires_at = '-infinity' WHERE state = 'OPEN'
          RETURNING format('Transaction %s of %s was open, and will be aborted.', id, user_name)
          """);

  /** A client may still hold a lock id from after the backup, which must not match a new lock. */
  private static final String FORGET_LOCKS =
      """
      DELETE FROM skep.locks;
      SELECT setval(ids, nextval(ids) + 1000000000) FROM pg_get_serial_sequence('skep.locks', 'id') ids
      """;

  /**
   * What a restore did.
   *
   * @param abandoned a sentence for each piece of work that was under way in the backup
   */
  public record Outcome(BackupContents contents, List<String> abandoned) {}

  private final Path file;

  /** Reads the whole file, and fails unless this release can restore it. */
  public Restore(Path file) {
    this.file = file;
    try {
      BackupFormat.verify(file);
      try (BackupReader reader = new BackupReader(file)) {
        if (reader.version() > SchemaCheck.latestVersion()) {
          throw new SetupException(
              "The backup has schema version %d, and this release knows up to %d. Upgrade Skep."
                  .formatted(reader.version(), SchemaCheck.latestVersion()));
        }
      }
    } catch (IOException e) {
      throw SetupException.of("Cannot read the backup", e);
    }
  }

  public Outcome into(DatabaseAddress database, boolean overwrite) {
    try (SchemaTransaction transaction = SchemaTransaction.begin(database)) {
      Connection connection = transaction.connection();
      RestoreTarget target = new RestoreTarget(database, connection);
      target.requireNoServer();
      if (!overwrite) {
        target.requireEmpty();
      }
      // The role exists already, and a pooler may know it by name.
      List<String> keepLogin =
          target.has("query_login")
              ? Sql.values(
                  connection,
                  "SELECT format('UPDATE skep.query_login SET name = %L, password = %L', name,"
                      + " password) FROM skep.query_login")
              : List.of();
      target.clear();
      BackupContents contents = load(transaction);
      Migrator.migrate(transaction);
      Sql.execute(connection, keepLogin);
      Sql.execute(connection, FORGET_LOCKS);
      List<String> abandoned = new ArrayList<>();
      for (String statement : ABANDON_WORK) {
        abandoned.addAll(Sql.values(connection, statement));
      }
      transaction.commit();
      return new Outcome(contents, abandoned);
    } catch (SQLException e) {
      throw database.failure("Cannot restore", e);
    } catch (IOException e) {
      throw SetupException.of("Cannot read the backup", e);
    }
  }

  /** Leaves the schema as it was in the backup, at the backup's version. */
  BackupContents load(SchemaTransaction transaction) throws SQLException, IOException {
    try (BackupReader reader = new BackupReader(file)) {
      Migrator.createTables(transaction, reader.version());
      return reader.load(transaction.connection());
    }
  }
}

package io.skep.schema;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.MigrationInfo;
import org.flywaydb.core.api.MigrationInfoService;
import org.flywaydb.core.api.MigrationState;
import org.flywaydb.core.api.output.ValidateResult;
import org.postgresql.ds.PGSimpleDataSource;

/** Applies this release's migrations with Flyway. Needs no superuser. */
public final class Migrator {
  /** "Sk" in the high bytes and then zero, which the server's own advisory locks leave free. */
  private static final int MIGRATION_LOCK = 0x536b_0000;

  /** Of a repeatable migration, which is listed again as it stands now. */
  private static final Set<MigrationState> EARLIER_RUNS =
      Set.of(MigrationState.OUTDATED, MigrationState.SUPERSEDED);

  public enum State {
    APPLIED,
    PENDING,
    /** Applied by a later release. */
    NEWER
  }

  public record Migration(String version, String description, State state) {}

  private final DatabaseAddress database;

  public Migrator(DatabaseAddress database) {
    this.database = database;
  }

  /** Applies all that is pending in one transaction, and returns it. Rivals wait their turn. */
  public List<Migration> migrate() {
    return inTurn(
        flyway -> {
          List<Migration> pending = pending(flyway);
          if (!pending.isEmpty()) {
            flyway.migrate();
          }
          return pending;
        });
  }

  /** What {@link #migrate} would apply. */
  public List<Migration> pending() {
    return inTurn(this::pending);
  }

  public List<Migration> info() {
    return inTurn(flyway -> describe(flyway.info().all()));
  }

  /** Fails unless this release can serve from the database, and its history matches ours. */
  public void validate() {
    pending();
    SchemaCheck.requireCompatible(database);
  }

  private List<Migration> pending(Flyway flyway) {
    ValidateResult result = flyway.validateWithResult();
    if (!result.invalidMigrations.isEmpty()) {
      throw new SetupException(
          "The migrations recorded in %s differ from this release's at version %s."
              .formatted(
                  database,
                  result.invalidMigrations.stream()
                      .map(migration -> migration.version)
                      .collect(Collectors.joining(", "))));
    }
    // A later release's views stay: they are a superset of ours, and its servers need them.
    MigrationInfoService info = flyway.info();
    boolean newer = describe(info.all()).stream().anyMatch(one -> one.state() == State.NEWER);
    return newer ? List.of() : describe(info.pending());
  }

  /** Flyway's own lock does not cover its creation of the schema, so rivals would collide there. */
  private <T> T inTurn(Function<Flyway, T> work) {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      SchemaCheck.requireSuitable(connection, database);
      connection.setAutoCommit(false);
      statement.execute("SET LOCAL idle_in_transaction_session_timeout = 0");
      statement.execute("SELECT pg_advisory_xact_lock(" + MIGRATION_LOCK + ", 0)");
      return work.apply(flyway());
    } catch (SQLException e) {
      throw database.failure("Cannot migrate", e);
    } catch (FlywayException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof SQLException refusal) {
          throw database.failure("Cannot migrate", refusal);
        }
      }
      throw database.failure("Cannot migrate", new SQLException(e.getMessage(), e));
    }
  }

  private Flyway flyway() throws SQLException {
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl(database.url());
    for (var property : database.login().entrySet()) {
      if (source.getProperty(property.getKey()) == null) {
        source.setProperty(property.getKey(), property.getValue());
      }
    }
    return Flyway.configure()
        .dataSource(source)
        .loggers("slf4j")
        .locations("classpath:" + ShippedMigrations.LOCATION)
        .schemas("skep")
        .table("schema_history")
        .group(true)
        .placeholderReplacement(false)
        .validateMigrationNaming(true)
        .ignoreMigrationPatterns("*:future", "*:pending", "repeatable:missing")
        .load();
  }

  private static List<Migration> describe(MigrationInfo[] migrations) {
    return Arrays.stream(migrations)
        .filter(migration -> !migration.getType().isSynthetic())
        .filter(migration -> !EARLIER_RUNS.contains(migration.getState()))
        .map(
            migration ->
                new Migration(
                    Objects.toString(migration.getVersion(), "R"),
                    migration.getDescription(),
                    stateOf(migration)))
        .toList();
  }

  private static State stateOf(MigrationInfo migration) {
    if (!migration.getState().isApplied()) {
      return State.PENDING;
    }
    return migration.getState().isResolved() ? State.APPLIED : State.NEWER;
  }
}

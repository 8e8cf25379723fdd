package io.skep.infoschema.query;

import static java.util.Objects.requireNonNull;

import io.skep.core.model.Failure;
import io.skep.core.model.RunningCall;
import io.skep.core.model.Settings;
import io.skep.core.postgres.Cancellations;
import io.skep.core.postgres.Fetch;
import io.skep.core.postgres.Pool;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.StoredText;
import io.skep.core.postgres.WaitQueues;
import io.skep.core.storage.StorageSettings;
import io.skep.schema.DatabaseAddress;
import io.skep.schema.SetupException;
import io.skep.schema.Sql;
import io.skep.sql.Select;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Runs users' SELECTs. Each has a read-only transaction that is rolled back, on a connection of the
 * query login that is reset afterwards.
 */
public final class QueryRunner implements AutoCloseable {
  private static final int CONNECTIONS = 4;
  private static final int ATTEMPTS = 10;

  private record Session(Pool pool, QueryNames names) {}

  private final DatabaseAddress database;
  private final Postgres postgres;
  private final Settings settings;

  private final Map<ViewSet, Session> sessions = new ConcurrentHashMap<>();

  /** Connects at the first query. */
  public QueryRunner(DatabaseAddress database, Postgres postgres, Settings settings) {
    this.database = database;
    this.postgres = postgres;
    this.settings = settings;
  }

  /** Shows every row if there is no viewer. */
  public QueryResult run(Select query, @Nullable Viewer viewer) {
    ViewSet viewSet = viewer == null ? ViewSet.EVERYTHING : ViewSet.VIEWERS;
    Session open = session(viewSet);
    Map<String, String> labels = new HashMap<>();
    Select.Rendered rendered =
        query.render(
            name -> {
              Optional<String> renamed = open.names().rename(name, viewSet);
              if (name.before().equals("as")) {
                renamed.ifPresent(real -> labels.put(real, name.text()));
              }
              return renamed;
            });
    WaitQueues.Place turn = awaitTurn();
    try (turn;
        Connection connection = begin(open.pool(), viewSet)) {
      Cancellations.Watch watch = postgres.cancelIfAbandoned(connection);
      try (watch) {
        List<String> columns = describe(connection, rendered, labels);
        return viewer == null
            ? fetch(connection, viewSet, rendered, columns)
            : fetchAs(viewer, connection, rendered, columns);
      } finally {
        reset(open.pool(), connection);
      }
    } catch (SQLException e) {
      RunningCall.current().checkWanted();
      throw QueryErrors.translate(e, rendered, settings);
    }
  }

  /** Whether the query names a view whose rows need SELECT, such as those of loads. */
  boolean needsSelect(Select query) {
    return query.names().anyMatch(session(ViewSet.VIEWERS).names().needingSelect()::contains);
  }

  @Override
  public void close() {
    sessions.values().forEach(session -> session.pool().close());
  }

  private WaitQueues.Place awaitTurn() {
    WaitQueues queues = postgres.queues();
    long began = System.nanoTime();
    return queues.await(
        WaitQueues.Kind.QUERY,
        "a connection for SELECT",
        CONNECTIONS,
        () -> {
          if (System.nanoTime() - began > TimeUnit.MILLISECONDS.toNanos(timeoutMillis())) {
            throw queues.refuse(
                WaitQueues.Kind.QUERY,
                Failure.UNAVAILABLE.because(
                    "%d other queries are running. Try again.", CONNECTIONS));
          }
        });
  }

  /** The pool's connections may lead to a server that has died, or is no longer the primary. */
  private Connection begin(Pool pool, ViewSet viewSet) {
    for (int attempt = 1; ; attempt++) {
      Connection connection = pool.borrow();
      try {
        begin(connection, viewSet, pool.guard().orElse(""));
        return connection;
      } catch (SQLException e) {
        pool.evict(connection);
        pool.replaceConnections();
        if (attempt == ATTEMPTS) {
          throw Failure.UNAVAILABLE.because(
              "PostgreSQL could not run the query: %s", e.getMessage());
        }
      }
    }
  }

  /**
   * The driver names the statement that it describes. Behind a pooler, the session may still hold
   * another client's of that name, so they are all deallocated.
   */
  private void begin(Connection connection, ViewSet viewSet, String guard) throws SQLException {
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          """
          SET TRANSACTION READ ONLY;
          DEALLOCATE ALL;
          SET LOCAL search_path = %s;
          SET LOCAL standard_conforming_strings = on;
          SET LOCAL TimeZone = 'UTC';
          SET LOCAL client_min_messages = error;
          SET LOCAL jit = off;
          SET LOCAL statement_timeout = %d;
          %s
          """
              .formatted(viewSet.schema, timeoutMillis(), guard));
    }
  }

  /** Parses the query on its own, which also proves that it cannot break out of parentheses. */
  private static List<String> describe(
      Connection connection, Select.Rendered query, Map<String, String> labels)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(query.jdbc())) {
      ResultSetMetaData shape = statement.getMetaData();
      if (shape == null) {
        throw Failure.REFUSED.because("information_schema is read-only: a query must return rows");
      }
      List<String> columns = new ArrayList<>();
      for (int i = 1; i <= shape.getColumnCount(); i++) {
        columns.add(labels.getOrDefault(shape.getColumnLabel(i), shape.getColumnLabel(i)));
      }
      return columns;
    }
  }

  private QueryResult fetchAs(
      Viewer viewer, Connection connection, Select.Rendered query, List<String> columns)
      throws SQLException {
    String key = Sql.value(connection, "SELECT skep_visible.transaction_key()");
    postgres.executeBriefly(transaction -> viewer.register(transaction, key));
    try {
      return fetch(connection, ViewSet.VIEWERS, query, columns);
    } finally {
      postgres.executeBriefly(transaction -> Viewer.forget(transaction, key));
    }
  }

  private QueryResult fetch(
      Connection connection, ViewSet viewSet, Select.Rendered query, List<String> columns)
      throws SQLException {
    int maxRows = settings.get(QuerySettings.SQL_MAX_ROWS);
    JsonRows rows = new JsonRows(StorageSettings.scratchDirectory(settings), StoredText::unescape);
    AtomicBoolean cut = new AtomicBoolean();
    try (PreparedStatement statement =
        connection.prepareStatement("SELECT * FROM " + viewSet.schema + ".run_query(?)")) {
      statement.setString(1, bounded(query.sql(), maxRows + 1L));
      Fetch.stream(
          fetchRows -> {
            statement.setFetchSize(fetchRows);
            statement.execute();
            return statement;
          },
          result -> {
            byte[] row = result.getBytes(1);
            if (row == null) {
              cut.set(true);
            } else {
              rows.append(row);
            }
          });
    }
    return cut.get() ? rows.cutShort(columns) : QueryResult.of(columns, rows).limitedTo(maxRows);
  }

  /** Rows past the size limit come as NULL, so that no value of any size reaches this process. */
  private static String bounded(String query, long maxRows) {
    return """
        SELECT CASE WHEN sum(octet_length(j)) OVER (ROWS UNBOUNDED PRECEDING) <= %s THEN j END
        FROM (SELECT to_json(ROW(q.*))::text AS j FROM (%s) q LIMIT %s) limited
        """
        .formatted(JsonRows.MAX_BYTES, query, maxRows);
  }

  private static void reset(Pool pool, Connection connection) {
    try (Statement statement = connection.createStatement()) {
      connection.rollback();
      connection.setAutoCommit(true);
      statement.execute("DISCARD ALL");
    } catch (SQLException e) {
      pool.evict(connection);
    }
  }

  /** Tries the login outside any lock, so that a hanging attempt holds up no other query. */
  private Session session(ViewSet viewSet) {
    Session open = sessions.get(viewSet);
    if (open != null) {
      return open;
    }
    QueryNames names = postgres.autocommit(QueryNames::load);
    WaitQueues.Place turn = awaitTurn();
    try (turn) {
      DatabaseAddress reader = triedLogin(viewSet);
      return sessions.computeIfAbsent(
          viewSet, none -> new Session(openPool(reader, viewSet), names));
    }
  }

  private Map<String, String> storedLogin(ViewSet viewSet) {
    return postgres.autocommit(
        transaction ->
            transaction
                .query("SELECT name, password FROM skep.query_login")
                .one(
                    row ->
                        Map.of(
                            "user", viewSet.login(row.getString("name")),
                            "password", row.getString("password"))));
  }

  private DatabaseAddress triedLogin(ViewSet viewSet) {
    Map<String, String> login = storedLogin(viewSet);
    DatabaseAddress reader =
        database.as(requireNonNull(login.get("user")), requireNonNull(login.get("password")));
    // A failed login would otherwise show as a time-out, long after.
    try (Connection trial = reader.connect(settings.get(QuerySettings.SQL_TIMEOUT))) {
      Sql.execute(trial, viewSet.trial());
    } catch (SetupException | SQLException e) {
      throw Failure.UNAVAILABLE.because(
          "Queries need the PostgreSQL login %s. Run `skep migrate`, which creates it or prints the"
              + " SQL for a DBA. %s",
          reader.login().get("user"), e.getMessage());
    }
    return reader;
  }

  private int timeoutMillis() {
    return (int) Math.min(settings.get(QuerySettings.SQL_TIMEOUT).toMillis(), Integer.MAX_VALUE);
  }

  /** The login is read anew for each connection, except in an outage, when that would only wait. */
  private Pool openPool(DatabaseAddress reader, ViewSet viewSet) {
    return postgres.openPool(
        "skep-query",
        reader
            .withDefaults(Map.of("ApplicationName", "skep-query", "prepareThreshold", "0"))
            .renewedBy(() -> postgres.answers() ? storedLogin(viewSet) : Map.of()),
        CONNECTIONS);
  }
}

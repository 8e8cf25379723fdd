package io.skep.server.http;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.skep.schema.DatabaseAddress;
import io.skep.schema.SetupException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks whether the database answers. It has a connection of its own, so that a busy pool does not
 * look like an outage, and callers share one question, so that probes cannot pile up.
 */
public final class DatabaseProbe implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DatabaseProbe.class);
  private static final int PATIENCE_SECONDS = 2;

  private final DatabaseAddress database;
  private final ExecutorService asker = Executors.newSingleThreadExecutor(DatabaseProbe::daemon);
  private CompletableFuture<Boolean> question = CompletableFuture.completedFuture(true);

  // Only the asker's thread touches these.
  private @Nullable Connection connection;
  private boolean answeredLast = true;

  public DatabaseProbe(DatabaseAddress database) {
    this.database = database;
  }

  /** Returns within two seconds, even if the database hangs. */
  public boolean answers() {
    return currentQuestion().copy().completeOnTimeout(false, PATIENCE_SECONDS, SECONDS).join();
  }

  @Override
  public synchronized void close() {
    asker.execute(this::disconnect);
    asker.shutdown();
  }

  private synchronized CompletableFuture<Boolean> currentQuestion() {
    if (question.isDone() && !asker.isShutdown()) {
      question = CompletableFuture.supplyAsync(this::ask, asker);
    }
    return question;
  }

  private boolean ask() {
    try {
      if (connection == null || !connection.isValid(PATIENCE_SECONDS)) {
        disconnect();
        connection = database.connect();
      }
      if (!answeredLast) {
        LOG.info("The database answers again.");
      }
      answeredLast = true;
    } catch (SQLException | SetupException e) {
      if (answeredLast) {
        LOG.warn("Not ready. {}", e.getMessage());
      }
      answeredLast = false;
    }
    return answeredLast;
  }

  private void disconnect() {
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException e) {
      LOG.debug("The probe's connection was already broken", e);
    }
    connection = null;
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "database-probe");
    thread.setDaemon(true);
    return thread;
  }
}

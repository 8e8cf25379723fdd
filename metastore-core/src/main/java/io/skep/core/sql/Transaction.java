package io.skep.core.sql;

import java.sql.Connection;

/** A borrowed connection. Stores run statements on it; only {@link Postgres} ends it. */
public final class Transaction {
  private final Connection connection;
  private boolean answered;

  Transaction(Connection connection) {
    this.connection = connection;
  }

  public Query query(String sql) {
    return new Query(this, sql);
  }

  /** Waits for the lock, and holds it until the transaction ends. */
  public void lock(AdvisoryLock lock, int key) {
    query("SELECT pg_advisory_xact_lock(?, ?)").bind(lock.number()).bind(key).one(row -> true);
  }

  Connection connection() {
    return connection;
  }

  void answered() {
    answered = true;
  }

  boolean hasAnswered() {
    return answered;
  }
}

package io.skep.server;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** One server for a class of tests, each of which gets an empty database of its own. */
public abstract class ServerPerClass {
  private static final AtomicInteger DATABASES = new AtomicInteger();

  @TempDir protected static Path directory;
  protected static TestServer server;

  protected final String db = "db" + DATABASES.incrementAndGet();

  @BeforeAll
  protected static void startServer() {
    server = new TestServer(directory);
  }

  @AfterAll
  protected static void stopServer() {
    server.close();
  }

  @BeforeEach
  protected void createDatabase() {
    server.sql("CREATE DATABASE " + db);
  }

  /** In all three, {@code $} before a dot or a quote stands for the test's database. */
  protected JsonNode sql(String sql) {
    return server.sql(here(sql));
  }

  protected List<String> rows(String sql) {
    return server.rows(here(sql));
  }

  protected String refusal(String sql) {
    return server.refusal(here(sql));
  }

  private String here(String sql) {
    return sql.replace("$.", db + ".").replace("'$'", "'" + db + "'");
  }
}

package io.skep.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.skep.schema.TestPostgres;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each fault gives one plain line and a non-zero exit, and creates nothing. */
@Timeout(300)
class StartUpErrorTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"--thrift-port", "--http-port"})
  void portInUse(String flag) throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String port = String.valueOf(taken.getLocalPort());

      assertThat(refusal(flag, port)).contains("port " + port, flag);
    }
  }

  @Test
  void unreachableDatabase() throws Exception {
    try (Socket notListening = new Socket()) {
      notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String url = "jdbc:postgresql://127.0.0.1:" + notListening.getLocalPort() + "/skep";

      assertThat(refusal("--database-url", url + "?password=hunter2")).contains("connect", url);
    }
  }

  @Test
  void wrongPassword() throws Exception {
    String url = TestPostgres.emptyDatabase().replaceFirst("password=.*", "password=hunter2");

    assertThat(refusal("--database-url", url)).contains("authentication failed");
  }

  @Test
  void databaseThatIsNotUtf8() throws Exception {
    String url = TestPostgres.database("ENCODING 'SQL_ASCII' TEMPLATE template0");

    assertThat(refusal("--database-url", url)).contains("SQL_ASCII", "UTF-8");
  }

  @Test
  void schemaThatRulesThisServerOut() throws Exception {
    String url = TestPostgres.migratedDatabase();
    TestPostgres.execute(url, "INSERT INTO skep.compatibility VALUES (999, 999)");

    assertThat(refusal("--database-url", url)).contains("too new", "Upgrade Skep");
  }

  @Test
  void dataDirectoryThatIsAFile() throws Exception {
    Files.createFile(directory.resolve("file"));

    assertThat(refusal("--data-dir", "file")).contains("is not a directory");
  }

  @ParameterizedTest
  @CsvSource({
    "--set=metastore.warehose.dir=/w, Did you mean metastore.warehouse.dir?",
    "--set=hunter2, KEY=VALUE",
    "--databse-url=jdbc:postgresql:db?password=hunter2, --database-url",
    "--database-url=jdbc:postgresql://127.0.0.1:1?password=hunter2, must have the form",
    "--database-url=, --database-url is empty",
    "--config=absent.xml, does not exist"
  })
  void badOption(String option, String expected) throws Exception {
    assertThat(refusal(option)).contains(expected);
  }

  @Test
  void reportOnAnAbsentPrivateDatabase() throws Exception {
    assertThat(SkepProcess.start(directory, "migrate", "info").refusal()).contains("no database");
    assertThat(directory.resolve("data")).doesNotExist();
  }

  private String refusal(String... options) throws Exception {
    try (SkepProcess server = SkepProcess.serve(directory, options)) {
      String line = server.refusal();
      assertThat(line).doesNotContain("hunter2");
      assertThat(directory.resolve("data")).doesNotExist();
      return line;
    }
  }
}

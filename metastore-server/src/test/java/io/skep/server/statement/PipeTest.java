package io.skep.server.statement;

import static io.skep.server.Eventually.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.server.ServerPerClass;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Most of these pipes poll only when told to, so that no test waits for a period to pass. */
@Timeout(120)
class PipeTest extends ServerPerClass {
  private static final String OWN = " WHERE pipe_schema = '$'";

  @BeforeEach
  void createTableAndFolder() throws IOException {
    sql("CREATE TABLE $.t (n INT)");
    Files.createDirectories(file(""));
  }

  @Test
  void badChangedAndUnknownFilesAreSetAsideOnceAndTakenWhenReplaced() throws Exception {
    land("1.csv", 1);
    land("2.csv", "broken");
    land("notes.txt", 0);
    createPipe("");
    poll("RUNNING|0|2|1");

    land("1.csv", 7, 8);
    land("3.csv", 3);
    poll("RUNNING|0|3|2");
    assertThat(numbers()).containsExactly("1", "3");
    assertThat(
            rows("SELECT file_name, reason FROM load_errors WHERE table_schema = '$' ORDER BY 1"))
        .satisfiesExactly(
            it -> assertThat(it).contains("1.csv|it has changed since it was loaded"),
            it -> assertThat(it).contains("2.csv"),
            it -> assertThat(it).contains("notes.txt", "FILE_FORMAT"));
    assertThat(rows("SHOW PIPES IN " + db + " LIKE 'p*'"))
        .singleElement()
        .asString()
        .contains("1.csv");
    assertThat(rows("SHOW PIPES LIKE 'q*'")).isEmpty();

    Files.move(file("3.csv"), file("moved.csv"));
    poll("RUNNING|0|3|2");
    assertThat(loads()).containsExactly(db + ".p|1|2", db + ".p|1|1");

    land("2.csv", 2);
    Files.delete(file("notes.txt"));
    sql("COPY INTO $.t FROM '@landing/" + db + "/1.csv' (ON_CHANGED_FILE 'append')");
    poll("RUNNING|0|0|3");
    assertThat(numbers()).containsExactly("1", "2", "3", "7", "8");
  }

  @Test
  void aRetryOfItsLoadTakesABadFileOnceAndLeavesAChangedOne() throws Exception {
    sql("ALTER TABLE $.t ADD CONSTRAINT small CHECK (n < 10)");
    land("1.csv", 1);
    createPipe("");
    poll("RUNNING|0|0|1");
    land("1.csv", 5, 1);
    land("2.csv", 2, 50);
    poll("RUNNING|0|2|1");

    sql("ALTER TABLE $.t DROP CONSTRAINT small");
    sql("RETRY LOAD '" + pipe("last_load_id") + "' (ON_CHANGED_FILE 'skip')");
    poll("RUNNING|0|1|1");
    sql("ALTER PIPE $.p REFRESH");
    poll("RUNNING|0|1|1");
    assertThat(numbers()).containsExactly("1", "2", "50");
  }

  @Test
  void aFileWaitsUntilItHasKeptItsStampHoweverOldItLooks() throws Exception {
    land("a.csv", 1);
    Files.setLastModifiedTime(file("a.csv"), FileTime.fromMillis(0));
    sql("CREATE PIPE $.p EVERY 9 MINUTES SETTLE 9 MINUTES AS " + copy());
    poll("RUNNING|1|0|0");

    land("a.csv", 1, 2);
    Files.setLastModifiedTime(file("a.csv"), FileTime.fromMillis(0));
    letTimePass();
    eventually(
        () -> assertThat(rows("SELECT file_size FROM pipe_files" + OWN)).containsExactly("6"));
    assertThat(loads()).isEmpty();

    letTimePass();
    eventually(() -> assertThat(numbers()).containsExactly("1", "2"));
  }

  @Test
  void undoneAndRolledBackRowsStayOutUntilARefresh() throws Exception {
    land("1.csv", 1);
    createPipe("");
    poll("RUNNING|0|0|1");
    String first = rows("SELECT snapshot_id FROM loads WHERE table_schema = '$'").get(0);
    land("2.csv", 2);
    poll("RUNNING|0|0|2");

    sql("UNDO LOAD '" + pipe("last_load_id") + "'");
    poll("RUNNING|0|1|2");
    assertThat(numbers()).containsExactly("1");
    sql("ALTER PIPE $.p REFRESH");
    poll("RUNNING|0|0|3");

    sql("ROLLBACK TABLE $.t TO SNAPSHOT '" + first + "'");
    poll("RUNNING|0|1|3");
    assertThat(numbers()).containsExactly("1");
  }

  @Test
  void itFollowsItsTableAndItsDatabaseAndOutlivesItsFolder() throws Exception {
    land("1.csv", 1);
    createPipe("");
    poll("RUNNING|0|0|1");

    sql("DROP TABLE $.t");
    sql("CREATE TABLE $.t (n INT)");
    land("2.csv", 2);
    poll("FAILING|0|0|1");
    assertThat(pipe("last_error")).contains("UNDROP TABLE");
    sql("UNDROP TABLE $.t AS u");
    poll("RUNNING|0|0|2");
    assertThat(pipe("table_name")).isEqualTo("u");
    assertThat(numbers()).isEmpty();

    Path away = Files.move(file(""), directory.resolve(db));
    poll("FAILING|0|0|2");
    assertThat(pipe("last_error")).endsWith("does not exist");
    Files.move(away, file(""));
    sql("DROP DATABASE " + db + " CASCADE");
    assertThat(rows("SELECT 1 FROM pipes" + OWN)).isEmpty();
    land("3.csv", 3);
    sql("UNDROP DATABASE " + db);
    poll("RUNNING|0|0|3");
    assertThat(rows("SELECT n FROM $.u")).containsExactlyInAnyOrder("1", "2", "3");
  }

  @Test
  void pauseCancelsTheLoadThatIsUnderWay() throws Exception {
    land("1.csv", 1);
    AutoCloseable lock = server.lock(db, "t");
    try (lock) {
      createPipe("");
      eventually(() -> assertThat(loads()).hasSize(1));
      sql("ALTER PIPE $.p PAUSE");
    }
    assertThat(pipe("state, files_waiting")).isEqualTo("PAUSED|1");
    assertThat(rows("SELECT state FROM loads WHERE table_schema = '$'"))
        .containsExactly("CANCELLED");

    poll("RUNNING|0|0|1");
    sql("DROP PIPE $.p");
    assertThat(numbers()).containsExactly("1");
  }

  @Test
  void aFailedLoadIsRetriedInHalves() throws Exception {
    land("1.csv", 1);
    land("2.csv", 2);
    String table = rows("SELECT location FROM tables WHERE table_schema = '$'").get(0);
    Path data = Files.createFile(Path.of(table.substring("file:".length()), "data"));
    createPipe("");
    eventually(() -> assertThat(pipe("state, files_waiting")).isEqualTo("FAILING|2"));

    Files.delete(data);
    eventually(() -> assertThat(pipe("state, files_loaded")).isEqualTo("RUNNING|2"));
    assertThat(loads()).endsWith(db + ".p|1|0", db + ".p|1|0");
  }

  @Test
  void twoPipesAndManualLoadsShareAFolderOfManyChunks() throws Exception {
    createPipe("(ON_ERROR 'continue')");
    sql("CREATE PIPE $.q EVERY 1 SECOND SETTLE 0 SECONDS AS " + copy());
    for (int n = 0; n < 900; n++) {
      land(".new", n);
      Files.move(file(".new"), file(n + ".csv"));
      if (n % 300 == 150) {
        sql("ALTER PIPE $.p RESUME");
        sql(copy());
      }
    }
    sql("ALTER PIPE $.p RESUME");

    eventually(() -> assertThat(numbers()).hasSize(900).doesNotHaveDuplicates());
    eventually(
        () ->
            assertThat(rows("SELECT state, files_waiting, files_set_aside FROM pipes" + OWN))
                .containsOnly("RUNNING|0|0"));
    assertThat(numbers()).hasSize(900);
    sql("DROP PIPE $.q");
  }

  @Test
  void whatMakesNoSenseIsRefused() {
    String create = "CREATE PIPE $.p AS " + copy();
    for (String option : List.of("FORCE", "VALIDATE", "ASSUME_LOADED", "WAIT")) {
      assertThat(refusal(create + " (" + option + " true)")).contains("A pipe takes no " + option);
    }
    assertThat(refusal(create + " FILES ('a.csv')")).contains("A pipe takes no FILES");
    assertThat(refusal(create + " (ON_ERROR 'abort')")).contains("'skip_file' or 'continue'");
    assertThat(refusal("CREATE PIPE $.p EVERY 0 SECONDS AS " + copy())).contains("EVERY must be");
    assertThat(refusal("CREATE PIPE $.p SETTLE 99999999999999999999 MINUTES AS " + copy()))
        .contains("SETTLE must be");
    assertThat(refusal("CREATE PIPE $.p AS COPY INTO $.t FROM '@none'"))
        .contains("no source named");
    assertThat(refusal("CREATE PIPE $.p AS COPY INTO $.t FROM '@landing/..'")).contains("outside");
    assertThat(refusal("CREATE PIPE $.p AS COPY INTO $.t (m) FROM '@landing'")).contains("m");
    assertThat(refusal("ALTER PIPE $.p PAUSE")).contains("does not exist");
    sql("DROP PIPE IF EXISTS $.p");

    assertThat(sql("CREATE PIPE $.p AS COPY INTO $.t FROM '@landing/later'").toString())
        .contains("will keep trying");
    assertThat(refusal(create)).contains("already exists");
    sql("CREATE PIPE IF NOT EXISTS $.p EVERY 1 MINUTE AS " + copy());
    assertThat(pipe("every_seconds, settle_seconds")).isEqualTo("10|10");
  }

  private String copy() {
    return "COPY INTO $.t FROM '@landing/" + db + "'";
  }

  private void createPipe(String options) {
    sql("CREATE PIPE $.p EVERY 9 MINUTES SETTLE 0 SECONDS AS " + copy() + options);
  }

  /** Has the pipe poll, and waits for its state and its files waiting, set aside and loaded. */
  private void poll(String expected) throws InterruptedException {
    String now = rows("SELECT now()::text").get(0);
    sql("ALTER PIPE $.p RESUME");
    String columns =
        "greatest(last_listed_at, last_error_at) > '%s', state, files_waiting, files_set_aside, files_loaded";
    eventually(() -> assertThat(pipe(columns.formatted(now))).isEqualTo("true|" + expected));
  }

  /** Makes the waiting files due, but no listing. It voids a poll that is about to end. */
  private void letTimePass() throws SQLException {
    try (Connection connection = DriverManager.getConnection(server.databaseUrl());
        Statement statement = connection.createStatement()) {
      statement.execute(
          """
          UPDATE skep.pipes SET state = 'QUEUED', due_at = now(), ready_at = now() WHERE settle_seconds > 60;
          UPDATE skep.pipe_files SET due_at = now()
          """);
    }
  }

  private String pipe(String columns) {
    return rows("SELECT " + columns + " FROM pipes" + OWN).get(0);
  }

  private List<String> loads() {
    return rows(
        "SELECT pipe_name, files_loaded, files_failed FROM loads WHERE table_schema = '$' ORDER BY submitted_at");
  }

  private List<String> numbers() {
    return rows("SELECT n FROM $.t").stream().sorted().toList();
  }

  private Path file(String name) {
    return directory.resolve("landing").resolve(db).resolve(name);
  }

  private void land(String name, Object... values) throws IOException {
    Files.writeString(
        file(name), Stream.of(values).map(String::valueOf).collect(joining("\n", "n\n", "\n")));
  }
}

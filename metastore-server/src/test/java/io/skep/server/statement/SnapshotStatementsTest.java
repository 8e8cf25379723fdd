package io.skep.server.statement;

import static org.assertj.core.api.Assertions.assertThat;

import io.skep.core.Replica;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotStatementsTest extends LakeTest {
  private static final String HISTORY = "SELECT state FROM load_files WHERE table_schema = '$'";

  @Test
  void truncateKeepsTheFilesLoadedAndCanBeTakenBack() throws IOException {
    sql("CREATE TABLE $.t (a INT)");
    assertThat(rows("TRUNCATE TABLE $.t").get(0)).contains("Nothing changed");
    String copy = copy("t", "a\n1\n2");
    sql(copy);
    deletePositions(dataFiles().get(0), 0);
    long before = current();

    assertThat(sql("TRUNCATE TABLE $.t").path("notices").toString()).contains("'" + before + "'");

    assertThat(rows(copy).get(0)).startsWith("0|");
    assertThat(contents()).isEmpty();
    assertThat(rows("SHOW SNAPSHOTS $.t"))
        .hasSize(3)
        .last()
        .asString()
        .endsWith("|%d|%d|delete|true|[\"main\"]|0|2|0|0|0".formatted(current(), before));
    sql("ROLLBACK TABLE $.t TO SNAPSHOT '" + before + "'");
    assertThat(contents()).containsExactly("2");
  }

  @Test
  void rollbackFreesTheLaterLoadsFilesUntilItIsTakenBack() throws IOException {
    sql("CREATE TABLE $.t (a INT)");
    load("a\n1");
    String time = sql("SHOW SNAPSHOTS IN $.t").at("/rows/0/0").asText();
    String second = copy("t", "a\n2");
    sql(second);
    long latest = current();

    sql("ROLLBACK TABLE $.t TO TIMESTAMP '" + time + "'");
    assertThat(contents()).containsExactly("1");
    assertThat(rows(HISTORY)).containsExactlyInAnyOrder("LOADED", "ROLLED_BACK");
    sql("ROLLBACK TABLE $.t TO SNAPSHOT " + latest);
    assertThat(rows(second).get(0)).startsWith("0|");
    sql("ROLLBACK TABLE $.t TO TIMESTAMP '" + time.replace('T', ' ').replace("+00:00", "") + "'");
    assertThat(rows(second).get(0)).startsWith("1|");

    assertThat(contents()).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void rollbackRefusesWhatIsNotAPastStateThatFits() throws IOException {
    sql("CREATE TABLE $.t (a INT, b INT)");
    load("a,b\n1,");
    long withNull = current();
    Table table = iceberg();
    table.newAppend().toBranch("side").commit();
    sql("TRUNCATE $.t");
    alter("ALTER COLUMN b SET DEFAULT 1");
    assertThat(refusal("ALTER TABLE $.t ALTER COLUMN b SET NOT NULL"))
        .contains("NULL in some rows");
    iceberg().manageSnapshots().removeBranch("side").commit();
    alter("ALTER COLUMN b SET NOT NULL");

    Map.of(
            "SNAPSHOT '" + withNull + "'",
            "b is required now",
            "SNAPSHOT '" + table.snapshot("side").snapshotId() + "'",
            "not in the history",
            "SNAPSHOT '7'",
            "no snapshot 7",
            "SNAPSHOT 'last'",
            "is a number",
            "TIMESTAMP '2001-01-01'",
            "2001-01-01T00:00:00Z or before",
            "TIMESTAMP '2001-01-01 02:00:00 +02'",
            "2001-01-01T00:00:00Z or before",
            "TIMESTAMP '2999-02-30 00:00:00'",
            "write a time")
        .forEach((to, words) -> assertThat(refusal("ROLLBACK TABLE $.t TO " + to)).contains(words));

    assertThat(contents()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"PRIMARY KEY (a)", "UNIQUE (a)", "CHECK (a < 2)", "FOREIGN KEY (a) REFERENCES p"})
  void rollbackBringsBackNoRowThatViolatesAnEnabledConstraint(String rule) throws IOException {
    sql("CREATE TABLE $.p (a INT PRIMARY KEY)");
    sql(copy("p", "a\n1"));
    sql("CREATE TABLE $.t (a INT NOT NULL)");
    load("a\n1");
    long good = current();
    load("a\n2\n2");
    long bad = current();
    sql("TRUNCATE $.t");
    alter("ADD CONSTRAINT strict " + rule + " ENABLE");

    assertThat(refusal("ROLLBACK TABLE $.t TO SNAPSHOT " + bad))
        .contains("of snapshot " + bad + " would violate", "constraint strict");
    assertThat(contents()).isEmpty();

    assertThat(rows("ROLLBACK TABLE $.t TO SNAPSHOT " + good).get(0))
        .contains("Rolled back", "takes this back");
    assertThat(contents()).containsExactly("1");
    assertThat(rows("ROLLBACK TABLE $.t TO SNAPSHOT " + good).get(0)).contains("Nothing changed");
  }

  @Test
  void showCreateTableKeepsTheSortOrder() {
    sql("CREATE TABLE $.t (a INT, b STRING) LOCALSORT BY (a DESC, truncate(2, b) NULLS LAST)");
    String statement = rows("SHOW CREATE TABLE $.t").get(0);
    SortOrder order = iceberg().sortOrder();

    sql("DROP TABLE $.t");
    sql(statement);

    assertThat(order.fields()).hasSize(2);
    assertThat(iceberg().sortOrder().fields()).isEqualTo(order.fields());
  }

  @Test
  void rowsThatAnEnabledForeignKeyMayNeedStay() throws IOException {
    sql("CREATE TABLE $.t (a INT PRIMARY KEY)");
    sql("CREATE TABLE $.strict (a INT CONSTRAINT link REFERENCES t ENABLE)");
    sql("CREATE TABLE $.loose (a INT REFERENCES t)");
    load("a\n1");
    String rollback = "ROLLBACK TABLE $.t TO SNAPSHOT " + current();
    load("a\n2");
    sql(copy("strict", "a\n2"));
    sql(copy("loose", "a\n2"));

    assertThat(refusal("TRUNCATE TABLE $.t")).contains("link", "strict");
    assertThat(refusal(rollback)).contains("link", "strict");
    assertThat(contents()).hasSize(2);
    try (Stream<Path> files = Files.list(Replica.path(iceberg().location() + "/metadata"))) {
      assertThat(files.filter(it -> it.toString().contains("/snap-"))).hasSize(2);
    }

    sql("TRUNCATE TABLE $.strict");
    sql(rollback);
    sql("TRUNCATE TABLE $.t");
    assertThat(contents()).isEmpty();
  }

  private long current() {
    return iceberg().currentSnapshot().snapshotId();
  }
}

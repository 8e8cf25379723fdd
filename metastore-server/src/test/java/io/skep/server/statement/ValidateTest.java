package io.skep.server.statement;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.skep.core.Replica;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.ForeignKeysRequest;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.PrimaryKeysRequest;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;

/** VALIDATE, the flag that it sets, and what an enabled primary key does to the Iceberg schema. */
class ValidateTest extends LakeTest {
  private static final String ALL =
      """
      CREATE TABLE $.t (
        id INT CONSTRAINT pk PRIMARY KEY, a INT CONSTRAINT nn NOT NULL DISABLE,
        b STRING CONSTRAINT df DEFAULT 'x', up INT,
        CONSTRAINT uk UNIQUE (a, b), CONSTRAINT ck CHECK (a > 0) DISABLE,
        CONSTRAINT fk FOREIGN KEY (up) REFERENCES t (id))""";

  @Test
  void everyKindIsCountedUnderDeletes() throws IOException {
    sql(ALL);
    load("id,a,b,up\n1,1,p,\n1,1,p,1\n,,q,9\n3,-7,r,9\n4,,q,3\n5,5,s,4");

    JsonNode report = sql("VALIDATE TABLE $.t");
    assertThat(report.path("problem").asText()).isEqualTo("Constraints found valid: 1 of 6.");
    assertThat(rows("VALIDATE TABLE $.t"))
        .map(row -> row.replaceAll("\\S+\\.parquet", "F").replace("hive." + db, "D"))
        .containsExactly(
            "pk|PRIMARY KEY|false|2|id = 1 is in 2 rows; id = NULL in row 3 of F",
            "uk|UNIQUE|false|1|(a, b) = (1, p) is in 2 rows",
            "nn|NOT NULL|false|2|a = NULL in row 3 of F; a = NULL in row 5 of F",
            "df|DEFAULT|true|0|null",
            "ck|CHECK|false|1|a = -7",
            "fk|FOREIGN KEY|false|2|up = 9 is not in D.t");
    assertThat(refusal("ALTER TABLE $.t VALIDATE CONSTRAINT ck"))
        .contains("1 row of", "ck", "a = -7");
    assertThat(refusal("ALTER TABLE $.t VALIDATE CONSTRAINT none")).contains("does not exist");
    assertThat(validated()).isEmpty();

    deletePositions(dataFiles().get(0), 1, 2, 3);
    deleteEqual("b", "q");
    sql("VALIDATE TABLE $.t");
    assertThat(validated()).containsExactly("ck", "nn", "pk", "uk");
    assertThat(refusal("ALTER TABLE $.t VALIDATE CONSTRAINT fk")).contains("up = 4");
  }

  @Test
  void flagGoesOnlyWithACommitThatCouldBreakIt() throws Exception {
    sql(
        "CREATE TABLE $.t (id INT CONSTRAINT pk PRIMARY KEY ENABLE VALIDATE, CONSTRAINT off CHECK (id > 0) DISABLE VALIDATE)");
    sql("CREATE TABLE $.child (id INT CONSTRAINT fk REFERENCES t ENABLE VALIDATE)");
    assertThat(validated()).containsExactly("fk", "off", "pk");
    assertThat(thriftFlags()).containsExactly(true, true);

    load("id\n1\n2");
    sql(copy("child", "id\n1"));
    alter("ADD COLUMNS (note STRING)", "RENAME COLUMN id TO n", "SET TBLPROPERTIES ('a' = 'b')");
    load("n\n3");
    sql("OPTIMIZE TABLE $.t");
    sql("VACUUM TABLE $.t EXPIRE SNAPSHOTS OLDER_THAN '2999-01-01 00:00:00' RETAIN_LAST 1");
    assertThat(dataFiles()).hasSize(1);
    assertThat(rows("SHOW SNAPSHOTS $.t")).hasSize(1);
    Table table = iceberg();
    table.newAppend().appendFile(dataFiles().get(0)).toBranch("side").commit();
    assertThat(validated()).containsExactly("fk", "pk");

    long before = table.currentSnapshot().snapshotId();
    deleteEqual("n", 2);
    assertThat(validated()).containsExactly("pk");
    assertThat(thriftFlags()).containsExactly(true, false);

    sql("VALIDATE TABLE $.child");
    iceberg().newAppend().appendFile(dataFiles().get(0)).commit();
    assertThat(validated()).containsExactly("fk");
    assertThat(thriftFlags()).containsExactly(false, true);

    iceberg().manageSnapshots().rollbackTo(before).commit();
    assertThat(validated()).isEmpty();
  }

  @Test
  void thriftCommitAndUndropClearIt() throws Exception {
    sql("CREATE TABLE $.t (id INT CONSTRAINT pk PRIMARY KEY VALIDATE)");
    sql("CREATE TABLE $.child (id INT CONSTRAINT fk REFERENCES t VALIDATE)");
    sql("DROP TABLE $.child");
    sql("UNDROP TABLE $.child");
    assertThat(validated()).containsExactly("pk");

    sql("VALIDATE TABLE $.child");
    var table = server.thrift().get_table_req(new GetTableRequest(db, "t")).getTable();
    table.putToParameters("comment", "no commit");
    server.thrift().alter_table(db, "t", table);
    assertThat(validated()).containsExactly("fk", "pk");

    long before = server.thrift().get_current_notificationEventId().getEventId();
    commitOverThrift(pointer());
    assertThat(validated()).isEmpty();
    // The commit was not to the child, so only an event of its own can tell of its flag.
    while (rows("SELECT 1 FROM events WHERE table_schema = '$' AND table_name = 'child' AND event_id > "
            + before)
        .isEmpty()) {
      Thread.sleep(50);
    }
  }

  @Test
  void commitsDuringTheReadingAreCheckedToo() throws Exception {
    sql("CREATE TABLE $.t (id INT CONSTRAINT pk PRIMARY KEY CONSTRAINT ck CHECK (id > 0) DISABLE)");
    sql("CREATE TABLE $.child (id INT CONSTRAINT fk REFERENCES t)");
    String empty = pointer();
    load("id\n1");
    sql(copy("child", "id\n1"));
    long good = iceberg().currentSnapshot().snapshotId();
    load("id\n1\n-2");
    String bad = pointer();
    sql("ROLLBACK TABLE $.t TO SNAPSHOT " + good);

    assertThat(overtaken("VALIDATE TABLE $.t", bad))
        .containsExactly("pk|PRIMARY KEY|false|1|id = 1 is repeated", "ck|CHECK|false|1|id = -2");
    assertThat(overtaken("VALIDATE TABLE $.child", empty).get(0))
        .startsWith("fk|FOREIGN KEY|false|1|");
    assertThat(validated()).isEmpty();
  }

  @Test
  void newConstraintIsAddedOnlyIfItHolds() throws IOException {
    sql("CREATE TABLE $.t (a INT, b INT)");
    load("a,b\n1,5\n2,5");

    assertThat(refusal("ALTER TABLE $.t ADD UNIQUE (b) VALIDATE")).contains("b = 5 is in 2 rows");
    assertThat(refusal("ALTER TABLE $.t ADD CHECK (mystery(a)) VALIDATE")).contains("mystery");
    assertThat(refusal("ALTER TABLE $.t ADD FOREIGN KEY (b) REFERENCES t (a) VALIDATE"))
        .contains("not its whole");
    assertThat(refusal("ALTER TABLE $.t ADD COLUMNS (c INT UNIQUE VALIDATE)"))
        .contains("VALIDATE CONSTRAINT");
    assertThat(rows("SELECT * FROM table_constraints WHERE table_schema = '$'")).isEmpty();

    alter(
        "ADD CONSTRAINT pk PRIMARY KEY (a) ENABLE VALIDATE",
        "CHANGE COLUMN b b INT CONSTRAINT nn NOT NULL VALIDATE");
    assertThat(refusal("ALTER TABLE $.t ADD FOREIGN KEY (b) REFERENCES t VALIDATE"))
        .contains("2 rows", "b = 5");
    assertThat(validated()).containsExactly("nn", "pk");
    assertThat(iceberg().schema().identifierFieldNames()).containsExactly("a");
    assertThat(rows("SHOW CREATE TABLE $.t").toString()).contains("(a) ENABLE VALIDATE");
  }

  @Test
  void enabledPrimaryKeyIdentifiesRowsButDeclaresNoNullAway() throws IOException {
    sql("CREATE TABLE $.t (a INT, b STRING, c INT, CONSTRAINT pk PRIMARY KEY (a, b) ENABLE)");
    assertThat(columns()).isEqualTo("a! b! c");
    assertThat(iceberg().schema().identifierFieldNames()).containsExactlyInAnyOrder("a", "b");
    load("a,b,c\n1,x,\n2,x,2");
    alter("DROP CONSTRAINT pk");
    assertThat(iceberg().schema().identifierFieldNames()).isEmpty();

    String add = "ADD CONSTRAINT pk PRIMARY KEY (c) ENABLE";
    assertThat(refusal("ALTER TABLE $.t " + add)).contains("c is NULL in some rows");
    deletePositions(dataFiles().get(0), 0);
    assertThat(alter(add)).contains("stay optional");
    assertThat(columns()).isEqualTo("a! b! c");

    sql("TRUNCATE TABLE $.t");
    alter("VALIDATE CONSTRAINT pk");
    assertThat(columns()).isEqualTo("a! b! c!");
    assertThat(iceberg().schema().identifierFieldNames()).containsExactly("c");
  }

  @Test
  void loadSeesDeletesAndAParentWhoseKeyWasRenamedAndWidened() throws IOException {
    sql("CREATE TABLE $.t (id INT PRIMARY KEY ENABLE)");
    sql("CREATE TABLE $.child (id INT REFERENCES t ENABLE)");
    load("id\n1\n2\n3");
    deletePositions(dataFiles().get(0), 0);
    deleteEqual("id", 2);
    alter("RENAME COLUMN id TO n", "ALTER COLUMN n TYPE BIGINT");
    String lenient = " (ON_ERROR 'continue')";

    assertThat(rows(copy("child", "id\n1\n2\n3") + lenient).get(0)).startsWith("1|2|");
    assertThat(rows(copy("t", "n\n1\n2\n3") + lenient).get(0)).startsWith("2|1|");
  }

  private List<String> validated() {
    return rows(
        "SELECT constraint_name FROM table_constraints WHERE table_schema = '$' AND validate = 'YES' ORDER BY 1");
  }

  private List<Boolean> thriftFlags() throws Exception {
    var client = server.thrift();
    return List.of(
        client
            .get_primary_keys(new PrimaryKeysRequest(db, "t"))
            .getPrimaryKeys()
            .get(0)
            .isValidate_cstr(),
        client
            .get_foreign_keys(new ForeignKeysRequest(null, null, db, "child"))
            .getForeignKeys()
            .get(0)
            .isValidate_cstr());
  }

  /** Lets the statement read, and puts t back at an earlier version before it can commit. */
  private List<String> overtaken(String statement, String earlier) throws Exception {
    String job;
    AutoCloseable lock = server.lock(db, "t");
    try (lock) {
      job = sql(statement + " NOWAIT").at("/rows/0/0").asText();
      while (rows("SELECT DISTINCT lock_id FROM locks").size() < 2) {
        Thread.sleep(10);
      }
      commitOverThrift(earlier);
    }
    return rows("WAIT FOR JOB '" + job + "'");
  }

  private String pointer() throws Exception {
    return server
        .thrift()
        .get_table_req(new GetTableRequest(db, "t"))
        .getTable()
        .getParameters()
        .get("metadata_location");
  }

  /** Points t at a new copy of a metadata file. */
  private void commitOverThrift(String file) throws Exception {
    String copy = file.replace(".metadata.json", "-copy.metadata.json");
    Files.copy(Replica.path(file), Replica.path(copy));
    var table = server.thrift().get_table_req(new GetTableRequest(db, "t")).getTable();
    table.putToParameters("previous_metadata_location", pointer());
    table.putToParameters("metadata_location", copy);
    server.thrift().alter_table(db, "t", table);
  }
}

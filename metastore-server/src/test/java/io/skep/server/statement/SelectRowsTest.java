package io.skep.server.statement;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.skep.core.Replica;
import io.skep.core.model.Setting;
import io.skep.core.postgres.DatabaseSettings;
import io.skep.infoschema.query.QuerySettings;
import io.skep.server.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SelectRowsTest extends LakeTest {
  @Test
  void everyTypeIsShown() throws IOException {
    sql(
        """
        CREATE TABLE $.t (ok BOOLEAN, n BIGINT, f FLOAT, d DOUBLE, money DECIMAL(30, 2), s STRING,
          bin BINARY, u UUID, day DATE, clock TIME, at TIMESTAMP, utc TIMESTAMP WITH TIME ZONE,
          nano TIMESTAMP(9), l ARRAY<INT>, m MAP<DATE, MAP<INT, STRING>>, st STRUCT<x: INT, y: DATE>,
          v VARIANT, nothing UNKNOWN) TBLPROPERTIES ('format-version' = 3)
        """);
    load(
        """
        {"ok": true, "n": 9007199254740993, "f": 0.1, "d": "NaN", "money": 1.5, "s": "é\\u0001\\u0001", \
        "bin": "\\\\x00ff", "u": "6f1c1c0e-8a5e-4a57-9d0b-3f0c7a1b2c3d", "day": "1969-12-31", \
        "clock": "10:15:00", "at": "2026-01-02 03:04:00", "utc": "2026-01-02 03:04:05.5+01:00", \
        "nano": "2026-01-02 03:04:05.123456789", "l": [1, null], "m": {"2026-01-02": {"7": "a"}}, \
        "st": {"y": "2026-01-02"}, "v": {"a": [1, "b", null, 2.5, false]}}
        {"l": []}""");

    assertThat(TestServer.send(server.statement("SELECT * FROM " + db + ".t")).body())
        .contains(
            """
            [true,"9007199254740993",0.1,"NaN",1.50,"é\\u0001\\u0001","\\\\x00ff",\
            "6f1c1c0e-8a5e-4a57-9d0b-3f0c7a1b2c3d","1969-12-31","10:15:00","2026-01-02T03:04:00",\
            "2026-01-02T02:04:05.5+00:00","2026-01-02T03:04:05.123456789",[1,null],\
            {"2026-01-02":{"7":"a"}},{"x":null,"y":"2026-01-02"},{"a":[1,"b",null,2.5,false]},null]""",
            "[" + "null,".repeat(13) + "[],null,null,null,null]");
    JsonNode some = sql("select ST.y AS \"When\", t.ok, `ok` again from $.t limit 2;");
    assertThat(some.path("columns")).hasToString("[\"When\",\"ok\",\"again\"]");
    assertThat(TestServer.rows(some)).containsExactly("2026-01-02|true|true", "null|null|null");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void deletedRowsAreNeitherShownNorCounted(int version) throws IOException {
    sql("CREATE TABLE $.t (k INT, v STRING) TBLPROPERTIES ('format-version' = " + version + ")");
    assertThat(rows("SELECT count(*) FROM $.t")).containsExactly("0");
    load("k,v\n1,a\n2,b\n3,c\n4,d");
    deletePositions(dataFiles().get(0), 0, 3);
    assertThat(rows("SELECT count(*) FROM $.t")).containsExactly("2");
    deleteEqual("k", 2);
    load("k,v\n2,again");
    alter("RENAME COLUMN k TO id", "ALTER COLUMN id TYPE BIGINT");

    assertThat(rows("SELECT v FROM $.t")).containsExactlyInAnyOrder("c", "again");
    assertThat(rows("SELECT COUNT(1) AS n FROM $.t")).containsExactly("2");
  }

  @Test
  void onlyTheFilesThatTheAnswerNeedsAreOpened() throws IOException {
    sql("CREATE TABLE $.t (p INT) PARTITIONED BY (p)");
    load("p\n3\n2\n1");
    String last =
        dataFiles().stream()
            .map(DataFile::location)
            .filter(it -> it.contains("p=3"))
            .findAny()
            .orElseThrow();
    Files.delete(Replica.path(last));

    assertThat(rows("SELECT count(*) FROM $.t")).containsExactly("3");
    assertThat(rows("SELECT p FROM $.t LIMIT 2")).containsExactly("1", "2");
    assertThat(rows("SELECT p FROM $.t LIMIT 0")).isEmpty();
    assertThat(refusal("SELECT p FROM $.t")).contains("p=3");
  }

  @Test
  void anythingMoreIsForAnEngine() {
    sql("CREATE TABLE $.t (a INT, l ARRAY<STRUCT<x: INT>>)");

    for (String query :
        List.of(
            "SELECT a FROM $.t WHERE a > 1",
            "SELECT a FROM $.t ORDER BY a",
            "SELECT a FROM $.t LIMIT 1 OFFSET 1",
            "SELECT DISTINCT a FROM $.t",
            "SELECT count(a) FROM $.t",
            "SELECT a, count(*) FROM $.t",
            "SELECT a + 1 FROM $.t",
            "SELECT l.x FROM $.t",
            "SELECT * FROM tables JOIN $.t ON true",
            "WITH w AS (SELECT * FROM $.t) SELECT * FROM w")) {
      assertThat(refusal(query)).contains("an engine");
    }
    assertThat(refusal("SELECT b FROM $.t")).contains("no column b", "a, l");
    assertThat(refusal("SELECT * FROM $.missing")).contains("not found");
  }

  @Test
  void viewsAndTheQuerysOwnNamesComeBeforeTables() {
    sql("CREATE TABLE default.catalogs (a INT)");
    sql("CREATE TABLE default.mine (a INT)");

    assertThat(rows("SELECT count(*) FROM catalogs")).containsExactly("1");
    assertThat(rows("SELECT count(*) FROM default.catalogs")).containsExactly("0");
    assertThat(rows("SELECT count(*) FROM mine")).containsExactly("0");
    assertThat(rows("WITH mine AS (SELECT 1) SELECT count(*) FROM mine")).containsExactly("1");
    assertThat(
            rows(
                "SELECT extract(year FROM d.at), 1 IS DISTINCT FROM d.n FROM (SELECT date '2026-01-01' AS at, 1 AS n) d"))
        .containsExactly("2026|false");
  }

  @Test
  void limitsOfRowsAndTimeApply() throws IOException {
    sql("CREATE TABLE $.t (a INT)");
    load("a\n1\n2\n3");
    String query = "SELECT a FROM " + db + ".t";

    try (TestServer strict = replica(QuerySettings.SQL_MAX_ROWS, "2")) {
      JsonNode cut = strict.sql(query + " LIMIT 99999999999999999999");
      assertThat(TestServer.rows(cut)).containsExactly("1", "2");
      assertThat(cut.path("notices").toString()).contains("row limit of 2");
      assertThat(strict.sql(query + " LIMIT 2").path("truncated").asBoolean()).isFalse();
    }
    try (TestServer hurried = replica(QuerySettings.SQL_TIMEOUT, "1ms")) {
      assertThat(hurried.refusal(query)).contains("time limit of 1ms");
    }
  }

  private static TestServer replica(Setting<?> setting, String value) {
    return new TestServer(
        directory, Map.of(DatabaseSettings.DATABASE_URL, server.databaseUrl(), setting, value));
  }
}

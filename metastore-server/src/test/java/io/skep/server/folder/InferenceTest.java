package io.skep.server.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InferenceTest extends FolderTest {
  /** More than a sample takes in. */
  private static final String FILLER = ("," + "x".repeat(1_000) + "\n");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1;-2;9223372036854775807                  | bigint
          1;9223372036854775808                     | string
          10001;00501                               | string
          +4712345678;+4787654321                   | string
          12E4;3E10                                 | string
          20240301;20240302                         | bigint
          12.5;-3                                   | decimal(18,2)
          0.125;1234567890123456789.5               | decimal(38,3)
          1.5e-7;NaN;2                              | double
          0.30000000000000004;1.5                   | double
          0.12345678901234567891;1.5                | decimal(38,20)
          "1,234,567";"12,345.5"                    | decimal(18,2)
          "1,2";"3,4"                               | string
          192.168.100.200;192.168.100.201           | string
          true;FALSE                                | boolean
          Y;N                                       | string
          1;n/a                                     | string
          2024-03-01;1 Mar 2024                     | date
          25/04/2024;03/04/2024                     | date
          25/04/2024;04/25/2024                     | string
          2024-02-30;2024-02-01                     | string
          2024-03-01;2024-03-01 12:00:00.5          | timestamp
          2024-03-01T12:00:00Z;2024-03-01 12:00+01  | timestamp with time zone
          2024-03-01T12:00:00Z;2024-03-01 12:00     | string
          2024-03-01 12:00:00.1234567;2024-03-01    | timestamp(9)
          13:05;1:05 pm                             | time
          """)
  void aColumnGetsTheTypeThatKeepsAllItsValues(String values, String type) {
    put("a.csv", "v,k\n" + values.replace(";", ",x\n") + ",x\n");

    assertThat(columns("'@'")).isEqualTo("v " + type + ", k string");
    assertThat(rows(CREATE).get(0)).startsWith(values.split(";").length + "|0|1|0|");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          7          | 007                  | 007
          7          | 7.125                | 7.125
          7.25       | 7.125                | 7.125
          1.5e3      | 1234567890123456789  | 1234567890123456789
          7.25       | "1,2"                | 1,2
          true       | y                    | y
          2024-03-01 | 20240301             | 20240301
          2024-03-01 | 2024-03-01 12:00     | 2024-03-01T12:00:00
          ''         | 12                   | 12
          """)
  void aValueBeyondTheSampleWidensItsColumn(String usual, String late, String shown) {
    put("a.csv", "v,k\n" + (usual + FILLER).repeat(4_500) + late + ",last\n");

    sql(CREATE);

    List<String> values = rows("SELECT v FROM $.t");
    assertThat(values).hasSize(4_501);
    assertThat(Set.copyOf(values)).hasSize(2).contains(shown);
    assertThat(storedFiles()).filteredOn(it -> it.endsWith(".metadata.json")).hasSize(1);
  }

  @Test
  void aColumnOrKeyInAFileThatTheSampleMissesIsKept() {
    for (int i = 10; i < 50; i++) {
      put(
          i + ".json",
          i == 11 ? "{\"id\": 11, \"a\": {\"x\": 1, \"y\": 2}}" : "{\"id\": 1, \"a\": {\"x\": 1}}");
    }
    put("13.csv", "id,extra\n13,yes\n");

    sql(CREATE);

    assertThat(contents()).contains("11|{\"x\":1,\"y\":2}|null", "13|null|yes");
  }

  @Test
  void namesBecomePlainAndLaterLoadsStillMatchThem() {
    String header = "Order ID,Total ($),Total (€),,a,a,ID,id,Größe,2020,% done,userId\n";
    put("dt=2026-01-01/1.csv", header + "1,2,3,4,5,6,7,8,9,10,11,12\n");
    sql(CREATE);
    put("dt=2026-01-02/2.csv", header + "1,2,3,4,5,6,7,8,9,10,11,12\n");

    assertThat(notes(COPY)).doesNotContain("Ignored", "no match");

    assertThat(columns("$.t").replace(" bigint", ""))
        .isEqualTo(
            "order_id, total, total_2, column_4, a, a_2, id_2, id, grosse, c_2020, pct_done, user_id, dt date");
    assertThat(contents())
        .containsExactlyInAnyOrder(
            "1|2|3|4|5|6|7|8|9|10|11|12|2026-01-01", "1|2|3|4|5|6|7|8|9|10|11|12|2026-01-02");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id;price\n1;2,50\n2;1.234,00\n",
        "Sales report\n\nid\tprice\n1\t2.50\n2\t1234\n",
        "Sales report,\nid,price\n1,2.50\n2,1234\n",
        "id;price\n1;2,50\n2;1 234,00\n",
        "Sales, March\n\nid;price\n1;2,50\n2;1234,00\n",
        "# exported\nid|price\n1|2.50\n2|1234\n",
        "\uFEFFid, price\r\n1, 2.50\r\n2, 1234\r\n\r\n",
        "id,price,\n1,2.50,\n2,\"1,234.00\",\n"
      })
  void theLayoutIsFoundWithoutATable(String file) {
    put("a.csv", file);

    sql(CREATE);

    assertThat(columns("$.t")).isEqualTo("id bigint, price decimal(18,2)");
    assertThat(rows("SELECT id FROM $.t")).containsExactly("1", "2");
  }

  @Test
  void aFirstRowOfDataIsNoHeader() {
    put("a.csv", "5.1,setosa\n4.9,virginica\n");

    assertThat(notes(CREATE)).contains("EXTRACT_HEADER false");

    assertThat(columns("$.t")).isEqualTo("column_1 decimal(18,2), column_2 string");
    assertThat(contents()).hasSize(2);
  }

  @Test
  void jsonKeepsItsNestingAndItsStrings() {
    put(
        "a.json",
        """
        {"id": 1, "zip": "12", "at": "2024-03-01T12:00:00Z", "Geo Point": {"Lat (°)": 1.5}, "tags": [], "any": 1}
        {"id": 2, "zip": null, "tags": [{"n": 1}], "any": {"a": 1}, "none": {}}
        """);

    sql(CREATE);

    assertThat(columns("$.t"))
        .startsWith("id bigint, zip string, at timestamp")
        .endsWith(
            "geo_point struct<lat:decimal(18,2)>, tags array<struct<n:bigint>>, any string, none string");
    assertThat(contents().get(1)).isEqualTo("2|null|null|null|[{\"n\":1}]|{\"a\":1}|{}");
  }

  @Test
  void anAmbiguousDateIsShownButNotLoadedUntilItsOrderIsKnown() {
    put("a.csv", "id,day\n1,03/04/2024\n");

    assertThat(rows("SELECT * FROM '@'")).containsExactly("1|03/04/2024");
    assertThat(refusal(CREATE)).contains("day or its month first");

    put("b.csv", "id,day\n2,25/04/2024\n");
    sql(CREATE);
    assertThat(contents()).containsExactly("1|2024-04-03", "2|2024-04-25");
  }

  @Test
  void aSelectChoosesTheColumnsAndTheRows() {
    put("a.csv", "Order ID,Price ($),qty\n1,2.50,3\n2,1.25,0\n");
    put("b.json", "{\"order_id\": 3, \"Price ($)\": 0.125, \"qty\": 1}");
    String select = "SELECT order_id, price * qty AS Total, 'x' FROM '@' REGEX 'csv' WHERE qty > 0";

    assertThat(rows(select + " (ON_ERROR 'continue')")).containsExactly("1|7.5|x");
    sql("CREATE TABLE $.t AS " + select);
    sql("CREATE TABLE $.u AS SELECT *, METADATA$FILENAME AS _file FROM '@' REGEX 'json'");

    assertThat(columns("$.t")).isEqualTo("order_id bigint, total decimal(38,2), column_3 string");
    assertThat(contents()).containsExactly("1|7.5|x");
    assertThat(rows("SELECT price, _file FROM $.u"))
        .containsExactly("0.125|@landing/" + db + "/b.json");
  }

  @Test
  void aFailedLoadLeavesNoTableAndNoFile() {
    put("a.csv", "v,k\n" + ("1" + FILLER).repeat(4_500) + "2\n");

    assertThat(refusal(CREATE)).contains("line 4502", "1 field");
    assertThat(refusal("CREATE TABLE $.t PARTITIONED BY (nope) AS SELECT * FROM '@'"))
        .contains("no column nope", "v, k");

    assertThat(rows("SHOW TABLES IN " + db)).isEmpty();
    assertThat(storedFiles()).isEmpty();
  }

  @Test
  void theNewTableHasItsFilesAsLoadedAndItsLoadCanBeUndone() {
    put("a.csv", "id,day\n1,2024-03-01\n2,2024-04-01\nbroken\n");

    JsonNode load =
        sql(
            "CREATE TABLE $.t PARTITIONED BY (month(day)) AS SELECT * FROM '@' (ON_ERROR 'continue')");

    assertThat(rows(COPY).get(0)).startsWith("0|0|0|1|");
    assertThat(rows("SHOW CREATE TABLE $.t").get(0)).contains("month(day)", "skep.upkeep");
    assertThat(rows("SELECT table_name, line_number FROM load_errors WHERE table_schema = '$'"))
        .containsExactly("t|4");
    assertThat(refusal(CREATE)).contains("already exists");
    assertThat(rows(CREATE.replace("TABLE", "TABLE IF NOT EXISTS")).get(0))
        .contains("Nothing changed");
    sql("UNDO LOAD '" + load.at("/rows/0/4").asText() + "'");
    assertThat(contents()).isEmpty();
  }

  @Test
  void whatTheCreationRejectedIsRetriedAsItWasRead() {
    put("a.csv", "1.5,25/04/2024\nx,03/04/2024\n2.5,04/04/2024\n");
    String load =
        sql("CREATE TABLE $.t AS SELECT $2 AS day, $1::INT AS n FROM '@' (ON_ERROR 'continue')")
            .at("/rows/0/4")
            .asText();
    put("b.csv", "3,26/04/2024\n");
    sql("ALTER TABLE $.t ALTER COLUMN n FIRST");

    assertThat(rows("RETRY LOAD '" + load + "' (NULL_IF ('x'))").get(0)).startsWith("1|2|");

    assertThat(contents()).containsExactly("null|2024-04-03");
  }

  @Test
  void limitZeroCreatesTheTableAndLeavesTheFilesToLoad() {
    put("a.csv", "id\n1\n");

    assertThat(refusal(CREATE + " LIMIT 1")).contains("LIMIT 0");
    sql(CREATE + " LIMIT 0");

    assertThat(rows(COPY).get(0)).startsWith("1|0|1|0|");
  }

  @Test
  void ofRivalCreationsOneWins() {
    put("a.csv", "id\n1\n");

    List<String> loads =
        IntStream.range(0, 4)
            .parallel()
            .mapToObj(any -> catchThrowable(() -> sql(CREATE)))
            .filter(Objects::nonNull)
            .map(Throwable::getMessage)
            .toList();

    assertThat(loads).hasSize(3).allMatch(it -> it.contains("already exists"));
    assertThat(contents()).containsExactly("1");
  }

  @Test
  void aFolderCanBeLookedAtWhateverItHolds() {
    put("a.csv", "id;name\n1;oak\n2\n3;elm\n4;ash\n");
    put("readme.pdf", "x");

    assertThat(rows("LIST '@'"))
        .satisfiesExactly(
            file -> assertThat(file).endsWith("a.csv|28|csv|null"),
            file -> assertThat(file).contains("readme.pdf|1|null|", "REGEX"));
    assertThat(sql("DESCRIBE '@' REGEX 'csv'").path("notices").toString())
        .contains("1 CSV file", "delimiter ';'");
    JsonNode preview = sql("SELECT * FROM '@' FILES ('a.csv') LIMIT 2 (NULL_IF ('elm'))");
    assertThat(preview.path("rows").toString()).isEqualTo("[[1,\"oak\"],[3,null]]");
    assertThat(preview.path("notices").toString()).contains("line 3");
    assertThat(refusal("DESCRIBE '@' REGEX 'none'")).contains("no files");
  }
}

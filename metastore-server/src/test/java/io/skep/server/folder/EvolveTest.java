package io.skep.server.folder;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EvolveTest extends FolderTest {
  private static final String EVOLVE = COPY + " (ON_COLUMN_MISMATCH 'evolve')";
  private static final String GO_ON = EVOLVE.replace(")", ", ON_ERROR 'skip_file')");

  @Test
  void newColumnsAndWideningsCommitWithTheRows() {
    sql(
        "CREATE TABLE $.t (id INT PRIMARY KEY ENABLE, amount DECIMAL(4,2), ratio FLOAT, old STRING)");
    put("1.csv", "id,amount,ratio,old\n1,1.5,0.5,x\n");
    sql(EVOLVE);
    put("town=Oslo/2.csv", "id,amount,ratio,Coupon ($)\n3000000000,12345.25,0.123456789,007\n");

    assertThat(notes(EVOLVE)).contains("New columns: coupon STRING, town STRING.", "id BIGINT");

    assertThat(columns("$.t"))
        .isEqualTo(
            "id bigint, amount decimal(7,2), ratio double, old string, coupon string, town string");
    assertThat(rows("SELECT id, ratio, coupon FROM $.t"))
        .containsExactlyInAnyOrder("1|0.5|null", "3000000000|0.123456789|007");
    assertThat(rows("SELECT 1 FROM events WHERE table_schema = '$' AND event_type = 'ALTER_TABLE'"))
        .hasSize(2);
    put("3.csv", "id,Coupon ($)\n1,again\n");
    assertThat(refusal(EVOLVE)).contains("already has this key");
  }

  @Test
  void fieldsAreAddedAtAnyDepth() {
    sql(
        "CREATE TABLE $.t (a STRUCT<x: INT>, l ARRAY<STRUCT<x: INT>>, m MAP<STRING, STRUCT<x: INT>>)");
    put(
        "1.json",
        """
        {"a": {"x": 3000000000, "y": {"z": true}}, "l": [{"x": 1, "y": "b"}], "m": {"k": {"y": 2}}}
        """);

    sql(EVOLVE);

    assertThat(contents())
        .containsExactly(
            "{\"x\":3000000000,\"y\":{\"z\":true}}|[{\"x\":1,\"y\":\"b\"}]|{\"k\":{\"x\":null,\"y\":2}}");
  }

  @Test
  void aSelectMustHaveAStar() {
    sql("CREATE TABLE $.t (id INT, mag DOUBLE)");
    put("1.json", "{\"id\": 1, \"at\": {\"mag\": 2.5, \"depth\": 3}}");
    String copy = EVOLVE.replace("'@'", "(SELECT %s, at.mag FROM '@')");

    assertThat(refusal(copy.formatted("id"))).contains("SELECT that has *");
    sql(copy.formatted("*"));

    assertThat(contents()).containsExactly("1|2.5|{\"mag\":2.5,\"depth\":3}");
  }

  @Test
  void aLoadThatFailsOrOnlyValidatesChangesNothing() {
    sql("CREATE TABLE $.t (id INT, amount DECIMAL(9,2))");
    put("1.csv", "id,amount,extra\n3000000000,1.25,x\n");
    assertThat(notes(EVOLVE.replace(")", ", VALIDATE true)"))).contains("New columns: extra");
    put("2.csv", "id,amount\n2,1.125\n");

    assertThat(refusal(EVOLVE)).contains("would round it", "ON_ROUNDING");

    assertThat(columns("$.t")).isEqualTo("id int, amount decimal(9,2)");
  }

  @Test
  void aFileThatIsSkippedAddsNoColumn() {
    sql("CREATE TABLE $.t (id INT)");
    put("1.csv", "id,good\n1,x\n");
    put("2.csv", "id,bad\n3000000000,x\nbroken,x\n");
    put("3.csv", "foreign,file\n1,2\n");
    put(
        "4.csv",
        IntStream.range(0, 101).mapToObj(i -> ",c" + i).collect(joining("", "id", "\n4"))
            + ",1".repeat(101));

    assertThat(rows(GO_ON).get(0)).matches("(?s)1\\|\\d\\|1\\|3\\|.*");

    assertThat(columns("$.t")).isEqualTo("id int, good string");
    assertThat(rows("SELECT reason FROM load_errors WHERE table_schema = '$' ORDER BY file_name"))
        .satisfiesExactly(
            reason -> assertThat(reason).contains("not a number"),
            reason -> assertThat(reason).contains("no column named id"),
            reason -> assertThat(reason).contains("at most 100 columns"));
  }

  @Test
  void rivalLoadsEachAddTheirColumn() {
    sql("CREATE TABLE $.t (id INT)");
    IntStream.range(0, 3).forEach(i -> put(i + ".csv", "id,c%d\n%d,%d\n".formatted(i, i, i)));

    IntStream.range(0, 3)
        .parallel()
        .forEach(i -> sql(EVOLVE.replace("'@'", "'@' FILES ('" + i + ".csv')")));

    assertThat(rows("SELECT id, c0, c1, c2 FROM $.t"))
        .containsExactlyInAnyOrder("0|0|null|null", "1|null|1|null", "2|null|null|2");
  }
}

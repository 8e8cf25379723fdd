package io.skep.copy.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.copy.statement.CopyParser;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.SelectList;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SelectTest {
  static final String ORDERS =
      """
      id,price,qty,day,note
      1,0.10,3,2024-03-01,a\\b
      2,19.99,10,2024-12-24,
      3,n/a,9,2023-01-05,test
      """;

  private static final String QUAKES =
      """
      {"id": "a", "properties": {"mag": 2.5, "userId": "7"}, "at": [1.5, 60], "tags": {"k.1": "x"}}
      {"id": "b", "properties": {}, "at": [], "tags": null}
      {"id": "c", "properties": null}
      """;

  static String copy(String items, String rest) {
    return "COPY INTO t FROM (SELECT %s FROM '@s' %s)".formatted(items, rest);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          string         # price * qty                              # 0.30
          decimal(9,2)   # price * qty + 0.005                      # 0.31
          double         # qty / 4                                  # 0.75
          string         # qty / 4                                  # 0.75
          int            # qty::int + CAST(id AS BIGINT)            # 4
          int            # $3 - 1                                   # 2
          string         # upper(note) || '\\'                     # A\\B\\
          boolean        # note LIKE 'a\\_'                        # true
          boolean        # "note" IS DISTINCT FROM 'x'              # true
          boolean        # qty IN (3.0, 4) AND price BETWEEN 0 AND 1 # true
          date           # day + INTERVAL 1 MONTH                   # 2024-04-01
          int            # datediff(day, DATE '2024-02-28')         # 2
          string         # substr(note, qty - 1)                    # \\b
          int            # coalesce(nullif(id, 1), qty)             # 3
          decimal(9,2)   # replace('$' || price, '$', '') * 2       # 0.20
          string         # CASE WHEN qty > 2 THEN 'many' ELSE qty END # many
          string         # METADATA$FILENAME || METADATA$FILE_ROW_NUMBER # o.csv1
          """)
  void textTakesTheTypeOfItsContext(String type, String item, String expected) {
    assertThat(
            new TestLoad("v:" + type)
                .file("o.csv", ORDERS)
                .runStatement(copy(item, "WHERE id = 1")))
        .containsExactly(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          qty > 9                                # 2
          qty > id                               # 1 2 3
          greatest(qty, id, id) = '10'           # 2
          qty > '9'                              # ~~
          day >= '2024-03-01 00:00'              # 1 2
          note IS NULL                           # 2
          price > 1 AND id <> 3                  # 2
          id = 3 OR price < 1                    # 1 3
          day - day < INTERVAL 1 DAY             # 1 2 3
          METADATA$FILE_ROW_NUMBER % 2 = 1       # 1 3
          """)
  void filters(String condition, String ids) {
    TestLoad load = new TestLoad("id:int").file("o.csv", ORDERS);
    assertThat(String.join(" ", load.runStatement(copy("id", "WHERE " + condition))))
        .isEqualTo(ids);
  }

  @Test
  void aFilteredRowIsNeitherLoadedNorRejectedWhateverItHolds() {
    String json =
        """
        {"price": "n/a", "id": 1, "note": "test"}
        {"price": 2, "id": 2}
        {"price": "?", "id": 3}
        """;
    TestLoad load =
        new TestLoad("id:int", "price:double").file("o.csv", ORDERS).file("o.json", json);

    assertThat(
            load.runStatement(
                copy("*", "WHERE note IS DISTINCT FROM 'test'") + " (ON_ERROR 'continue')"))
        .containsExactlyInAnyOrder("1|0.1", "2|19.99", "2|2.0");
    assertThat(load.errors()).singleElement().asString().startsWith("o.json, line 3, column price");
    assertThat(load.notes()).contains("Rows left out by the WHERE: 2 (in o.csv and 1 more file).");
    assertThat(load.result.files().stream().map(it -> it.loaded() + "+" + it.rejected()))
        .containsExactly("2+0", "1+1");
  }

  @Test
  void whatCannotBeComputedRejectsItsRow() {
    TestLoad load = new TestLoad("total:decimal(3,2)").file("o.csv", ORDERS);

    assertThat(load.runStatement(copy("price * qty", "") + " (ON_ERROR 'continue')"))
        .containsExactly("0.30");
    assertThat(load.errors())
        .satisfiesExactly(
            one ->
                assertThat(one)
                    .contains("line 3, column total, value '199.90': it is out of range"),
            one ->
                assertThat(one)
                    .contains("line 4, column total, value 'n/a': in price, it is not a number"));
    assertThatThrownBy(() -> load.runStatement(copy("1", "WHERE price > 1")))
        .hasMessageContaining(
            "line 4, column price, value 'n/a': it is not a number, so the WHERE");
  }

  @Test
  void expressionsReadNumbersAndDatesAsTheirFileWritesThem() {
    TestLoad load =
        new TestLoad("n:string", "m:int")
            .file("a.csv", "n;d\n1.234;03/04/2024\n12,5;25/04/2024\n")
            .file("b.json", "{\"n\": 1.234, \"d\": \"2024-05-06\"}");

    assertThat(load.runStatement(copy("coalesce(n, 0) * 2, month(d)", "")))
        .containsExactlyInAnyOrder("2468|4", "25.0|4", "2.468|5");
  }

  @Test
  void quotientsAreExactAsFarAsTheirColumnGoes() {
    Random random = new Random(19);
    StringBuilder text = new StringBuilder("a,b\n");
    List<String> expected = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      BigDecimal a =
          BigDecimal.valueOf(random.nextLong() >> (4 + random.nextInt(60)), random.nextInt(5));
      BigDecimal b =
          BigDecimal.valueOf(1 + random.nextInt(i % 2 == 0 ? 10 : 9_999), random.nextInt(3));
      text.append(a.toPlainString()).append(',').append(b.toPlainString()).append('\n');
      expected.add(a.divide(b, 12, RoundingMode.HALF_UP).toString());
    }

    assertThat(
            new TestLoad("q:decimal(38,12)")
                .file("a.csv", text.toString())
                .runStatement(copy("a / b", "")))
        .isEqualTo(expected);
  }

  @Test
  void pathsLeadIntoJson() {
    TestLoad load =
        new TestLoad("mag:double", "user_id:int", "lon:double", "tag:string", "n:int")
            .file("q.json", QUAKES);

    assertThat(
            load.runStatement(
                copy("properties.mag, properties.user_id, at[0], tags['k.1'], size(at)", "")))
        .containsExactly("2.5|7|1.5|x|2", "null|null|null|null|0", "null|null|null|null|-1");
    assertThat(load.runStatement(copy("properties['none'], at[9]", ""))).hasSize(3);
    assertThatThrownBy(() -> load.runStatement(copy("properties.magg", "")))
        .hasMessageContaining(
            "it has no column named properties.magg. The fields of its properties are mag, userId");
    assertThat(
            new TestLoad("a:int")
                .file("c.csv", "j\n\"{\"\"a\"\": [4]}\"\n")
                .runStatement(copy("j.a[0]", "")))
        .containsExactly("4");
  }

  @Test
  void typedFilesKeepTheirTypes() {
    Schema schema =
        new Schema(
            Types.NestedField.optional(1, "a", Types.IntegerType.get()),
            Types.NestedField.optional(2, "text", Types.StringType.get()),
            Types.NestedField.optional(
                3,
                "s",
                Types.StructType.of(
                    Types.NestedField.optional(4, "unitPrice", Types.DecimalType.of(9, 2)),
                    Types.NestedField.optional(
                        5, "l", Types.ListType.ofOptional(6, Types.LongType.get())))));
    TestLoad source =
        new TestLoad(schema)
            .file(
                "a.json",
                "{\"a\": 9, \"text\": \"x\", \"s\": {\"unitPrice\": 1.1, \"l\": [10]}}\n{\"a\": 1, \"text\": \"2\"}");
    source.run("");
    TestLoad load =
        new TestLoad("total:string", "less:boolean", "n:long", "dt:int")
            .file("dt=2024-03-01/a.parquet", source.firstDataFile())
            .file("dt=2025-03-01/b.json", "{\"a\": 2, \"s\": {\"unit_price\": 3, \"l\": [1]}}");

    assertThat(
            load.runStatement(
                copy("s.unit_price * a, a < s.l[0], METADATA$FILE_ROW_NUMBER, year(dt)", "")))
        .containsExactlyInAnyOrder("9.90|true|1|2024", "null|null|2|2024", "6|false|1|2025");
    TestLoad numbers = new TestLoad("n:int").file("a.parquet", source.firstDataFile());
    assertThat(numbers.runStatement(copy("text", "WHERE a = 1"))).containsExactly("2");
    assertThatThrownBy(() -> numbers.runStatement(copy("s.cost", "")))
        .hasMessageContaining("the struct has no field cost");
  }

  @Test
  void pathsLeadIntoAVariant() {
    TestLoad source =
        new TestLoad("v:variant").file("a.json", "{\"v\": {\"a\": [1.5]}}\n{\"v\": 2}\n{}");
    source.run("");

    assertThat(
            new TestLoad("n:int")
                .file("a.parquet", source.firstDataFile())
                .runStatement(copy("v.a[0] * 2", "")))
        .containsExactly("3", "null", "null");
  }

  @Test
  void refusesToComputeMoreThanItCanHold() {
    TestLoad load = new TestLoad("s:string").file("a.csv", "s\n" + "abcdefgh\n".repeat(100));

    assertThatThrownBy(() -> load.runStatement(copy("repeat(s, 1000000)", "")))
        .hasMessageContaining("computes more than 64 MiB");
  }

  @Test
  void aStarFillsWhatNoOtherItemNames() {
    TestLoad load =
        new TestLoad("id:int", "qty:int", "src:string", "more:int")
            .file("o.csv", "id,qty,src\n1,2,x\n");

    assertThat(load.runStatement(copy("qty * 2 AS qty, *, METADATA$FILENAME AS src", "")))
        .containsExactly("1|4|o.csv|null");
    assertThatThrownBy(() -> load.runStatement(copy("*, lost AS more", "")))
        .hasMessageContaining("it has no column named lost");
    assertThatThrownBy(() -> load.runStatement(copy("*", "WHERE lost = 1")))
        .hasMessageContaining("it has no column named lost");
    assertThat(
            new TestLoad("id:int", "qty:int", "n:int")
                .file("h.csv", "1,2\n3,4\n")
                .runStatement(copy("*, $2 + 1 AS n", "WHERE id > 1") + " (EXTRACT_HEADER false)"))
        .containsExactly("3|4|5");
  }

  @Test
  void refusesBeforeItReadsAFile() {
    TestLoad load = new TestLoad("id:int");

    assertThatThrownBy(() -> load.runStatement(copy("sum(id)", "")))
        .hasMessageContaining("Item 1 of the SELECT")
        .hasMessageContaining("the function sum is not supported");
    assertThatThrownBy(() -> load.runStatement(copy("id", "WHERE id + 'x' > 1")))
        .hasMessageContaining("The WHERE cannot be evaluated: in id + 'x', 'x' does not suit");
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "json"})
  void rowsAreNumberedInOrderByManyThreads(String format) {
    Random random = new Random(19);
    StringBuilder text = new StringBuilder(format.equals("csv") ? "n,pad\n" : "");
    String pad = "x".repeat(200);
    for (int n = 1; n <= 25_000; n++) {
      text.append(random.nextInt(50) == 0 ? "\n" : "");
      if (random.nextInt(1000) == 0) {
        text.append("{broken\n");
      } else {
        text.append(
            (format.equals("csv") ? "%d,\"%s\"\n" : "{\"n\": %d, \"pad\": \"%s\"}\n")
                .formatted(n, pad));
      }
    }
    TestLoad load = new TestLoad("n:int").file("a." + format, text.toString());

    assertThat(
            load.runStatement(
                copy("n", "WHERE n <> METADATA$FILE_ROW_NUMBER OR n = 25000")
                    + " (ON_ERROR 'continue')"))
        .containsExactly("25000");
  }

  @Test
  void aQueryGivesItsOutputsAndIsBoundToThem() {
    Types.StructType columns =
        new TestLoad("id:long", "price:decimal(18,2)", "qty:long", "day:date", "note:string")
            .schema()
            .asStruct();
    CopyStatement query =
        CopyParser.parseQuery(
                "SELECT price * qty, *, note.a.b, qty + 1 AS qty, 1.50, day + INTERVAL 1 HOUR FROM '@s' WHERE id = 2",
                CopyParser.NO_TABLE)
            .load();

    List<SelectOutputs.Output> outputs = SelectOutputs.of(query, columns);

    assertThat(
            outputs.stream().map(it -> it.name() + " " + it.type() + (it.fromFile() ? " *" : "")))
        .containsExactly(
            "null decimal(38, 2)",
            "id long *",
            "price decimal(18, 2) *",
            "day date *",
            "note string *",
            "b string",
            "qty long",
            "null decimal(2, 1)",
            "null timestamp");
    assertThat(
            query
                .into(List.of("c1", "id", "price", "day", "note", "b", "qty", "c8", "c9"))
                .select()
                .others())
        .extracting(SelectList.Item::name)
        .containsExactly("c1", "b", "qty", "c8", "c9");
  }
}

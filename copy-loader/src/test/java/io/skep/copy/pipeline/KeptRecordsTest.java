package io.skep.copy.pipeline;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class KeptRecordsTest {
  private static final String CONTINUE = "(ON_ERROR 'continue')";

  private final TestLoad load = new TestLoad("id:int", "name:string");

  @Test
  void csvRecordsAreKeptAsTheyWere() {
    List<String> bad =
        List.of(
            "x;\"say \"\"hi\"\"\r\nthere\";1",
            "2;too;many;fields",
            "3;\u00e9;1",
            "y;" + "z".repeat(5_000) + ";1");
    String text =
        "A title\r\n\r\nid;\"name\";extra\r\n1;\"a\"\"\";1\r\n\r\n" + String.join("\r\n", bad);

    load.file("a.csv", text.getBytes(ISO_8859_1)).run(CONTINUE);

    assertThat(new String(rejects(0).header(), UTF_8)).isEqualTo("id;\"name\";extra");
    assertThat(texts(0)).isEqualTo(bad);
    assertThat(rejects(0).kept()).extracting(Rejects.Kept::line).containsExactly(6L, 8L, 9L, 10L);
    assertThat(rejects(0).kept().get(0).column()).isEqualTo("id");
  }

  @Test
  void jsonRecordsBecomeLines() {
    load.file("a.json", "[{\"id\":1},{\"id\":\"x\",\"more\":[1]},7,{\n\"id\":\"y\"\n}]")
        .file("b.jsonl", "{\"id\":1}\n{\"id\": cut\r\n{\"id\":\"\\u0041\"}\n{\"id\":2}")
        .run(CONTINUE);

    assertThat(texts(0)).containsExactly("{\"id\":\"x\",\"more\":[1]}", "7", "{ \"id\":\"y\" }");
    assertThat(rejects(0).kept().get(1).reason()).isEqualTo("the record is not a JSON object");
    assertThat(texts(1)).containsExactly("{\"id\": cut", "{\"id\":\"\\u0041\"}");
  }

  @Test
  void parquetRowKeepsAllItsColumnsInAFormThatLoads() throws IOException {
    Schema wide =
        new Schema(
            optional(1, "id", Types.LongType.get()),
            optional(2, "raw", Types.BinaryType.get()),
            optional(3, "at", Types.TimestampType.withZone()),
            optional(4, "price", Types.DecimalType.of(20, 10)),
            optional(5, "tags", Types.ListType.ofOptional(6, Types.DoubleType.get())));
    String big =
        "{\"id\":5000000000,\"raw\":\"AP8=\",\"at\":\"2026-01-02T03:04:05.000006Z\",\"price\":0.0000000001,\"tags\":[1.5,null,\"NaN\"]}";
    TestLoad writer = new TestLoad(wide).file("a.jsonl", "{\"id\":1}\n" + big);
    List<String> rows = writer.run("");
    try (InputStream parquet =
        writer.io.newInputFile(writer.result.dataFiles().get(0).location()).newStream()) {
      load.file("a.parquet", parquet.readAllBytes())
          .run("(ON_ERROR 'continue', ON_COLUMN_MISMATCH 'ignore')");
    }

    assertThat(texts(0)).singleElement().asString().contains("x00ff");
    assertThat(new TestLoad(wide).file("b.jsonl", texts(0).get(0)).run(""))
        .containsExactly(rows.get(1));
  }

  @Test
  void theFirstRecordsThatFitAreKeptAndAllAreNumbered() {
    String padding = "p".repeat(190);
    for (String name : List.of("a.csv", "b.csv")) {
      load.file(
          name,
          IntStream.range(0, 25_000)
              .mapToObj(i -> (i % 1_000 == 7 ? "x" : "") + i + "," + padding + "\n")
              .collect(joining("", "id,name\n", "")));
    }
    load.keptBytes = 9_200;

    load.run(CONTINUE);

    assertThat(texts(0)).hasSize(25).last().isEqualTo("x24007," + padding);
    assertThat(texts(1)).hasSize(5).last().isEqualTo("x4007," + padding);
    assertThat(rejects(1).copy()).isNull();
    assertThat(IntStream.range(0, 25_000).filter(rejects(1).numbers()::contains))
        .hasSize(25)
        .allMatch(number -> number % 1_000 == 7);
  }

  @Test
  void skippedFileKeepsOnlyItsFaultyRecords() {
    load.file("a.csv", "id,name\n1,a\nx,b\n")
        .file("b.csv", "id,name\n2,c\n")
        .run("(ON_ERROR 'skip_file')");

    assertThat(texts(0)).containsExactly("x,b");
    assertThat(rejects(0).numbers()).isNull();
    assertThat(rejects(1)).isSameAs(Rejects.NONE);
  }

  private Rejects rejects(int file) {
    return load.result.files().get(file).rejects();
  }

  private List<String> texts(int file) {
    return rejects(file).kept().stream().map(it -> new String(it.text(), ISO_8859_1)).toList();
  }
}

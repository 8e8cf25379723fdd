package io.skep.copy.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.skep.copy.batch.BadFileException;
import io.skep.copy.pipeline.TestLoad;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordPathTest {
  private static final String PATH = "(RECORD_PATH 'data.items')";

  private static TestLoad load(String text) {
    return new TestLoad("n:int").file("a.json", text);
  }

  /** Up to three documents, whose records hold their numbers from 0. */
  private static String documents(Random random, int records) {
    Supplier<String> space = () -> List.of("", "", " ", "\n", "\r\n", "\r").get(random.nextInt(6));
    StringBuilder text = new StringBuilder();
    int n = 0;
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      int count = left == 1 ? records - n : random.nextInt(records - n + 1);
      String items =
          IntStream.range(n, n + count)
              .mapToObj(i -> "{\"s\":\"]\\\\\\\"}\"," + space.get() + "\"n\":" + i + ",\"l\":[[]]}")
              .collect(joining("," + space.get()));
      n += count;
      Stream.of(
              "{",
              "\"items\"",
              ":",
              "[1,{\"a\":\"[\\\"\"}]",
              ",",
              "\"d\\u0061ta\"",
              ":",
              "{",
              "\"items\":[",
              items,
              "]",
              ",\"next\":",
              "-1.5e3",
              "}",
              "}")
          .forEach(part -> text.append(part).append(space.get()));
    }
    return text.toString();
  }

  private static String records(String text, int step) throws IOException {
    CopyOptions options = CopyOptions.NONE.with(Option.RECORD_PATH, "data.items");
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (InputStream in =
        RecordsAtPath.of(new ByteArrayInputStream(text.getBytes(UTF_8)), options)) {
      for (byte[] part = in.readNBytes(step); part.length > 0; part = in.readNBytes(step)) {
        out.write(part);
      }
    }
    return out.toString(UTF_8);
  }

  private static List<Integer> linesOfRecords(String text) {
    List<String> lines = text.lines().toList();
    return IntStream.range(0, lines.size())
        .boxed()
        .flatMap(
            i -> Collections.nCopies(StringUtils.countMatches(lines.get(i), "{\"s\""), i).stream())
        .toList();
  }

  /** Null if Jackson finds no array of records in every document. */
  private static @Nullable JsonNode byJackson(String text) {
    ObjectMapper mapper = new ObjectMapper();
    ArrayNode all = mapper.createArrayNode();
    try {
      for (JsonNode document :
          mapper.readerFor(JsonNode.class).<JsonNode>readValues(text).readAll()) {
        if (!(document.at("/data/items") instanceof ArrayNode items)) {
          return null;
        }
        all.addAll(items);
      }
      return all;
    } catch (IOException | RuntimeException e) {
      return null;
    }
  }

  @Test
  void recordsKeepTheirTextAndTheirLines() throws IOException {
    Random random = new Random(19);
    for (int round = 0; round < 300; round++) {
      String text = documents(random, round % 100 == 0 ? 5_000 : random.nextInt(6));
      String array = records(text, 1 + random.nextInt(30));

      assertThat(new ObjectMapper().readTree(array)).as(text).isEqualTo(byJackson(text));
      assertThat(linesOfRecords(array)).as(text).isEqualTo(linesOfRecords(text));
    }
  }

  @Test
  void mangledDocumentsGiveJacksonsRecordsOrAreRefused() throws IOException {
    Random random = new Random(20);
    String signs = "{}[]\",:\\ \nx";
    int refused = 0;
    for (int round = 0; round < 1_500; round++) {
      StringBuilder text = new StringBuilder(documents(random, 3));
      text.setCharAt(random.nextInt(text.length()), signs.charAt(random.nextInt(signs.length())));
      JsonNode expected = byJackson(text.toString());
      try {
        String array = records(text.toString(), 64);
        if (expected != null) {
          assertThat(new ObjectMapper().readTree(array)).as(text.toString()).isEqualTo(expected);
        }
      } catch (BadFileException e) {
        assertThat(expected).as(text.toString()).isNull();
        refused++;
      }
    }
    assertThat(refused).isBetween(300, 1_200);
  }

  @Test
  void aDocumentLargerThanAnyRecordLoadsInPieces() {
    String pad = "x".repeat(1_000);
    TestLoad load =
        load(
            IntStream.rangeClosed(1, 17_000)
                .mapToObj(n -> "    {\"n\": %d, \"pad\": \"%s\"}".formatted(n, pad))
                .collect(joining(",\n", "{\n\"data\": {\"items\": [\n", "\n]}}")));

    assertThat(
            load.runStatement(
                "COPY INTO t FROM (SELECT n FROM '@s' WHERE n = METADATA$FILE_ROW_NUMBER) " + PATH))
        .hasSize(17_000);
    assertThatThrownBy(() -> load.run(""))
        .hasMessageContaining(
            "longer than 16 MiB. If the records are in an array inside it, set RECORD_PATH 'data.items'");
  }

  @Test
  void takesAListOfDocumentsAndDocumentsWithoutRecords() {
    assertThat(
            load("[{\"data\": {\"items\": null}}, {\"data.items\": [{\"n\": 1}]}]")
                .run("(RECORD_PATH '$.data.items')"))
        .containsExactly("1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          {"data": {"rows": [], "items": {}}, "box": [1]}   # line 1: it has no array at RECORD_PATH 'data.items'. It has arrays at data.rows, box
          {"data": {"items": []}}\\n{"data": null}           # line 2: it has no array at RECORD_PATH 'data.items'. None of its keys
          {"data": {"items": [{"n": 1},\\n{"n": 2}           # line 2: it is cut short
          {"data": {"items": [{"n": 1}]                     # expected a comma or }, but it ends
          {"data": {"items": [{"n": 1}}}                    # expected a comma or ]
          {"data": {"items": [{"n": 1},]}}                  # expected a value
          {"data": {"items": [], "items": []}}              # the key of RECORD_PATH twice
          \\n{"data":\\n{"items": [\\n{"n": "x"}]}}            # line 4, column n
          """)
  void namesTheFault(String text, String message) {
    assertThatThrownBy(() -> load(text.translateEscapes()).run(PATH)).hasMessageContaining(message);
  }

  @Test
  void aDocumentWithoutColumnsSuggestsItsArray() {
    assertThatThrownBy(() -> load("{\"box\": [1], \"data\": {\"items\": [{\"n\": 1}]}}").run(""))
        .hasMessageContaining("set RECORD_PATH 'data.items'");
  }
}

package io.skep.copy.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.skep.copy.format.parquet.ParquetFiles;
import io.skep.copy.statement.Option;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An error names an option only if setting it, as the error says, loads the file. */
class AdviceTest {
  private static final Pattern ADVICE =
      Pattern.compile("[Ss]et ([A-Z_]+) (?:to )?('[^']*'|\\d+|false)");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          date        | 03.04.2024                  | 2024-04-03
          date        | 3/4/24                      | 2024-04-03
          date        | 12/25/24                    | 2024-12-25
          date        | 03-Apr-24                   | 2024-04-03
          date        | 2024-03                     | 2024-03-01
          date        | 2024-03-01 10:00:00         | 2024-03-01
          date        | 2024-03-01T10:00:00.5Z      | 2024-03-01
          time        | 13.05                       | 13:05
          time        | 130507                      | 13:05:07
          timestamp   | 03/04/2024 1:05 PM          | 2024-04-03T13:05
          timestamp   | 03/04/24 13:05:07.25        | 2024-04-03T13:05:07.250
          timestamp   | 20240301130507              | 2024-03-01T13:05:07
          timestamp   | 1709294400123               | 2024-03-01T12:00:00.123
          timestamptz | 03/04/2024 13:05 +01:00     | 2024-04-03T12:05Z
          timestamptz | 2024-03-01 10:00 PST        | 2024-03-01T18:00Z
          int         | 1,234                       | 1234
          """)
  void adviceOnAValueHoldsInEveryFormat(String type, String text, String value) throws IOException {
    for (TestLoad load : inEveryFormat(type, text)) {
      assertThat(follow(load)).containsExactly(value);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          date        | soon
          date        | 2023-02-29
          date        | 13/13/2024
          time        | 25:00
          timestamp   | 99999999999999999999999
          timestamptz | 2024-03-01 10:00 XYZ
          int         | 12 34
          """)
  void valueThatNoOptionCouldReadGetsNoAdvice(String type, String text) throws IOException {
    for (TestLoad load : inEveryFormat(type, text)) {
      assertNoOptionIsNamed(load);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          1,a                          # 1|a
          1;a                          # 1|a
          id:name/1:a                  # 1|a
          id~~name/1~~a                # 1|a
          id\1name/1\1a                # 1|a
          id,name/1,"a\\"b"            # 1|a"b
          id,name/1,"a\\",b"           # 1|a",b
          id,name/1,"Hello" she said   # 1|"Hello" she said
          id,name/1,"open              # 1|"open
          id,name/"1","5\\" disk"      # 1|5" disk
          """)
  void adviceOnALayoutHolds(String file, String row) {
    assertThat(follow(csv(file.replace('/', '\n')))).containsExactly(row);
  }

  @Test
  void headerFarDownIsFound() {
    assertThat(follow(csv("Some notes\n".repeat(40) + "id;name\n1;a\n"))).containsExactly("1|a");
  }

  @Test
  void jsonAndNullMarkersAreRecognised() {
    assertThat(catchThrowable(() -> csv("{\"id\": 1, \"name\": \"a\"}\n").run("")))
        .hasMessageContaining("FILE_FORMAT 'json'");
    TestLoad marked = new TestLoad("d:date").file("a.csv", "d\nN/A\n");
    assertThat(catchThrowable(() -> marked.run("")))
        .hasMessageContaining("NULL_IF")
        .hasMessageNotContaining("DATE_FORMAT");
    assertThat(marked.run("(NULL_IF ('N/A'))")).containsExactly("null");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "x,y,z\n1,2,3\n",
        "id,name\n1,a,b\n",
        "id,name\n1,\"a,b\"\n2,\"c\"d\n3,e\n",
        "id,name\n1,\"a,b\"\n2,\"open\n"
      })
  void layoutThatNoOptionCouldReadGetsNoAdvice(String file) {
    assertNoOptionIsNamed(csv(file));
  }

  private static List<String> follow(TestLoad load) {
    String message = catchThrowable(() -> load.run("")).getMessage();
    Matcher advice = ADVICE.matcher(message);
    assertThat(advice.find()).as(message).isTrue();
    return load.run("(" + advice.group(1) + " " + advice.group(2) + ")");
  }

  private static void assertNoOptionIsNamed(TestLoad load) {
    assertThat(catchThrowable(() -> load.run("")))
        .hasMessageNotContainingAny(
            Arrays.stream(Option.values()).map(Option::name).toArray(String[]::new));
  }

  private static TestLoad csv(String content) {
    return new TestLoad("id:int", "name:string").file("a.csv", content);
  }

  private static List<TestLoad> inEveryFormat(String type, String text) throws IOException {
    byte[] parquet =
        ParquetFiles.write("required binary v (STRING);", 1, (row, i) -> row.add("v", text));
    return List.of(
        new TestLoad("v:" + type).file("a.csv", "v\n\"" + text + "\"\n"),
        new TestLoad("v:" + type).file("a.json", "{\"v\": \"" + text + "\"}"),
        new TestLoad("v:" + type).file("a.parquet", parquet));
  }
}

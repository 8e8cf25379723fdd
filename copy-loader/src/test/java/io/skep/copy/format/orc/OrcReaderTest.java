package io.skep.copy.format.orc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.Readings;
import io.skep.copy.format.Requests;
import io.skep.copy.pipeline.TestLoad;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.TimeZone;
import java.util.stream.LongStream;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.orc.CompressionKind;
import org.apache.orc.TypeDescription;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Isolated, since ORC's writer takes its time zone from the JVM. */
@Isolated
class OrcReaderTest {
  private static final Readings ORC = new Readings(OrcReader::open);
  private static final String NESTED =
      "struct<l:array<string>,m:map<int,double>,s:struct<d:decimal(30,2)>,u:uniontype<int,string>>";
  private static final String NESTED_COLUMNS =
      "l ARRAY<STRING>; m MAP<INT,DOUBLE>; s STRUCT<d:DECIMAL(30,2)>; u STRUCT<member0:INT,member1:STRING>";

  @Test
  void readsEachScalarType() throws IOException {
    byte[] file =
        file(
            "struct<b:boolean,t:tinyint,f:float,c:char(4),v:varchar(4),y:binary,d:decimal(5,2),w:decimal(38,2),a:date>",
            CompressionKind.NONE,
            List.of(
                List.of(
                    1L,
                    -3L,
                    0.1,
                    "é",
                    "a ",
                    "x",
                    new BigDecimal("-1.5"),
                    new BigDecimal("123456789012345678901234.56"),
                    1L),
                Collections.nCopies(9, null)));

    assertThat(
            ORC.read(
                file,
                "b BOOLEAN; t INT; f FLOAT; c STRING; v STRING; y STRING; d DECIMAL(5,2); w DECIMAL(38,2); a DATE",
                ""))
        .containsExactly(
            "true|-3|0.1|é|a |x|-1.50|123456789012345678901234.56|1970-01-02",
            "NULL|".repeat(8) + "NULL");
  }

  @Test
  void readsNestedValuesAndUnions() throws IOException {
    assertThat(ORC.read(nested(CompressionKind.ZLIB), NESTED_COLUMNS, ""))
        .containsExactly(
            "[a,NULL,a]|[1=0.5]|(2.00)|(NULL,b)", "NULL|NULL|NULL|NULL", "[]|[]|(NULL)|(7,NULL)");
  }

  @ParameterizedTest
  @EnumSource
  void loadsTheStripesOfEachCodecAndNumbersTheirRows(CompressionKind codec) throws IOException {
    TestLoad load = new TestLoad("n:int").file("a.orc", numbers(codec, 12_000));

    List<String> rows = load.run("(ON_ERROR 'continue')");

    assertThat(rows.stream().mapToLong(Long::parseLong).sum()).isEqualTo(11_999L * 12_000 / 2);
    assertThat(load.errors()).singleElement().asString().startsWith("a.orc, line 12001, column n");
    assertThat(load.notes()).anyMatch(note -> note.contains("Ignored file columns: noise"));
  }

  @Test
  void showsOldAndLocalTimesAsTheirWriterDid() throws IOException {
    TimeZone own = TimeZone.getDefault();
    byte[] file;
    try {
      TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
      // The last is the second half past one of its night.
      file =
          file(
              "struct<t:timestamp,d:date>",
              CompressionKind.NONE,
              List.of(
                  List.of(Timestamp.valueOf("1000-01-01 12:00:00"), -354_280L),
                  List.of(Timestamp.valueOf("1950-07-01 12:00:00.25"), 0L),
                  List.of(Timestamp.from(Instant.parse("2024-11-03T06:30:00Z")), 0L)));
    } finally {
      TimeZone.setDefault(own);
    }

    assertThat(ORC.read(file, "t TIMESTAMP; d DATE", ""))
        .containsExactly(
            "1000-01-01T12:00:00|1000-01-01",
            "1950-07-01T12:00:00.25|1970-01-01",
            "2024-11-03T01:30:00|1970-01-01");
    assertThat(ORC.read(file, "t TIMESTAMP WITH TIME ZONE", ""))
        .endsWith("1950-07-01T16:00:00.25+00:00", "2024-11-03T06:30:00+00:00");
  }

  @Test
  void keepsNanosecondsWhereTheColumnCan() throws IOException {
    Timestamp time = Timestamp.from(Instant.ofEpochSecond(1, 1_001));
    byte[] file =
        file(
            "struct<t:timestamp with local time zone>",
            CompressionKind.NONE,
            List.of(List.of(time)));
    ReadRequest micros = Readings.request("t TIMESTAMP", "");

    assertThat(ORC.read(file, "t TIMESTAMP(9)", ""))
        .containsExactly("1970-01-01T00:00:01.000001001");
    assertThat(ORC.read(new InMemoryInputFile(file), micros))
        .containsExactly("1970-01-01T00:00:01.000001");
    assertThat(Requests.texts(micros.notes()))
        .singleElement()
        .asString()
        .contains("cut to whole microseconds");
  }

  @Test
  void matchesNamelessColumnsByPosition() throws IOException {
    byte[] file =
        file("struct<_col0:int,_col1:string>", CompressionKind.NONE, List.of(List.of(1L, "a")));

    assertThat(ORC.read(file, "id INT; name STRING", "")).containsExactly("1|a");
    assertThat(ORC.read(file, "_col1 STRING", "")).containsExactly("a");
    ORC.assertRefused(file, "id INT", "its 2 columns have no names");
  }

  @Test
  void refusesAnAcidFile() throws IOException {
    String schema =
        "struct<operation:int,originalTransaction:bigint,bucket:int,rowId:bigint,currentTransaction:bigint,row:struct<a:int>>";

    ORC.assertRefused(file(schema, CompressionKind.NONE, List.of()), "a INT", "Hive ACID table");
  }

  @Test
  void findsNoRowsInHivesEmptyFile() throws IOException {
    assertThat(ORC.read("ORC".getBytes(UTF_8), "a INT", "")).isEmpty();
  }

  @Test
  void refusesAFileThatIsCutShort() throws IOException {
    byte[] file = nested(CompressionKind.NONE);

    ORC.assertRefused(Arrays.copyOf(file, file.length - 1), "l STRING", "its end is missing");
    ORC.assertRefused(new byte[0], "l STRING", "it is not an ORC file");
  }

  @Test
  void refusesARunThatGoesPastItsStream() throws IOException {
    byte[] file =
        file(
            "struct<n:bigint>",
            CompressionKind.NONE,
            List.of(List.of(1L << 60), List.of(3L), List.of(1L << 59), List.of(9L)));
    // The only stream follows the magic word. Its second byte counts the values in the first run.
    file[4] = 100;

    ORC.assertRefused(file, "n BIGINT", "a stream holds fewer values than it should");
  }

  @Test
  void refusesAVastRow() throws IOException {
    List<String> elements = Collections.nCopies(200, "x".repeat(100_000));
    byte[] file = file("struct<l:array<string>>", CompressionKind.ZSTD, List.of(List.of(elements)));

    ORC.assertRefused(file, "l ARRAY<STRING>", "over the limit");
  }

  @Test
  void blamesNoFileForAFailureOfStorage() throws IOException {
    ORC.assertPassesOnStorageFailures(numbers(CompressionKind.NONE, 12_000), "n BIGINT");
  }

  @Test
  void survivesDamage() throws IOException {
    ORC.assertSurvivesMutations(nested(CompressionKind.NONE), bytes -> bytes, NESTED_COLUMNS);
    ORC.assertSurvivesMutations(nested(CompressionKind.SNAPPY), bytes -> bytes, NESTED_COLUMNS);
  }

  private static byte[] nested(CompressionKind codec) throws IOException {
    return file(
        NESTED,
        codec,
        List.of(
            List.of(
                Arrays.asList("a", null, "a"), List.of(1L, 0.5), List.of(new BigDecimal("2")), "b"),
            Collections.nCopies(4, null),
            List.of(List.of(), List.of(), Collections.singletonList(null), 7L)));
  }

  /** So many numbers from 0, and then one that no int holds. */
  private static byte[] numbers(CompressionKind codec, long count) throws IOException {
    Random random = new Random(1);
    return file(
        "struct<noise:double,n:bigint>",
        codec,
        LongStream.rangeClosed(0, count)
            .mapToObj(n -> List.<Object>of(random.nextDouble(), n < count ? n : Long.MAX_VALUE))
            .toList());
  }

  private static byte[] file(String type, CompressionKind codec, List<List<Object>> rows)
      throws IOException {
    return OrcFiles.write(TypeDescription.fromString(type), codec, rows);
  }
}

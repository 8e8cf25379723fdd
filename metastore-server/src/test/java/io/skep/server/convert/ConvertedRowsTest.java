package io.skep.server.convert;

import static io.skep.server.convert.DataFiles.avro;
import static io.skep.server.convert.DataFiles.avroSchema;
import static io.skep.server.convert.DataFiles.int96;
import static io.skep.server.convert.DataFiles.orc;
import static io.skep.server.convert.DataFiles.parquet;
import static io.skep.server.convert.DataFiles.row;
import static org.apache.iceberg.FileFormat.AVRO;
import static org.apache.iceberg.FileFormat.ORC;
import static org.apache.iceberg.FileFormat.PARQUET;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What a conversion carries, and what it refuses. */
@Timeout(120)
class ConvertedRowsTest extends HiveTables {
  private static final String INT = "optional int32 n;";
  private static final String AVRO_INT = "{'name':'n','type':'int'}";
  private static final int YEAR_1500 = (int) LocalDate.of(1500, 1, 1).toEpochDay();

  @Test
  void partitionsMayDifferInFormatCaseOrderAndWidth() throws Exception {
    create(PARQUET, "n bigint; s varchar(5); added int", "p int; d date");
    parquet(
        addPartition(PARQUET, "01", "2024-02-29").resolve("000000_0"),
        "optional binary S (UTF8); optional int32 N; optional int32 gone; optional int32 p;",
        row("a", 1, 9, 77));
    orc(
        addPartition(ORC, "2", "__HIVE_DEFAULT_PARTITION__").resolve("x"),
        "s:string,N:int",
        row("b", 2));
    avro(
        addPartition(AVRO, "-3", "2024-03-01").resolve("y"),
        "{'name':'s','type':['null','string']}," + AVRO_INT,
        "{'s':null,'n':3}");
    assertThat(refusal(CONVERT + " DRY RUN")).contains("Trino", "NULL");
    assertRefused("skep.convert.allow-partitioned-avro");
    sql("ALTER TABLE $.t SET TBLPROPERTIES ('skep.convert.allow-partitioned-avro' = 'true')");

    assertThat(rows(CONVERT).get(0)).startsWith("3|3|").contains("|3|", "take their place in s");

    assertThat(read())
        .containsExactly(
            "1, a, null, 1, 2024-02-29", "2, b, null, 2, null", "3, null, null, -3, 2024-03-01");
    assertThat(read(Expressions.or(Expressions.equal("p", 1), Expressions.equal("n", 2))))
        .hasSize(2);
    assertThat(iceberg().newScan().filter(Expressions.equal("n", 3)).planFiles()).hasSize(1);
    assertThat(stored().getParameters().get("totalSize")).isNotEqualTo("0");
  }

  @Test
  void nestedTypesInHivesLayouts() throws Exception {
    create(PARQUET, "l array<int>; r struct<Mixed:int,b:string>; m map<string,int>", "p string");
    parquet(
        addPartition(PARQUET, "a/b").resolve("f"),
        """
        optional group l (LIST) { repeated group bag { optional int32 array_element; } }
        optional group r { optional int32 mixed; optional int32 extra; }
        optional group m (MAP) { repeated group map (MAP_KEY_VALUE) {
          required binary key (UTF8); optional int32 value; } }
        """,
        row(row(row(row(1), row(2))), row(5, 6), row(List.of(row("k", 7)))));
    orc(
        addPartition(ORC, "o").resolve("f"),
        "l:array<int>,r:struct<mixed:int,b:string>",
        row(row(3), row(4, "x")),
        row(null, null));
    sql(CONVERT);

    assertThat(read())
        .containsExactly(
            "[1, 2], Record(5, null), {k=7}, a/b",
            "[3], Record(4, x), null, o",
            "null, null, null, o");
    assertThat(iceberg().newScan().filter(Expressions.isNull("r.Mixed")).planFiles()).hasSize(1);
  }

  @Test
  void metricsNeverHideARow() throws Exception {
    Random random = new Random(18);
    create(PARQUET, "n bigint; s string", "p int");
    List<List<Object>> all = new ArrayList<>();
    for (int p = 0; p < 6; p++) {
      List<?>[] rows = new List<?>[30];
      for (int i = 0; i < rows.length; i++) {
        // A long value costs its row group the statistics.
        String text =
            "é😀z".repeat(random.nextInt(20) == 0 ? 900 : random.nextInt(8)) + random.nextInt(9);
        all.add(row(random.nextInt(9) == 0 ? null : p * 10 + random.nextInt(15) - 20, text));
        rows[i] = all.get(all.size() - 1);
      }
      Path file = addPartition(p % 2 == 0 ? PARQUET : ORC, "" + p).resolve("f");
      if (p % 2 == 0) {
        parquet(
            file, INT + "optional binary s (UTF8);", it -> it.withRowGroupRowCountLimit(7), rows);
      } else {
        orc(file, "n:int,s:string", rows);
      }
    }
    sql(CONVERT);

    org.apache.iceberg.Table table = iceberg();
    for (int i = 0; i < all.size(); i++) {
      Object n = all.get(i).get(0);
      Expression filter =
          Expressions.and(
              n == null ? Expressions.isNull("n") : Expressions.equal("n", n),
              Expressions.equal("s", all.get(i).get(1)));
      assertThat(table.newScan().filter(filter).planFiles())
          .extracting(task -> task.file().partition().get(0, Integer.class))
          .contains(i / 30);
    }
    assertThat(table.newScan().filter(Expressions.greaterThan("n", 35)).planFiles()).hasSize(1);
  }

  @Test
  void int96BecomesAnInstantAndOrcKeepsItsWallClock() throws Exception {
    create(PARQUET, "at timestamp", "p int");
    Path first =
        parquet(
            addPartition(PARQUET, "1").resolve("f"),
            "optional int96 at;",
            row(int96("1500-01-01T01:02:03.000004")));
    Path second =
        orc(addPartition(ORC, "2").resolve("f"), "at:timestamp", row("2020-01-01T01:02:03.000004"));
    assertRefused("unlike in other files");

    Files.move(second, second.resolveSibling("_hidden"));
    assertThat(rows(CONVERT).get(0)).contains("instants in at");
    assertThat(read()).containsExactly("1500-01-01T01:02:03.000004Z, 1");

    sql(CONVERT_BACK);
    Files.delete(first);
    Files.move(second.resolveSibling("_hidden"), second);
    sql(CONVERT);
    assertThat(read(Expressions.greaterThan("at", "2020-01-01T01:02:03")))
        .containsExactly("2020-01-01T01:02:03.000004, 2");
  }

  @Test
  void hiddenAndEmptyFilesAreLeftOutAndUnionsAreNot() throws Exception {
    create(PARQUET, "n int", "p int");
    Path partition = addPartition(PARQUET, "1");
    parquet(partition.resolve("HIVE_UNION_SUBDIR_1/f"), INT, row(1));
    parquet(partition.resolve("no-rows"), "optional binary n;");
    parquet(partition.resolve(".old/f"), INT, row(2));
    parquet(home.resolve("p=9/f"), INT, row(3));
    Files.writeString(partition.resolve("_SUCCESS"), "x");
    Files.createFile(partition.resolve("empty"));
    Files.delete(addPartition(PARQUET, "2"));
    Path failed = Files.createDirectories(home.resolve("_temporary"));
    Files.setLastModifiedTime(failed, FileTime.from(Instant.now().minus(Duration.ofDays(2))));

    assertThat(rows(CONVERT).get(0)).contains("No partition is registered for p=9");
    assertThat(read()).containsExactly("1, 1");
  }

  @Test
  void sparksOwnSchemaAndPathCount() throws Exception {
    Table table = define(ORC, "col array<string>", "");
    table.getSd().setLocation("file:" + home + "-__PLACEHOLDER__");
    table.getSd().getSerdeInfo().putToParameters("path", "file:" + home);
    table.putToParameters("spark.sql.sources.provider", "parquet");
    table.putToParameters(
        "spark.sql.sources.schema",
        "{\"type\":\"struct\",\"fields\":[{\"name\":\"N\",\"type\":\"long\",\"metadata\":{}}]}");
    client.create_table(table);
    parquet(home.resolve("f"), "optional int64 N;", row(1L));
    sql(CONVERT);

    assertThat(read(Expressions.equal("N", 1))).containsExactly("1");
    assertThat(stored().getParameters()).doesNotContainKey("spark.sql.sources.provider");
    sql(CONVERT_BACK);
    assertThat(stored().getSd().getLocation()).isEqualTo(table.getSd().getLocation());
    assertThat(tree()).containsExactly("f");
  }

  @Test
  void avrosOwnSchemaCountsWithItsDefaults() throws Exception {
    Table table = define(AVRO, "stale string", "");
    String both = AVRO_INT + ",{'name':'unit','type':'string','default':'kg'}";
    table.putToParameters("avro.schema.literal", avroSchema(both));
    client.create_table(table);
    avro(home.resolve("new"), both, "{'n':1,'unit':'g'}");
    Path old = avro(home.resolve("old"), AVRO_INT, "{'n':2}");
    assertRefused("it lacks the column unit");

    Files.delete(old);
    sql(CONVERT);
    assertThat(read()).containsExactly("1, g");
  }

  @Test
  void renamedOrcColumnsNeedTheTablesWord() throws Exception {
    create(ORC, "n int; renamed int", "");
    orc(home.resolve("f"), "n:int,old:int", row(1, 2));
    assertRefused("orc.force.positional.evolution");

    Table table = stored();
    table.putToParameters("orc.force.positional.evolution", "true");
    client.alter_table(db, "t", table);
    Path swapped = orc(home.resolve("g"), "renamed:int,n:int", row(3, 4));
    assertRefused("by its position");

    Files.delete(swapped);
    sql(CONVERT);
    assertThat(read()).containsExactly("1, 2");
  }

  /** Writes the table's one file. */
  interface Content {
    void write(Path file) throws IOException;
  }

  static Stream<Arguments> badParquet() {
    Map<String, String> spark2 = Map.of("org.apache.spark.version", "2.4.8");
    return Stream.of(
        bad(PARQUET, "n int", "stored as INT64", it -> parquet(it, "optional int64 n;", row(1L))),
        bad(
            PARQUET,
            "n string",
            "stored as BINARY",
            it -> parquet(it, "optional binary n;", row("a"))),
        bad(
            PARQUET,
            "n decimal(9,3)",
            "DECIMAL(9,2)",
            it -> parquet(it, "optional int32 n (DECIMAL(9,2));", row(1))),
        bad(
            PARQUET,
            "n timestamp",
            "MILLIS",
            it -> parquet(it, "optional int64 n (TIMESTAMP_MILLIS);", row(1L))),
        bad(
            PARQUET,
            "n timestamp",
            "nanoseconds",
            it -> parquet(it, "optional int96 n;", row(int96("2020-01-01T00:00:00.000000001")))),
        bad(
            PARQUET,
            "n timestamp",
            "calendar",
            it ->
                parquet(
                    it,
                    "optional int96 n;",
                    file -> file.withExtraMetaData(spark2),
                    row(int96("1850-01-01T00:00")))),
        bad(
            PARQUET,
            "n date",
            "calendar",
            it ->
                parquet(
                    it,
                    "optional int32 n (DATE);",
                    file -> file.withExtraMetaData(spark2),
                    row(0),
                    row(YEAR_1500))),
        bad(PARQUET, "n int", "field ids", it -> parquet(it, "optional int32 n = 7;", row(1))),
        bad(
            PARQUET,
            "n int",
            "two columns named n",
            it -> parquet(it, INT + "optional int32 N;", row(1, 2))),
        bad(PARQUET, "x int", "none of the table's columns", it -> parquet(it, INT, row(1))),
        bad(PARQUET, "n int", "not a Parquet file", it -> orc(it, "n:int", row(1))),
        bad(PARQUET, "n int", "subdirectory", it -> parquet(it.resolve("deeper"), INT, row(1))),
        bad(
            PARQUET,
            "n int",
            "Delta Lake",
            it -> Files.createDirectory(it.resolveSibling("_delta_log"))));
  }

  static Stream<Arguments> badOrcAndAvro() {
    return Stream.of(
        bad(ORC, "n bigint", "stored as smallint", it -> orc(it, "n:smallint", row(1))),
        bad(ORC, "n string", "stored as char(3)", it -> orc(it, "n:char(3)", row("a"))),
        bad(ORC, "n int", "_col0", it -> orc(it, "_col0:int", row(1))),
        bad(ORC, "n date", "calendar", it -> orc(it, "n:date", row(YEAR_1500))),
        bad(
            ORC,
            "n array<timestamp>",
            "nanoseconds",
            it ->
                orc(
                    it,
                    "n:array<timestamp>",
                    row(row("2020-01-01T00:00:00", "2020-01-01T00:00:00.000000001")))),
        bad(ORC, "n int", "cannot be read as ORC", it -> Files.writeString(it, "1,2,3\n4,5,6\n")),
        bad(
            AVRO,
            "n date",
            "calendar",
            it ->
                avro(
                    it,
                    "{'name':'n','type':{'type':'int','logicalType':'date'}}",
                    "{'n':" + YEAR_1500 + "}")),
        bad(
            AVRO,
            "n timestamp",
            "timestamp-millis",
            it ->
                avro(
                    it,
                    "{'name':'n','type':{'type':'long','logicalType':'timestamp-millis'}}",
                    "{'n':1}")),
        bad(
            AVRO,
            "n int",
            "its end is missing",
            it -> {
              byte[] whole = Files.readAllBytes(avro(it, AVRO_INT, "{'n':1}"));
              Files.write(it, Arrays.copyOf(whole, whole.length - 3));
            }));
  }

  @ParameterizedTest(name = "{0} {1}: {2}")
  @MethodSource({"badParquet", "badOrcAndAvro"})
  void refusesAFile(FileFormat format, String column, String reason, Content content)
      throws Exception {
    create(format, column, "");
    content.write(home.resolve("file"));
    assertThat(refusal(CONVERT + " DRY RUN")).contains(reason, home.toString());
    assertRefused(reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          n char(3)                | comment                             | x     | pad a CHAR
          n uniontype<int,string>  | comment                             | x     | which Iceberg lacks
          n struct<a:int,A:int>    | comment                             | x     | n.a and n.A collide
          n int                    | spark.sql.sources.provider          | delta | data source delta
          n int                    | spark.sql.sources.schema.numBuckets | 4     | bucketed
          n int                    | storage_handler                     | HBase | storage_handler
          n int                    | transactional                       | true  | ACID
          """)
  void refusesADefinition(String column, String parameter, String value, String reason)
      throws Exception {
    Table table = define(ORC, column, "");
    table.getSd().setOutputFormat("org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat");
    table.setParameters(Map.of(parameter, value));
    client.create_table(table);
    assertRefused(reason);
  }

  @ParameterizedTest
  @CsvSource({
    "int,1.5",
    "tinyint,300",
    "date,2023-02-29",
    "boolean,yes",
    "'decimal(3,1)',1.25",
    "timestamp,noon"
  })
  void refusesAPartitionValue(String type, String value) throws Exception {
    create(PARQUET, "n int", "p " + type);
    addPartition(PARQUET, value);
    assertRefused("in the partition p=" + value + ", the value '" + value + "'");
  }

  @Test
  void partitionValuesOfEveryType() throws Exception {
    create(PARQUET, "n int", "b boolean; d decimal(5,2); at timestamp; f double; l bigint");
    parquet(
        addPartition(PARQUET, "TRUE", "1.5", "2024-01-02 03:04:05.6", "1e3", "+7").resolve("f"),
        INT,
        row(1));
    sql(CONVERT);
    assertThat(read()).containsExactly("1, true, 1.50, 2024-01-02T03:04:05.600, 1000.0, 7");
  }

  @Test
  void refusesPartitionsThatShareFilesOrAreFiles() throws Exception {
    create(PARQUET, "n int", "p int");
    Path file = parquet(addPartition(PARQUET, "1").resolve("f"), INT, row(1));
    addPartition(client, PARQUET, file.getParent(), "2");
    assertRefused("two of its partitions share");

    Partition second = client.get_partition_by_name(db, "t", "p=2");
    second.getSd().setLocation("file:" + file);
    client.alter_partition(db, "t", second);
    assertRefused("is a file, not a directory");
  }

  private static Arguments bad(FileFormat format, String column, String reason, Content content) {
    return Arguments.of(format, column, reason, content);
  }

  private void assertRefused(String reason) throws Exception {
    Table before = stored();
    List<String> files = tree();
    assertThat(refusal(CONVERT)).contains(db + ".t cannot be converted to Iceberg", reason);
    assertThat(stored()).isEqualTo(before);
    assertThat(tree()).isEqualTo(files);
  }
}

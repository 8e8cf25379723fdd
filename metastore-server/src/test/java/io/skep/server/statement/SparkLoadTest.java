package io.skep.server.statement;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.core.Replica;
import io.skep.schema.TestPostgres;
import io.skep.server.TestServer;
import io.skep.server.upkeep.Engine;
import io.skep.server.upkeep.LockFreeOperations;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On a real cluster. scripts/test spark-loads runs it. */
@EnabledIfEnvironmentVariable(named = "SKEP_TEST_SPARK_HOME", matches = ".+")
@Timeout(600)
class SparkLoadTest {
  private static final int FILES = 12;
  private static final int ROWS = 60_000;
  private static final String COLUMNS =
      "(id BIGINT NOT NULL, name STRING, price DECIMAL(9,2) CONSTRAINT up CHECK (price >= 0), day DATE, origin STRING DEFAULT 'shop') PARTITIONED BY (month(day))";

  private static SparkCluster spark;
  private static TestServer server;
  @TempDir static Path directory;

  @BeforeAll
  static void start() throws Exception {
    String home = System.getenv("SKEP_TEST_SPARK_HOME");
    spark = new SparkCluster(home, Files.createDirectory(directory.resolve("spark")));
    // Every task that is slower than the median gets a twin.
    Path properties =
        Files.writeString(
            directory.resolve("spark.conf"),
            """
        spark.driver.host 127.0.0.1
        spark.driver.bindAddress 127.0.0.1
        spark.driver.extraJavaOptions -XX:TieredStopAtLevel=1
        spark.executor.memory 600m
        spark.ui.enabled false
        spark.speculation true
        spark.speculation.quantile 0.1
        spark.speculation.multiplier 0.1
        spark.speculation.minTaskRuntime 1ms
        spark.speculation.efficiency.enabled false
        """);
    server =
        TestServer.with(
            directory,
            Map.of(
                "skep.load.spark.master",
                spark.master,
                "skep.load.spark.home",
                home,
                "skep.load.spark.properties",
                "" + properties,
                "skep.optimize.spark.from.megabytes",
                "1",
                "skep.load.spark.task.megabytes",
                "1"));
    for (int file = 0; file < FILES; file++) {
      StringBuilder text = new StringBuilder("id,name,price,day\n\n");
      for (int id = file * ROWS; id < (file + 1) * ROWS; id++) {
        text.append("%d,\"né, %d\",%d.25,2024-0%d-15\n".formatted(id, id, id % 1000, 1 + id % 3));
      }
      server.land("good/%02d.csv".formatted(file), text.toString());
      server.land(
          "mixed/%02d.csv".formatted(file),
          text + (file % 5 == 3 ? "bee,x,1,2024-01-01\n7,x,-1,2024-01-01\n" : ""));
    }
    server.land("mixed/more.jsonl", "{\"id\": -1, \"day\": \"2024-05-01\"}\n");
  }

  @AfterAll
  static void stop() {
    server.close();
    spark.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"continue", "skip_file", "abort"})
  void bothEnginesGiveTheSameTableHistoryAndErrors(String onError) throws Exception {
    List<List<String>> outcomes = new ArrayList<>();
    for (String engine : List.of("local", "spark")) {
      String table = engine + "_" + onError;
      String load = submit(table, "mixed", "ENGINE '%s', ON_ERROR '%s'".formatted(engine, onError));
      List<String> outcome = new ArrayList<>(List.of(end(load), "" + rows(table).hashCode()));
      Stream.of(
              "SELECT records, rejected_records, files_loaded, files_skipped, error, replace(notes, load_id, '') FROM loads",
              "SELECT record_number, file_name, line_number, reason, record FROM rejected_records",
              "SELECT file_name, state, records, rejected_records, first_error, content_hash FROM load_files",
              "SELECT file_name, line_number, column_name, value, reason FROM load_errors")
          .forEach(
              query ->
                  outcome.addAll(
                      server.rows(query + " WHERE load_id = '" + load + "' ORDER BY 1, 2")));
      outcomes.add(outcome);
      awaitNoOrphans(table);
    }

    assertThat(outcomes.get(1)).isEqualTo(outcomes.get(0)).anyMatch(line -> line.contains("bee"));
    assertThat(outcomes.get(1).get(0)).isEqualTo(onError.equals("abort") ? "FAILED" : "SUCCEEDED");
    assertThat(rows("spark_" + onError))
        .hasSize(
            Map.of("continue", FILES * ROWS + 1, "skip_file", (FILES - 2) * ROWS + 1, "abort", 0)
                .get(onError));
  }

  @Test
  void retryTakesOnlyWhatWasRejected() throws Exception {
    String load = submit("retried", "mixed", "ENGINE 'spark', ON_ERROR 'continue'");
    assertThat(end(load)).isEqualTo("SUCCEEDED");

    String retry = "RETRY LOAD '%s' (NULL_IF ('-1'))".formatted(load);
    assertThat(server.rows(retry).get(0)).startsWith("2|2|2|0|");
    assertThat(server.rows(retry).get(0)).startsWith("0|2|0|2|");
    assertThat(rows("retried")).hasSize(FILES * ROWS + 3);
  }

  @Test
  void aTableIsCreatedAndEvolvedOnSpark() throws Exception {
    server.land("made/a.csv", "Total ($),day\n1.50,03/04/2024\n");
    server.land("made/b.csv", "Total ($),day\n2.25,25/04/2024\n");
    server.sql("CREATE TABLE made AS SELECT * FROM '@landing/made' (ENGINE 'spark')");
    server.land("made/c.csv", "Total ($),coupon\n3.75,SPRING\n");
    server.sql("COPY INTO made FROM '@landing/made' (ENGINE 'spark', ON_COLUMN_MISMATCH 'evolve')");

    assertThat(server.rows("SELECT * FROM default.made"))
        .containsExactlyInAnyOrder(
            "1.5|2024-04-03|null", "2.25|2024-04-25|null", "3.75|null|SPRING");
    awaitNoOrphans("made");
  }

  @Test
  void shapesRowsAsTheServerDoes() throws Exception {
    server.land("shaped/a.json", "{\"rows\": [{\"o\": {\"n\": 2}, \"t\": \"2024-07-01 12:00\"}]}");
    server.land("shaped/b.csv", "o,t\n,x\n\"{\"\"n\"\": 3}\",2024-01-01\nThe end\n");
    server.sql("CREATE TABLE shaped (n INT, place INT, t TIMESTAMP WITH TIME ZONE)");

    server.sql(
        """
        COPY INTO shaped FROM (
          SELECT *, o.n * 2 AS n, METADATA$FILE_ROW_NUMBER AS place
          FROM '@landing/shaped' WHERE o.n > 0
        ) (ENGINE 'spark', RECORD_PATH 'rows', SKIP_FOOTER 1, TIME_ZONE 'Europe/Oslo')
        """);

    assertThat(server.rows("SELECT * FROM default.shaped LIMIT 5"))
        .containsExactlyInAnyOrder(
            "4|1|2024-07-01T10:00:00+00:00", "6|2|2023-12-31T23:00:00+00:00");
  }

  @Test
  void keysHoldAcrossTasks() throws Exception {
    server.sql("CREATE TABLE keyed" + COLUMNS.replace("NOT NULL", "PRIMARY KEY ENABLE"));
    String copy = "COPY INTO keyed FROM '@landing/%s' (ENGINE 'spark', ON_ERROR 'continue')";
    server.land("more/a.csv", "id,name\n-1,first\n5,again\n");
    server.land("more/b.csv", "id,name\n-1,later\n");

    assertThat(server.rows(copy.formatted("good")).get(0))
        .startsWith(FILES * ROWS + "|0|")
        .doesNotContain("ran on the server");
    assertThat(server.rows(copy.formatted("more")).get(0))
        .startsWith("1|2|")
        .contains("ran on the server");
    assertThat(rows("keyed")).hasSize(FILES * ROWS + 1);
    awaitNoOrphans("keyed");
  }

  @Test
  void foldersThatSparkWroteFillTheirColumnsOnBothEngines() throws Exception {
    String write =
        """
        CREATE TABLE in_%1$s USING %1$s OPTIONS (header true) PARTITIONED BY (day, `Town Name`, seen, rate, spare)
        LOCATION '%2$s/landing/folders/%1$s' AS SELECT *, 0 AS spare FROM VALUES
          (1, DATE '2026-01-01', 'Zürich/a=b 5%% +:', TIMESTAMP '2026-01-01 10:30:00.5', 1.234),
          (2, NULL, NULL, NULL, NULL) AS t (id, day, `Town Name`, seen, rate);
        """;
    spark.sql(
        Stream.of("csv", "json", "parquet")
            .map(format -> write.formatted(format, directory))
            .collect(joining()));

    for (String engine : List.of("local", "spark")) {
      String table = "folders_" + engine;
      server.sql(
          "CREATE TABLE %s (id INT, day DATE, town_name STRING, seen TIMESTAMP, rate DECIMAL(5, 3)) PARTITIONED BY (day)"
              .formatted(table));

      assertThat(
              server.rows(
                  "COPY INTO %s FROM '@landing/folders' (ENGINE '%s')".formatted(table, engine)))
          .singleElement()
          .asString()
          .contains("fill no column: spare= (in @landing/folders/csv/", "and 5 more files)");
      assertThat(rows(table))
          .hasSize(6)
          .containsOnly(
              "Record(1, 2026-01-01, Zürich/a=b 5% +:, 2026-01-01T10:30:00.500, 1.234)",
              "Record(2, null, null, null, null)");
    }
  }

  @Test
  void aLargeOptimizeRunsOnSparkAndKeepsDeletesAndLineage() throws Exception {
    server.sql("CREATE TABLE big " + COLUMNS + " TBLPROPERTIES ('format-version' = '3')");
    server.sql("COPY INTO big FROM '@landing/good' (ENGINE 'local')");
    Engine engine =
        new Engine(new BaseTable(new LockFreeOperations(server.thrift(), "default", "big"), "big"));
    engine.tasks().forEach(task -> engine.deletePositions(task.file(), 0, 5));
    engine.deleteKey(engine.row(300L, null, null, LocalDate.of(2024, 1, 15)));
    int before = engine.rows().hashCode();

    server.sql("OPTIMIZE TABLE big");

    assertThat(engine.tasks())
        .hasSize(3)
        .allMatch(
            task -> task.file().location().contains("skep-task-") && task.deletes().isEmpty());
    assertThat(engine.rows().hashCode()).isEqualTo(before);
  }

  @Test
  void grownFileLoadsItsNewRecordsAndCanBeUndone() throws Exception {
    server.sql("CREATE TABLE grown (id INT)");
    String copy = "COPY INTO grown FROM '@landing/grown' (ENGINE 'spark')";
    server.land("grown/log.csv", "id\n1");
    String first = server.rows(copy).get(0).split("\\|")[4];
    server.land("grown/log.csv", "id\n1\n2\n");
    server.sql(copy);
    assertThat(rows("grown")).containsExactly("Record(1)", "Record(2)");

    server.sql("UNDO LOAD '" + first + "'");
    assertThat(rows("grown")).containsExactly("Record(2)");
    server.sql(copy);
    assertThat(rows("grown")).containsExactly("Record(1)", "Record(2)");
  }

  @Test
  void killedWorkerDoublesNoRow() throws Exception {
    String load = submitAndAwaitFiles("lost_worker");

    spark.killWorker();

    assertLoadedOnce("lost_worker", load);
    spark.addWorker();
  }

  @Test
  void killedDriverDoublesNoRow() throws Exception {
    String load = submitAndAwaitFiles("lost_driver");

    SparkCluster.kill(driver().orElseThrow());

    assertLoadedOnce("lost_driver", load);
    assertThat(
            TestPostgres.value(
                server.databaseUrl(), "SELECT attempt FROM skep.loads WHERE id = '" + load + "'"))
        .isEqualTo("2");
    assertThat(server.rows("COPY INTO lost_driver FROM '@landing/good' (ENGINE 'spark')").get(0))
        .startsWith("0|");
  }

  @Test
  void cancelledLoadEndsItsDriverAndLeavesNothing() throws Exception {
    String load = submitAndAwaitFiles("cancelled");

    server.sql("CANCEL LOAD '" + load + "'");

    assertThat(end(load)).isEqualTo("CANCELLED");
    await(() -> driver().isEmpty());
    assertThat(rows("cancelled")).isEmpty();
    awaitNoOrphans("cancelled");
  }

  private static void assertLoadedOnce(String table, String load) throws Exception {
    assertThat(end(load)).isEqualTo("SUCCEEDED");
    List<String> rows = rows(table);
    assertThat(rows.size()).isEqualTo(FILES * ROWS).isEqualTo(Set.copyOf(rows).size());
    assertThat(open(table).snapshots()).hasSize(1);
    awaitNoOrphans(table);
  }

  private static String submit(String table, String path, String options) {
    server.sql("CREATE TABLE " + table + COLUMNS);
    server.sql("COPY INTO %s FROM '@landing/%s' (%s, WAIT false)".formatted(table, path, options));
    return server.rows("SELECT load_id FROM loads WHERE table_name = '" + table + "'").get(0);
  }

  /** Returns when some tasks have written and others have not. */
  private static String submitAndAwaitFiles(String table) throws InterruptedException {
    String load = submit(table, "good", "ENGINE 'spark'");
    await(() -> onDisk(table).size() > 6);
    assertThat(state(load)).isEqualTo("RUNNING");
    return load;
  }

  private static Optional<ProcessHandle> driver() {
    return ProcessHandle.current()
        .children()
        .filter(child -> child.info().commandLine().orElse("").contains("SparkSubmit"))
        .findAny();
  }

  private static String end(String load) throws InterruptedException {
    await(() -> !state(load).matches("QUEUED|RUNNING"));
    return state(load);
  }

  private static String state(String load) {
    return TestPostgres.value(
        server.databaseUrl(), "SELECT state FROM skep.loads WHERE id = '" + load + "'");
  }

  /** Makes the second sweep due, for what a dying executor wrote after the first. */
  private static void awaitNoOrphans(String table) throws Exception {
    Set<Path> committed = new HashSet<>();
    try (CloseableIterable<FileScanTask> tasks = open(table).newScan().planFiles()) {
      tasks.forEach(task -> committed.add(Replica.path(task.file().location())));
    }
    await(
        () -> {
          TestPostgres.execute(server.databaseUrl(), "UPDATE skep.load_outputs SET due_at = now()");
          return TestPostgres.value(server.databaseUrl(), "SELECT count(*) FROM skep.load_outputs")
              .equals("0");
        });
    assertThat(onDisk(table)).isEqualTo(committed);
  }

  private static Set<Path> onDisk(String table) {
    File[] homes =
        directory
            .resolve("warehouse")
            .toFile()
            .listFiles(file -> file.getName().startsWith(table + "-"));
    return dataFiles(homes[0]).collect(toSet());
  }

  private static Stream<Path> dataFiles(File file) {
    return file.getName().endsWith(".parquet")
        ? Stream.of(file.toPath())
        : Stream.ofNullable(file.listFiles()).flatMap(Stream::of).flatMap(SparkLoadTest::dataFiles);
  }

  private static List<String> rows(String table) throws IOException {
    List<String> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = IcebergGenerics.read(open(table)).build()) {
      records.forEach(row -> rows.add(row.toString()));
    }
    Collections.sort(rows);
    return rows;
  }

  private static BaseTable open(String table) {
    String pointer =
        server
            .rows(
                "SELECT property_value FROM table_properties WHERE property_name = 'metadata_location' AND table_name = '"
                    + table
                    + "'")
            .get(0);
    return new BaseTable(
        new StaticTableOperations(pointer, new HadoopFileIO(new Configuration())), table);
  }

  private static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(100);
    }
  }
}

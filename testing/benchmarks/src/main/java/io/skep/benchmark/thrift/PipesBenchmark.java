package io.skep.benchmark.thrift;

import io.skep.benchmark.harness.HttpApi;
import io.skep.benchmark.harness.Report;
import io.skep.benchmark.harness.Testbed;
import io.skep.benchmark.harness.ThriftConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Client;
import org.apache.thrift.TException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "pipes",
    description = "Time Thrift calls while idle pipes poll, and while they are paused.")
public final class PipesBenchmark implements Callable<Integer> {
  private static final int FILES_PER_PIPE = 20;

  /** The default EVERY, so that each such pipe polls once in a turn. */
  private static final Duration TURN = Duration.ofSeconds(10);

  @Option(
      names = "--pipes",
      defaultValue = "100",
      description = "How many. Default: ${DEFAULT-VALUE}.")
  int pipes;

  @Option(
      names = "--rounds",
      defaultValue = "4",
      description = "Turns of 10 s for each row, after one to warm up. Default: ${DEFAULT-VALUE}.")
  int rounds;

  /** The pipes whose names have the prefix run in this row's turns, and all others are paused. */
  private record Row(String title, String prefix, List<Long> reads, List<Long> writes) {
    Row(String title, String prefix) {
      this(title, prefix, new ArrayList<>(), new ArrayList<>());
    }
  }

  @Override
  public Integer call() throws Exception {
    Testbed testbed = new Testbed();
    System.out.println(testbed.describe());
    Path landing = testbed.temporaryDirectory();
    Testbed.Skep skep = testbed.startSkep("pipes", Map.of(), "skep.source.landing.uri=" + landing);
    createPipes(skep.http(), landing);
    Client client = new ThriftConnection(skep.thrift()).client();
    Fixtures fixtures = new Fixtures(client, testbed.temporaryDirectory(), "sales");
    fixtures.create(fixtures.define("orders"));

    List<Row> rows =
        List.of(
            new Row("All paused", ""),
            new Row(pipes + " idle pipes", "usual"),
            new Row(pipes + " idle pipes, EVERY 1 SECOND", "eager"));
    for (int round = 0; round <= rounds; round++) {
      for (Row row : rows) {
        if (round == 1) {
          row.reads().clear();
          row.writes().clear();
        }
        alterAll(skep.http(), row.prefix(), "RESUME");
        takeTurn(client, fixtures, row);
        alterAll(skep.http(), row.prefix(), "PAUSE");
      }
    }
    if (!skep.http()
        .sql(
            "SELECT 1 FROM loads WHERE pipe_name IS NOT NULL UNION SELECT 1 FROM pipes WHERE last_error IS NOT NULL OR last_listed_at IS NULL")
        .isEmpty()) {
      throw new IllegalStateException("A pipe has loaded, has failed or has never polled");
    }
    report("Get a table", rows, Row::reads);
    report("Alter a table", rows, Row::writes);
    return ExitCode.OK;
  }

  /** Each table has its own folder, whose files are loaded, and a pipe for each row. */
  private void createPipes(HttpApi http, Path landing) throws IOException, InterruptedException {
    for (int i = 0; i < pipes; i++) {
      Path folder = Files.createDirectory(landing.resolve("t" + i));
      for (int file = 0; file < FILES_PER_PIPE; file++) {
        Files.writeString(folder.resolve(file + ".csv"), "n\n" + file + "\n");
      }
      String copy = "COPY INTO t%1$d FROM '@landing/t%1$d'".formatted(i);
      http.sql("CREATE TABLE t%d (n INT)".formatted(i));
      http.sql(copy);
      http.sql("CREATE PIPE usual%d AS %s".formatted(i, copy));
      http.sql("CREATE PIPE eager%d EVERY 1 SECOND AS %s".formatted(i, copy));
    }
    alterAll(http, "usual", "PAUSE");
    alterAll(http, "eager", "PAUSE");
  }

  private void alterAll(HttpApi http, String prefix, String verb)
      throws IOException, InterruptedException {
    for (int i = 0; i < pipes && !prefix.isEmpty(); i++) {
      http.sql("ALTER PIPE " + prefix + i + " " + verb);
    }
  }

  /** A resumed pipe polls at once, so the turn starts a little later, to hold its next poll. */
  private static void takeTurn(Client client, Fixtures fixtures, Row row)
      throws TException, InterruptedException {
    Thread.sleep(2_000);
    long end = System.nanoTime() + TURN.toNanos();
    for (long start = System.nanoTime(); start < end; start = System.nanoTime()) {
      Table table = fixtures.get(client, "orders");
      long read = System.nanoTime();
      table.putToParameters("turn", String.valueOf(read));
      client.alter_table(fixtures.database, "orders", table);
      row.reads().add(read - start);
      row.writes().add(System.nanoTime() - read);
    }
  }

  private static void report(String call, List<Row> rows, Function<Row, List<Long>> nanos) {
    Report.heading(call);
    Report.table("Median µs", "Ratio", "Mean µs", "Ratio", "99th percentile µs", "Ratio");
    double[] paused = micros(nanos.apply(rows.get(0)));
    for (Row row : rows) {
      double[] own = micros(nanos.apply(row));
      List<String> cells = new ArrayList<>(List.of(row.title()));
      for (int i = 0; i < own.length; i++) {
        cells.add(Report.count(Math.round(own[i])));
        cells.add(Report.number(own[i] / paused[i]));
      }
      Report.cells(cells.toArray(String[]::new));
    }
  }

  private static double[] micros(List<Long> nanos) {
    double[] sorted = nanos.stream().mapToDouble(it -> it / 1000.0).sorted().toArray();
    return new double[] {
      sorted[sorted.length / 2],
      Arrays.stream(sorted).average().orElseThrow(),
      sorted[sorted.length * 99 / 100]
    };
  }
}

package io.skep.benchmark.upkeep;

import io.skep.benchmark.harness.PeerProcess;
import io.skep.benchmark.harness.Report;
import io.skep.benchmark.harness.Testbed;
import io.skep.benchmark.harness.Testbed.Skep;
import io.skep.benchmark.harness.Timed;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "upkeep",
    description = "Run OPTIMIZE, VACUUM and CONVERT beside Spark's Iceberg procedures.")
public final class UpkeepBenchmark implements Callable<Integer> {
  private static final double WARM_UP_SHARE = 0.1;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "MEASURE",
      description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
  List<Measure> measures = List.of(Measure.values());

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      description = "Multiplies the files, rows, snapshots or partitions. Default: 1.")
  double scale = 1;

  @Option(
      names = "--threads",
      paramLabel = "COUNT",
      description = "For both. Default: one for each core.")
  int threads = Runtime.getRuntime().availableProcessors();

  @Override
  public Integer call() throws Exception {
    if (!(scale > 0) || threads < 1) {
      System.err.println("--scale must be above 0, and --threads at least 1.");
      return ExitCode.USAGE;
    }
    Testbed testbed = new Testbed();
    System.out.printf("%s, %d threads%n", testbed.describe(), threads);
    Skep skep =
        testbed.startSkep(
            "skep",
            Map.of("SKEP_JAVA_OPTS", "-Xmx1g", "SKEP_LOAD_THREADS", String.valueOf(threads)));
    Inputs inputs = new Inputs(skep, testbed.temporaryDirectory());
    Report.progress("Starting Spark...");
    PeerProcess spark = new PeerProcess("spark-procedures", testbed, skep.thrift(), threads);
    Report.table(spark.name(), "Skep", "Ratio", "Spark's files", "Skep's files");
    for (Measure measure : measures) {
      Report.progress("Warming up on " + measure + "...");
      compare(measure, measure.size(scale * WARM_UP_SHARE), skep, spark, inputs);
      Report.progress("Measuring " + measure + "...");
      Report.cells(compare(measure, measure.size(scale), skep, spark, inputs));
    }
    return ExitCode.OK;
  }

  /** Each side gets a table of its own, and both must be left with the same rows. */
  private String[] compare(Measure measure, int size, Skep skep, PeerProcess spark, Inputs inputs)
      throws Exception {
    Inputs.Twins tables = inputs.build(measure, size);
    inputs.awaitQuiet();
    Timed<?> ours = Timed.once(() -> skep.http().sql(measure.statement(tables.skep())));
    // Checked at once, so that no work that Skep leaves for later goes uncounted.
    long ourFiles = inputs.filesOnDisk(tables.skep());
    inputs.awaitQuiet();
    Timed<?> theirs = Timed.once(() -> ask(spark, measure.procedure(tables.spark(), threads)));

    String content = "SELECT count(*), sum(hash(*)) FROM iceberg.";
    String rows = ask(spark, content + tables.skep());
    Report.requireEqual(
        measure + ", the rows", List.of(rows), List.of(ask(spark, content + tables.spark())));
    if (!rows.startsWith("[[" + tables.rows() + ",")) {
      throw new IllegalStateException(
          "%s: %d rows became %s".formatted(measure, tables.rows(), rows));
    }
    if (measure == Measure.EXPIRE) {
      Report.requireEqual(
          measure + ", the files on disk",
          List.of(Report.count(ourFiles)),
          List.of(Report.count(inputs.filesOnDisk(tables.spark()))));
    }
    return new String[] {
      measure.describe(size),
      Report.time(theirs),
      Report.time(ours),
      Report.number(theirs.millis() / ours.millis()),
      liveFiles(spark, tables.spark()),
      liveFiles(spark, tables.skep())
    };
  }

  private static String liveFiles(PeerProcess spark, String table) throws IOException {
    String count = ask(spark, "SELECT count(*) FROM iceberg.%s.data_files".formatted(table));
    return Report.count(Long.parseLong(count.replaceAll("\\D", "")));
  }

  private static String ask(PeerProcess spark, String sql) throws IOException {
    return spark.ask(Map.of("sql", sql));
  }
}

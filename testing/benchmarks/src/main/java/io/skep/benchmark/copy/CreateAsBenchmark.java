package io.skep.benchmark.copy;

import io.skep.benchmark.copy.Input.Kind;
import io.skep.benchmark.harness.Report;
import io.skep.benchmark.harness.Testbed;
import io.skep.benchmark.harness.Timed;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "copy-create",
    description = "Time previews of TPC-H lineitem, and CREATE TABLE AS beside COPY INTO.")
public final class CreateAsBenchmark implements Callable<Integer> {
  private static final int RUNS = 3;

  @Mixin CopyOptions options = new CopyOptions();

  @Option(
      names = "--input",
      split = ",",
      paramLabel = "KIND",
      description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
  List<Kind> inputs = List.of(Kind.values());

  @Override
  public Integer call() throws Exception {
    DataSet data = options.data();
    DataSet warmUp = options.warmUpData();
    Testbed testbed = new Testbed();
    System.out.printf("%s, %d threads%n", testbed.describe(), options.threads);
    Warehouse warehouse = new Warehouse(testbed, "skep", options, "");
    try (DuckDb reader = new DuckDb(options.threads, testbed.temporaryDirectory())) {
      Report.table("First preview", "DESCRIBE", "COPY INTO", "CREATE TABLE AS", "Ratio");
      for (Kind kind : inputs) {
        Input input = data.input(kind);
        String from = warehouse.from(input);
        Timed<?> preview = Timed.once(() -> warehouse.sql("SELECT * FROM " + from + " LIMIT 10"));
        Timed<?> describe = Timed.once(() -> warehouse.sql("DESCRIBE " + from));
        warehouse.load(warmUp.input(kind));
        warehouse.create(warmUp.input(kind));
        List<Timed<FileSet>> copies = new ArrayList<>();
        List<Timed<FileSet>> creations = new ArrayList<>();
        for (int run = 0; run < RUNS; run++) {
          copies.add(warehouse.load(input));
          creations.add(warehouse.create(input));
        }
        reader.verify("CREATE TABLE AS", input, creations.get(0).answer());
        Timed<FileSet> copy = Timed.median(copies);
        Timed<FileSet> creation = Timed.median(creations);
        Report.cells(
            kind + ": " + input.describe(),
            Report.time(preview),
            Report.time(describe),
            Report.time(copy),
            Report.time(creation),
            Report.number(creation.millis() / copy.millis()));
      }
    }
    return ExitCode.OK;
  }
}

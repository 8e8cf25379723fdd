package io.skep.benchmark.copy;

import io.skep.benchmark.copy.Input.Kind;
import io.skep.benchmark.harness.PeerProcess;
import io.skep.benchmark.harness.Report;
import io.skep.benchmark.harness.Testbed;
import io.skep.benchmark.harness.Timed;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "copy-into", description = "Load TPC-H lineitem with COPY INTO and with its peers.")
public final class CopyIntoBenchmark implements Callable<Integer> {
  enum Peer {
    DUCKDB,
    PYICEBERG,
    SPARK,
    NONE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Mixin CopyOptions options = new CopyOptions();

  @Option(
      names = "--input",
      split = ",",
      paramLabel = "KIND",
      description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
  List<Kind> inputs = List.of(Kind.values());

  @Option(
      names = "--peers",
      split = ",",
      paramLabel = "PEER",
      description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
  List<Peer> peers = List.of(Peer.values());

  @Option(
      names = "--runs",
      paramLabel = "COUNT",
      description = "Time each load this often, and print the median. Default: 1.")
  int runs = 1;

  @Override
  public Integer call() throws Exception {
    if (runs < 1) {
      System.err.println("--runs must be at least 1.");
      return ExitCode.USAGE;
    }
    DataSet data = options.data();
    DataSet warmUp = options.warmUpData();
    Testbed testbed = new Testbed();
    System.out.printf("%s, %d threads%n", testbed.describe(), options.threads);
    try (DuckDb duckDb = new DuckDb(options.threads, testbed.temporaryDirectory())) {
      List<Loader> started = start(testbed, duckDb);
      for (Kind kind : inputs) {
        List<Loader> loaders = started.stream().filter(it -> it.reads(kind.format)).toList();
        Report.progress("Warming up on " + kind + "...");
        inTurns(loaders, warmUp.input(kind), 1, duckDb);
        Input input = data.input(kind);
        Report.heading(kind + ": " + input.describe());
        report(loaders, inTurns(loaders, input, runs, duckDb));
      }
    }
    return ExitCode.OK;
  }

  /** Skep is the first. */
  private List<Loader> start(Testbed testbed, DuckDb duckDb) throws Exception {
    Warehouse warehouse = new Warehouse(testbed, "skep", options, "");
    List<Loader> loaders = new ArrayList<>(List.of(warehouse));
    for (Peer peer : peers) {
      if (peer == Peer.DUCKDB) {
        loaders.add(duckDb);
      } else if (peer != Peer.NONE) {
        Report.progress("Starting " + peer + "...");
        PeerProcess process =
            new PeerProcess(peer.toString(), testbed, warehouse.server().thrift(), options.threads);
        loaders.add(new PeerLoader(process, warehouse));
      }
    }
    return loaders;
  }

  /** Each loader's median. They take turns, so that a busy spell of the machine slows all alike. */
  private static List<Timed<FileSet>> inTurns(
      List<Loader> loaders, Input input, int rounds, DuckDb reader) throws Exception {
    Map<Loader, List<Timed<FileSet>>> loads = new LinkedHashMap<>();
    for (int round = 0; round < rounds; round++) {
      for (Loader loader : loaders) {
        Timed<FileSet> load = loader.load(input);
        reader.verify(loader.name(), input, load.answer());
        loads.computeIfAbsent(loader, key -> new ArrayList<>()).add(load);
      }
    }
    return loads.values().stream().map(Timed::median).toList();
  }

  private static void report(List<Loader> loaders, List<Timed<FileSet>> loads) {
    Report.table("Time", "Times Skep's", "Output", "Times Skep's", "Files");
    Timed<FileSet> skep = loads.get(0);
    for (int i = 0; i < loads.size(); i++) {
      Timed<FileSet> load = loads.get(i);
      Report.cells(
          loaders.get(i).name(),
          Report.time(load),
          Report.number(load.millis() / skep.millis()),
          Report.megabytes(load.answer().bytes()),
          Report.number((double) load.answer().bytes() / skep.answer().bytes()),
          Report.count(load.answer().count()));
    }
  }
}

package io.skep.benchmark;

import io.skep.benchmark.copy.CopyDataCommand;
import io.skep.benchmark.copy.CopyIntoBenchmark;
import io.skep.benchmark.copy.CopyMemoryBenchmark;
import io.skep.benchmark.copy.CreateAsBenchmark;
import io.skep.benchmark.growth.GrowthBenchmark;
import io.skep.benchmark.infoschema.InformationSchemaBenchmark;
import io.skep.benchmark.readers.ReadersBenchmark;
import io.skep.benchmark.rest.RestBenchmark;
import io.skep.benchmark.strain.Soak;
import io.skep.benchmark.strain.StrainBenchmark;
import io.skep.benchmark.thrift.FootprintBenchmark;
import io.skep.benchmark.thrift.PermissionsBenchmark;
import io.skep.benchmark.thrift.PipesBenchmark;
import io.skep.benchmark.thrift.ScaleBenchmark;
import io.skep.benchmark.thrift.ThriftBenchmark;
import io.skep.benchmark.upkeep.UpkeepBenchmark;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

@Command(
    name = "benchmark",
    description = "Measure Skep and its peers, on a throw-away PostgreSQL.",
    subcommands = {
      ThriftBenchmark.class,
      ScaleBenchmark.class,
      FootprintBenchmark.class,
      PermissionsBenchmark.class,
      PipesBenchmark.class,
      RestBenchmark.class,
      InformationSchemaBenchmark.class,
      GrowthBenchmark.class,
      StrainBenchmark.class,
      Soak.class,
      CopyIntoBenchmark.class,
      CreateAsBenchmark.class,
      CopyMemoryBenchmark.class,
      CopyDataCommand.class,
      ReadersBenchmark.class,
      UpkeepBenchmark.class
    })
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Main() {}

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Main()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }
}

package io.skep.benchmark.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.skep.benchmark.copy.Input.Kind;
import io.skep.benchmark.harness.Report;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Lineitem at one scale as every {@link Kind} of input. It is generated once, into a cache. */
final class DataSet {
  private static final int QUARTERS = 4;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Written last, so it also marks the set as complete. */
  private static final String CONTENTS = "contents.json";

  record Contents(Totals all, Totals firstQuarter) {}

  private final Path directory;
  private final Contents contents;

  private DataSet(Path directory) throws IOException {
    this.directory = directory;
    this.contents = JSON.readValue(directory.resolve(CONTENTS).toFile(), Contents.class);
  }

  static DataSet in(Path cache, BigDecimal scale, int smallFiles) throws Exception {
    Path directory =
        cache.resolve(
            "lineitem-%s-%d".formatted(scale.stripTrailingZeros().toPlainString(), smallFiles));
    if (Files.notExists(directory.resolve(CONTENTS))) {
      Report.progress("Generating " + directory + "...");
      generate(directory, scale.doubleValue(), smallFiles);
    }
    return new DataSet(directory);
  }

  Input input(Kind kind) throws IOException {
    if ((kind == Kind.ORC || kind == Kind.AVRO) && Files.notExists(onlyFile(directory, kind))) {
      Report.progress("Generating " + onlyFile(directory, kind) + "...");
      TypedFiles.convert(onlyFile(directory, Kind.PARQUET), onlyFile(directory, kind));
    }
    Totals totals =
        switch (kind) {
          case CSV, PARQUET, ORC, AVRO -> contents.all();
          case JSON, SMALL -> contents.firstQuarter();
        };
    return new Input(directory.resolve(kind.toString()), kind.format, totals);
  }

  /** The CSV file under several names, which take no space. */
  Input repeated(int copies) throws IOException {
    Path links = Files.createDirectories(directory.resolve("csv-times-" + copies));
    for (int i = 0; i < copies; i++) {
      Path link = links.resolve(i + ".csv");
      if (Files.notExists(link)) {
        Files.createLink(link, onlyFile(directory, Kind.CSV));
      }
    }
    return new Input(links, "csv", contents.all().times(copies));
  }

  private static void generate(Path directory, double scale, int smallFiles) throws Exception {
    for (Kind kind : Kind.values()) {
      Files.createDirectories(directory.resolve(kind.toString()));
    }
    List<Path> quarters = new ArrayList<>();
    List<Future<Totals>> writes = new ArrayList<>();
    for (int i = 1; i <= QUARTERS; i++) {
      int part = i;
      Path file = directory.resolve("quarter-" + part);
      quarters.add(file);
      FutureTask<Totals> write =
          new FutureTask<>(() -> Lineitem.write(scale, part, QUARTERS, file));
      writes.add(write);
      new Thread(write).start();
    }
    Totals all = Totals.NONE;
    for (Future<Totals> write : writes) {
      all = all.plus(write.get());
    }
    Contents contents = new Contents(all, writes.get(0).get());

    concatenate(quarters, onlyFile(directory, Kind.CSV));
    split(
        quarters.get(0),
        contents.firstQuarter().rows(),
        smallFiles,
        directory.resolve(Kind.SMALL.toString()));
    try (DuckDb duckDb = new DuckDb(Runtime.getRuntime().availableProcessors(), directory)) {
      duckDb.convertCsv(directory.resolve(Kind.CSV.toString()), onlyFile(directory, Kind.PARQUET));
      duckDb.convertCsv(directory.resolve(Kind.SMALL.toString()), onlyFile(directory, Kind.JSON));
    }
    for (Path quarter : quarters) {
      Files.delete(quarter);
    }
    JSON.writeValue(directory.resolve(CONTENTS).toFile(), contents);
  }

  private static Path onlyFile(Path directory, Kind kind) {
    return directory.resolve(kind.toString()).resolve("lineitem." + kind.format);
  }

  private static void concatenate(List<Path> parts, Path file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      out.write(Lineitem.HEADER.getBytes(UTF_8));
      for (Path part : parts) {
        Files.copy(part, out);
      }
    }
  }

  private static void split(Path part, long rows, int files, Path directory) throws IOException {
    try (BufferedReader lines = Files.newBufferedReader(part)) {
      long row = 0;
      for (int file = 1; file <= files; file++) {
        try (Writer out =
            Files.newBufferedWriter(
                directory.resolve(String.format(Locale.ROOT, "%05d.csv", file)))) {
          out.write(Lineitem.HEADER);
          for (; row < rows * file / files; row++) {
            out.write(lines.readLine() + "\n");
          }
        }
      }
    }
  }
}

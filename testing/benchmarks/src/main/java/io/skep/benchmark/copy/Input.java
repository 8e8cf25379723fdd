package io.skep.benchmark.copy;

import io.skep.benchmark.harness.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;

/** A directory of files in one format, which is also their extension. */
record Input(Path directory, String format, Totals totals) {
  enum Kind {
    CSV("csv"),
    JSON("json"),
    PARQUET("parquet"),
    ORC("orc"),
    AVRO("avro"),
    SMALL("csv");

    final String format;

    Kind(String format) {
      this.format = format;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  String describe() throws IOException {
    FileSet files = FileSet.below(directory, format);
    return "%s rows, %s in %s %s"
        .formatted(
            Report.count(totals.rows()),
            Report.megabytes(files.bytes()),
            Report.count(files.count()),
            files.count() == 1 ? "file" : "files");
  }
}

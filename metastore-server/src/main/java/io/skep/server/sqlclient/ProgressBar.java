package io.skep.server.sqlclient;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** One line of a terminal, drawn again and again. It fits 80 columns and needs no escape codes. */
record ProgressBar(PrintWriter terminal) {
  private static final int CELLS = 16;
  private static final int MAX_WIDTH = 79;
  private static final int PERCENT = 100;
  private static final int KIB = 1024;
  private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB");

  /** Draws a load from the fields of SHOW LOAD. */
  void draw(JsonNode load) {
    show(describe(load));
  }

  void erase() {
    show("");
  }

  static String describe(JsonNode load) {
    String state = load.path("state").asText();
    long total = load.path("bytes_total").asLong();
    if (state.equals("QUEUED") || total == 0) {
      return "["
          + " ".repeat(CELLS)
          + "] "
          + (state.equals("QUEUED")
              ? "queued"
              : load.has("job_id") ? "running" : "looking for files");
    }
    double share = Math.min(1, load.path("bytes_read").asDouble() / total);
    int filled = (int) (share * CELLS);
    return String.format(
        Locale.ROOT,
        "[%s%s] %3d%% of %s, %,d/%,d files, %,d rows",
        "#".repeat(filled),
        " ".repeat(CELLS - filled),
        (int) (share * PERCENT),
        size(total),
        load.path("files_read").asLong(),
        load.path("files_total").asLong(),
        load.path("records_read").asLong());
  }

  private static String size(long bytes) {
    double amount = (double) bytes;
    int unit = 0;
    for (; amount >= KIB && unit < UNITS.size() - 1; unit++) {
      amount /= KIB;
    }
    return String.format(Locale.ROOT, unit == 0 ? "%.0f %s" : "%.1f %s", amount, UNITS.get(unit));
  }

  private void show(String line) {
    terminal.print("\r" + (line + " ".repeat(MAX_WIDTH)).substring(0, MAX_WIDTH) + "\r");
    terminal.flush();
  }
}

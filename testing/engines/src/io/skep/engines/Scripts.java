package io.skep.engines;

import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs SQL scripts on an engine, and checks each {@link Step}. */
final class Scripts {
  static final String THRIFT_URI = System.getenv("THRIFT_URI");
  static final Path WAREHOUSE = Path.of(System.getenv("WAREHOUSE_DIR"));

  private static final String SKEP_PREFIX = "SKEP ";
  private static final String REPEATED = "MEANWHILE ";
  private static final String BESIDE = "BESIDE ";
  private static final int RUNS_BESIDE = 6;
  private static final PrintStream REPORT = System.out;

  private static Meanwhile meanwhile;
  private static String captured = "";
  private static CompletableFuture<Void> beside = CompletableFuture.completedFuture(null);

  private Scripts() {}

  /**
   * Ends the process, with status 1 if a script failed.
   *
   * @param scripts each is FILE:NAME, where NAME replaces <code>${name}</code> in the file
   */
  static void runAndExit(Callable<Engine> starter, String... scripts) {
    // Engines print their progress, and leave threads that would keep the process alive.
    System.setOut(System.err);
    boolean passed = true;
    try {
      Pattern only = Pattern.compile(System.getenv().getOrDefault("ONLY", ""));
      List<String> chosen =
          Stream.of(scripts)
              .filter(it -> only.matcher(it.substring(it.lastIndexOf('/') + 1)).find())
              .toList();
      if (chosen.isEmpty()) {
        throw new IllegalArgumentException("No script matches " + only);
      }
      Engine engine = starter.call();
      for (String script : chosen) {
        int colon = script.lastIndexOf(':');
        passed &= run(engine, Path.of(script.substring(0, colon)), script.substring(colon + 1));
      }
    } catch (Exception | Error e) {
      e.printStackTrace();
      REPORT.println("FAILED: " + e);
      passed = false;
    }
    System.exit(passed ? 0 : 1);
  }

  /** Stops at the first failure, since later statements build on earlier ones. */
  private static boolean run(Engine engine, Path file, String name) throws IOException {
    String script =
        Files.readString(file)
            .replace("${name}", name)
            .replace("${engine}", System.getenv("ENGINE"))
            .replace("${wall}", engine.timestampWithoutZone())
            .replace("${landing}", "file:" + System.getenv("LANDING_DIR"))
            .replace("${warehouse}", "file:" + WAREHOUSE);
    List<Step> steps = Step.parse(script);
    for (Step step : steps) {
      Optional<String> problem = check(engine, step);
      if (problem.isPresent()) {
        REPORT.printf(
            "FAILED %s:%d%n%s%n%s%n",
            file.getFileName(), step.line(), step.sql().indent(2).stripTrailing(), problem.get());
        return false;
      }
    }
    REPORT.printf("ok %s (%s): %d statements%n", file.getFileName(), name, steps.size());
    return true;
  }

  private static Optional<String> check(Engine engine, Step step) {
    List<String> errors = step.expected('!');
    String sql = step.sql().replace("${captured}", captured);
    try {
      if (sql.startsWith(REPEATED)) {
        meanwhile = new Meanwhile(sql.substring(REPEATED.length()));
        return Optional.empty();
      }
      if (sql.startsWith(BESIDE)) {
        beside = CompletableFuture.runAsync(() -> repeat(engine, sql.substring(BESIDE.length())));
        return Optional.empty();
      }
      List<String> rows =
          sql.startsWith(SKEP_PREFIX)
              ? askSkep(sql.substring(SKEP_PREFIX.length()))
              : engine.run(sql).stream().map(row -> String.join(" | ", row)).toList();
      step.expected('~').forEach(pattern -> capture(Pattern.compile(pattern), rows));
      return errors.isEmpty()
          ? checkRows(step, rows).or(() -> checkFiles(step))
          : Optional.of("It succeeded, but should have failed with " + errors);
    } catch (Exception | Error e) {
      // Hive reports a violated constraint as an Error.
      if (!errors.isEmpty() && errors.stream().allMatch(e.toString()::contains)) {
        return checkFiles(step);
      }
      e.printStackTrace();
      return Optional.of("It failed: " + e);
    }
  }

  private static void capture(Pattern pattern, List<String> rows) {
    rows.stream()
        .map(pattern::matcher)
        .filter(match -> match.groupCount() > 0 && match.find())
        .forEach(match -> captured = match.group(1));
  }

  private static void repeat(Engine engine, String sql) {
    try {
      for (int run = 0; run < RUNS_BESIDE; run++) {
        engine.run(sql);
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /** The lines of CSV that {@code skep sql} prints, less the header. */
  private static List<String> askSkep(String sql) throws IOException, InterruptedException {
    beside.join();
    if (meanwhile != null) {
      meanwhile.stop();
      meanwhile = null;
    }
    Process client =
        new ProcessBuilder(System.getenv("SKEP_COMMAND"), "sql", "--format=csv", sql).start();
    List<String> rows = client.inputReader().lines().skip(1).toList();
    if (client.waitFor() != 0) {
      throw new IOException(client.errorReader().lines().toList().toString());
    }
    return rows;
  }

  private static Optional<String> checkRows(Step step, List<String> rows) {
    List<String> lines = step.expected('=');
    List<String> expected = lines.stream().filter(line -> !line.isEmpty()).toList();
    if (!lines.isEmpty() && !rows.equals(expected)) {
      return Optional.of("Expected " + expected + ", but got " + rows);
    }
    return step.expected('~').stream()
        .filter(pattern -> rows.stream().noneMatch(Pattern.compile(pattern).asPredicate()))
        .findFirst()
        .map(pattern -> "No row matches " + pattern + " in " + rows);
  }

  private static Optional<String> checkFiles(Step step) {
    return step.expected('+').stream()
        .filter(path -> Files.notExists(WAREHOUSE.resolve(path)))
        .map(path -> path + " is missing")
        .findFirst()
        .or(
            () ->
                step.expected('-').stream()
                    .flatMap(glob -> findFile(glob).stream())
                    .map(path -> path + " is still there")
                    .findFirst());
  }

  private static Optional<Path> findFile(String glob) {
    if (!glob.contains("*")) {
      return Optional.of(Path.of(glob)).filter(path -> Files.exists(WAREHOUSE.resolve(path)));
    }
    PathMatcher matcher = WAREHOUSE.getFileSystem().getPathMatcher("glob:" + glob);
    try (Stream<Path> tree = Files.walk(WAREHOUSE)) {
      return tree.map(WAREHOUSE::relativize).filter(matcher::matches).findFirst();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

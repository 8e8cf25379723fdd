package io.skep.copy.remote;

import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.io.LocationProvider;

/**
 * Each run of a task writes into a directory of its own. The server notes them all before the job
 * starts, keeps those whose files it commits, and deletes the rest whole. So a task needs no
 * database, and one that is repeated, or outlives its driver, leaves nothing in the table.
 */
public final class TaskDirectories {
  /** Spark's usual four tries, each with a speculative copy. */
  static final int RUNS = 8;

  private static final Pattern NAME = Pattern.compile("/skep-task-[0-9a-f-]{36}-\\d+-\\d/");

  private TaskDirectories() {}

  public static boolean isDirectory(String location) {
    return location.endsWith("/");
  }

  /** The task directories that a file lies in. */
  public static Stream<String> around(String file) {
    return NAME.matcher(file).results().map(found -> file.substring(0, found.end()));
  }

  public static List<String> of(LocationProvider locations, UUID round, int task) {
    return IntStream.range(0, RUNS)
        .mapToObj(
            run -> locations.newDataLocation("skep-task-" + round + "-" + task + "-" + run) + "/")
        .toList();
  }
}

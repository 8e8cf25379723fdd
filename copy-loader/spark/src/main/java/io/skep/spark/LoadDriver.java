package io.skep.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map.Entry;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.CollectionAccumulator;

/**
 * What spark-submit runs. Its arguments are a directory with the files {@code job}, {@code jars}
 * and {@code task-N}, and the class that runs a task. It writes {@code report-N} as each task ends,
 * or else {@code failure}.
 */
public final class LoadDriver {
  private static final long POLL_MILLIS = 200;

  private final Path directory;
  private final Set<Integer> reported = new HashSet<>();

  private LoadDriver(Path directory) {
    this.directory = directory;
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Thread watch = new Thread(LoadDriver::endWithSkep, "watch-skep");
    watch.setDaemon(true);
    watch.start();
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      new LoadDriver(Path.of(arguments[0])).run(spark, arguments[1]);
    }
  }

  private void run(JavaSparkContext spark, String taskClass)
      throws IOException, InterruptedException {
    List<String> jars = new ArrayList<>();
    for (String line : Files.readAllLines(directory.resolve("jars"))) {
      Path jar = Path.of(line);
      spark.addFile(jar.toUri().toString());
      jars.add(jar.getFileName().toString());
    }
    List<byte[]> tasks = new ArrayList<>();
    while (Files.exists(directory.resolve("task-" + tasks.size()))) {
      tasks.add(Files.readAllBytes(directory.resolve("task-" + tasks.size())));
    }
    CollectionAccumulator<Entry<Integer, byte[]>> reports = spark.sc().collectionAccumulator();
    LoadTask task =
        new LoadTask(
            jars,
            taskClass,
            spark.broadcast(Files.readAllBytes(directory.resolve("job"))),
            reports);
    JavaFutureAction<Void> job = spark.parallelize(tasks, tasks.size()).foreachAsync(task);
    while (!job.isDone()) {
      passOn(reports.value());
      Thread.sleep(POLL_MILLIS);
    }
    passOn(reports.value());
    try {
      job.get();
    } catch (ExecutionException e) {
      write("failure", String.valueOf(e.getMessage()).getBytes(UTF_8));
    }
  }

  /** However often a task has run, only its first report counts, and so only that run's files. */
  private void passOn(List<Entry<Integer, byte[]>> reports) throws IOException {
    for (Entry<Integer, byte[]> report : reports) {
      if (reported.add(report.getKey())) {
        write("report-" + report.getKey(), report.getValue());
      }
    }
  }

  private void write(String name, byte[] content) throws IOException {
    Path whole = Files.write(directory.resolve("unfinished"), content);
    Files.move(whole, directory.resolve(name), StandardCopyOption.ATOMIC_MOVE);
  }

  /** Standard input closes when Skep ends, however it does. */
  private static void endWithSkep() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      System.err.println("Skep's pipe broke: " + e.getMessage());
    }
    System.exit(1);
  }
}

package io.skep.copy.pipeline;

import io.skep.core.model.Setting;
import io.skep.core.model.Settings;
import java.time.Duration;

/** How COPY INTO runs, on a replica or on Spark. */
public final class LoadSettings {
  public static final Setting<Integer> LOAD_CONCURRENCY =
      Setting.number("skep.load.concurrency", 2, 0, 256)
          .help("Loads that this replica runs at once. With 0, it leaves them to other replicas.");
  public static final Setting<Integer> LOAD_THREADS =
      Setting.number("skep.load.threads", null, 1, 256)
          .help("Threads of one load. Defaults to one for each core.");
  public static final Setting<Duration> LOAD_RETENTION =
      Setting.duration("skep.load.retention", "14d")
          .help("How long a finished load and its errors are kept. The history of files stays.");
  public static final Setting<Integer> LOAD_REJECTED_MEGABYTES =
      Setting.number("skep.load.rejected.megabytes", 16, 0, 256)
          .help("How much a load keeps of the records that it rejects. With 0, it keeps no text.");

  public static final Setting<String> SPARK_MASTER =
      Setting.text("skep.load.spark.master")
          .help("The Spark master for loads that run on Spark, such as spark://host:7077 or yarn.");
  public static final Setting<String> SPARK_HOME =
      Setting.text("skep.load.spark.home")
          .help("Where Spark is installed. Without it, spark-submit must be on the PATH.");
  public static final Setting<String> SPARK_PROPERTIES =
      Setting.text("skep.load.spark.properties")
          .help("A file of Spark's settings for loads, in place of its spark-defaults.conf.");
  public static final Setting<Integer> SPARK_FROM_MEGABYTES =
      Setting.number("skep.load.spark.from.megabytes", null, 0, Integer.MAX_VALUE)
          .help("Loads of at least this size run on Spark. Without it, only those that ask to.");
  public static final Setting<Integer> SPARK_TASK_MEGABYTES =
      Setting.positive("skep.load.spark.task.megabytes", 512)
          .help("About how much of the source each Spark task reads.");

  private LoadSettings() {}

  public static long keptBytes(Settings settings) {
    return (long) settings.get(LOAD_REJECTED_MEGABYTES) << 20;
  }
}

package io.skep.upkeep.job;

import io.skep.core.model.Setting;
import java.time.Duration;

/** How tables are looked after. */
public final class UpkeepSettings {
  public static final Setting<Duration> UPKEEP_PERIOD =
      Setting.duration("skep.upkeep.period", "10s")
          .help("How soon after a commit a table's health is measured, and its upkeep is queued.");

  public static final Setting<Duration> UPKEEP_UNDO_WINDOW =
      Setting.durationOrZero(UpkeepPolicy.UNDO_WINDOW, "1h")
          .help(
              "How long automatic upkeep leaves a load's files alone, so that UNDO LOAD works. A table or a database may have a property of this name.");

  public static final Setting<Integer> OPTIMIZE_SPARK_FROM_MEGABYTES =
      Setting.number("skep.optimize.spark.from.megabytes", null, 0, Integer.MAX_VALUE)
          .help("An OPTIMIZE that rewrites at least this much runs on skep.load.spark.master.");

  private UpkeepSettings() {}
}

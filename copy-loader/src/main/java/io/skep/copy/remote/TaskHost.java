package io.skep.copy.remote;

import io.skep.copy.pipeline.Progress;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.write.DataFileOutput;
import io.skep.copy.write.LoadOutput;
import io.skep.core.jobs.Ticker;
import io.skep.core.memory.MemoryBudget;
import io.skep.core.model.Failure;
import io.skep.core.storage.StreamedFiles;
import io.skep.core.storage.WarehouseFileIo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.io.FileIO;

/** What a Spark executor gives one run of a task: memory, scratch space, and word of its end. */
public final class TaskHost {
  /** For all the tasks in this executor. */
  private static final MemoryBudget BUDGET = MemoryBudget.ofHeap();

  private static final long LEAST_MEMORY = 32 << 20;
  private static final Duration WATCH = Duration.ofMillis(200);

  private TaskHost() {}

  /** Returns the work's report as JSON. */
  public static byte[] run(
      int threads, BooleanSupplier killed, BiFunction<Resources, Progress, Record> work)
      throws IOException {
    Progress progress = new Progress();
    Runnable stopIfKilled =
        () -> {
          if (killed.getAsBoolean()) {
            progress.cancel();
          }
        };
    Path scratch = Files.createTempDirectory("skep-task");
    stopIfKilled.run();
    Ticker watch = new Ticker(WATCH, stopIfKilled);
    try (watch) {
      long each = Resources.share(BUDGET, Runtime.getRuntime().availableProcessors());
      long memory = Math.min(Math.max(LEAST_MEMORY, each) * threads, Resources.share(BUDGET, 1));
      return Messages.write(work.apply(new Resources(threads, BUDGET, memory, scratch), progress));
    } finally {
      FileUtils.deleteQuietly(scratch.toFile());
    }
  }

  /** Writes into the one of the task's directories that belongs to this run. */
  public static LoadOutput output(StreamedFiles files, List<String> directories, int run) {
    if (run >= directories.size()) {
      throw Failure.UNAVAILABLE.because("A task may run at most %d times", directories.size());
    }
    FileIO io = new WarehouseFileIo(files, created -> {});
    return new DataFileOutput(
        io, files, (spec, part) -> directories.get(run) + UUID.randomUUID() + ".parquet");
  }
}

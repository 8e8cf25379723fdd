package io.skep.copy.remote;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.Notes;
import io.skep.copy.pipeline.FileOutcome;
import io.skep.copy.pipeline.LoadPipeline;
import io.skep.copy.pipeline.LoadResult;
import io.skep.copy.pipeline.LoadSettings;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.pipeline.RejectedException;
import io.skep.copy.pipeline.Rejects;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.Option;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.Settings;
import io.skep.core.model.SourceSettings;
import io.skep.core.model.ThriftBytes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * Does what {@link LoadPipeline#run} does, with the files shared out among the tasks of a Spark
 * job.
 */
public record SparkLoader(
    Settings settings,
    String name,
    List<String> statements,
    String source,
    TableMetadata table,
    SQLAllTableConstraints constraints,
    Caller caller) {
  private static final int MOST_TASKS = 2_000;
  private static final int MEGABYTE_BITS = 20;

  /** Any task may have all the rejected records. Yet the reports of many tasks must stay small. */
  private static final int TASKS_THAT_KEEP_ALL = 16;

  /** Opening a file costs about as much as reading this many bytes of it. */
  private static final long OPENING = 64 << 10;

  /** Whether to use Spark. ENGINE overrides the size, but 'spark' fails without a master. */
  public static boolean isChosen(
      Settings settings, CopyStatement statement, List<SourceFile> files) {
    boolean available = settings.optional(LoadSettings.SPARK_MASTER).isPresent();
    Optional<Boolean> asked = statement.options().text(Option.ENGINE).map("spark"::equals);
    if (asked.orElse(false) && !available) {
      throw Failure.INVALID_INPUT.because(
          "ENGINE 'spark' needs the server's setting %s", LoadSettings.SPARK_MASTER.key());
    }
    long megabytes = files.stream().mapToLong(SourceFile::size).sum() >> MEGABYTE_BITS;
    return asked.orElse(
        available
            && settings
                .optional(LoadSettings.SPARK_FROM_MEGABYTES)
                .filter(least -> megabytes >= least)
                .isPresent());
  }

  /**
   * Returns once every task has reported.
   *
   * @param locations null for a dry run
   * @param announce is given every directory that a task may write in, before any does
   */
  public LoadResult run(
      List<SourceFile> files,
      @Nullable LocationProvider locations,
      Consumer<List<String>> announce,
      Progress progress,
      Path scratch) {
    List<List<SourceFile>> shares =
        share(files, (long) settings.get(LoadSettings.SPARK_TASK_MEGABYTES) << MEGABYTE_BITS);
    UUID round = UUID.randomUUID();
    List<Messages.Task> tasks = new ArrayList<>();
    for (List<SourceFile> share : shares) {
      List<String> directories =
          locations == null ? List.of() : TaskDirectories.of(locations, round, tasks.size());
      tasks.add(new Messages.Task(share.stream().map(Messages.File::of).toList(), directories));
    }
    announce.accept(tasks.stream().flatMap(task -> task.directories().stream()).toList());
    progress.restart();
    byte[] job = Messages.write(job(tasks.size()));
    List<byte[]> encoded = tasks.stream().map(Messages::write).toList();
    try (SparkSubmission spark =
        new SparkSubmission(settings, name, RemoteTask.class, scratch, job, encoded)) {
      return gather(spark, shares, tasks, progress);
    } catch (IOException e) {
      throw Failure.UNAVAILABLE.because(
          "Cannot run Spark, and nothing was loaded. %s", e.getMessage());
    }
  }

  /** Takes the reports in file order, so that the errors are the same as for a local load. */
  private LoadResult gather(
      SparkSubmission spark,
      List<List<SourceFile>> shares,
      List<Messages.Task> tasks,
      Progress progress)
      throws IOException {
    List<FileOutcome> outcomes = new ArrayList<>();
    List<DataFile> dataFiles = new ArrayList<>();
    List<LoadResult.FileError> errors = new ArrayList<>();
    Notes notes = new Notes();
    long room = LoadSettings.keptBytes(settings);
    for (int task = 0; task < shares.size(); task++) {
      List<SourceFile> files = shares.get(task);
      Messages.Report report = Messages.read(spark.await(task, progress), Messages.Report.class);
      List<LoadResult.FileError> found =
          report.errors().stream()
              .map(it -> new LoadResult.FileError(files.get(it.file()), it.error()))
              .toList();
      Messages.Refusal refusal = report.refusal();
      if (refusal != null) {
        throw found.isEmpty()
            ? refusal.failure().because("%s", refusal.message())
            : RejectedException.abort(found.get(0));
      }
      for (int i = 0; i < files.size(); i++) {
        Messages.Outcome one = report.outcomes().get(i);
        Rejects rejects = one.rejects().within(room);
        room -= rejects.weight();
        outcomes.add(
            new FileOutcome(
                files.get(i), one.hash(), one.loaded(), one.rejected(), one.firstError(), rejects));
        progress.fileRead(files.get(i).size(), one.loaded() + one.rejected());
      }
      dataFiles.addAll(
          Messages.dataFiles(report.dataFiles(), table, tasks.get(task).directories()));
      found.stream().limit(LoadResult.MAX_ERRORS - errors.size()).forEach(errors::add);
      notes.addAll(report.notes(), task);
    }
    return new LoadResult(outcomes, dataFiles, errors, notes.list());
  }

  private Messages.Job job(int tasks) {
    long kept = LoadSettings.keptBytes(settings);
    SourceSettings from = requireNonNull(settings.sources().get(source));
    return new Messages.Job(
        WarehouseLogin.of(settings, caller),
        from.uri(),
        from.user(),
        from.hadoop(),
        statements,
        TableMetadataParser.toJson(table),
        ThriftBytes.encode(constraints),
        Instant.now().toString(),
        Math.min(kept, kept * TASKS_THAT_KEEP_ALL / tasks));
  }

  /** Splits the files among tasks, in order. A file's hash and line numbers need one reader. */
  static List<List<SourceFile>> share(List<SourceFile> files, long wanted) {
    long size =
        Math.max(
            wanted, files.stream().mapToLong(it -> it.size() + OPENING).sum() / MOST_TASKS + 1);
    List<List<SourceFile>> shares = new ArrayList<>();
    long filled = size;
    for (SourceFile file : files) {
      if (filled >= size) {
        shares.add(new ArrayList<>());
        filled = 0;
      }
      shares.get(shares.size() - 1).add(file);
      filled += file.size() + OPENING;
    }
    return shares;
  }
}

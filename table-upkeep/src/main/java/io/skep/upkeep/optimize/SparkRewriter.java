package io.skep.upkeep.optimize;

import io.skep.copy.pipeline.LoadSettings;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.remote.Messages;
import io.skep.copy.remote.SparkSubmission;
import io.skep.copy.remote.TaskDirectories;
import io.skep.copy.remote.WarehouseLogin;
import io.skep.core.model.Failure;
import io.skep.core.model.Settings;
import io.skep.upkeep.job.JobContext;
import io.skep.upkeep.job.UpkeepSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.util.BinPacking;
import org.apache.iceberg.util.SerializationUtil;

/** Does what {@link Rewriter} does, with the groups shared out among the tasks of a Spark job. */
record SparkRewriter(Settings settings, JobContext context, TableMetadata table, long targetBytes) {
  private static final int MEGABYTE_BITS = 20;

  static boolean isChosen(Settings settings, List<List<FileScanTask>> groups) {
    long megabytes = groups.stream().mapToLong(FileGroups::bytes).sum() >> MEGABYTE_BITS;
    return settings.optional(LoadSettings.SPARK_MASTER).isPresent()
        && settings
            .optional(UpkeepSettings.OPTIMIZE_SPARK_FROM_MEGABYTES)
            .filter(least -> megabytes >= least)
            .isPresent();
  }

  List<Rewritten> run(List<List<FileScanTask>> groups, LocationProvider locations) {
    long taskBytes = (long) settings.get(LoadSettings.SPARK_TASK_MEGABYTES) << MEGABYTE_BITS;
    List<List<List<FileScanTask>>> shares =
        new BinPacking.ListPacker<List<FileScanTask>>(taskBytes, 1, false)
            .pack(groups, FileGroups::bytes);
    UUID round = UUID.randomUUID();
    List<List<String>> directories = new ArrayList<>();
    List<byte[]> tasks = new ArrayList<>();
    for (List<List<FileScanTask>> share : shares) {
      List<String> own = TaskDirectories.of(locations, round, tasks.size());
      directories.add(own);
      tasks.add(
          Messages.write(new RewriteTask.Task(SerializationUtil.serializeToBytes(share), own)));
    }
    context.target().announce().accept(directories.stream().flatMap(List::stream).toList());

    RewriteTask.Job job =
        new RewriteTask.Job(
            WarehouseLogin.of(settings, context.target().caller()),
            TableMetadataParser.toJson(table),
            targetBytes);
    String name = "Skep OPTIMIZE " + context.attempt().claim().load();
    Path scratch = context.resources().scratch();
    try (SparkSubmission spark =
        new SparkSubmission(
            settings, name, RewriteTask.class, scratch, Messages.write(job), tasks)) {
      List<Rewritten> rewritten = new ArrayList<>();
      for (int task = 0; task < shares.size(); task++) {
        rewritten.addAll(await(spark, task, shares.get(task), directories.get(task)));
      }
      return rewritten;
    } catch (IOException e) {
      throw Failure.UNAVAILABLE.because("Cannot run Spark. %s", e.getMessage());
    }
  }

  private List<Rewritten> await(
      SparkSubmission spark, int task, List<List<FileScanTask>> groups, List<String> directories)
      throws IOException {
    Progress progress = context.attempt().progress();
    RewriteTask.Report report =
        Messages.read(spark.await(task, progress), RewriteTask.Report.class);
    if (report.refusal() != null) {
      throw report.refusal().failure().because("%s", report.refusal().message());
    }
    List<Rewritten> rewritten = new ArrayList<>();
    for (int i = 0; i < groups.size(); i++) {
      List<DataFile> outputs = Messages.dataFiles(report.outputs().get(i), table, directories);
      rewritten.add(new Rewritten(groups.get(i), outputs));
      groups
          .get(i)
          .forEach(it -> progress.fileRead(it.file().fileSizeInBytes(), it.file().recordCount()));
    }
    return rewritten;
  }
}

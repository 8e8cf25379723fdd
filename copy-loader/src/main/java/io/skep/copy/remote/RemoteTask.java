package io.skep.copy.remote;

import io.skep.copy.pipeline.LoadPipeline;
import io.skep.copy.pipeline.LoadResult;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.pipeline.RejectedException;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.source.SourceFile;
import io.skep.copy.source.Sources;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.RetryParser;
import io.skep.copy.write.LoadOutput;
import io.skep.core.model.Caller;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Settings;
import io.skep.core.model.SourceSettings;
import io.skep.core.model.ThriftBytes;
import io.skep.core.storage.StorageAccess;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/**
 * One run of a task, in a Spark executor: the server's own {@link LoadPipeline} on some of the
 * files.
 */
public final class RemoteTask {
  private final Messages.Job job;
  private final Messages.Task task;
  private final CopyStatement statement;
  private final TableMetadata table;
  private final Caller caller;

  private RemoteTask(Messages.Job job, Messages.Task task) {
    this.job = job;
    this.task = task;
    this.statement = RetryParser.combine(job.statements());
    this.table = TableMetadataParser.fromJson(job.table());
    this.caller = job.login().caller();
  }

  /**
   * Called by reflection. Throws only if another run might succeed, as when storage fails.
   *
   * @param run from 0, and different for each run of this task
   */
  public static byte[] run(byte[] job, byte[] task, int run, int threads, BooleanSupplier killed)
      throws IOException {
    RemoteTask self =
        new RemoteTask(
            Messages.read(job, Messages.Job.class), Messages.read(task, Messages.Task.class));
    return TaskHost.run(
        threads, killed, (resources, progress) -> self.load(run, resources, progress));
  }

  private Messages.Report load(int run, Resources resources, Progress progress) {
    Settings settings =
        job.login()
            .settings(resources.scratch())
            .withSource(
                Sources.nameIn(statement),
                new SourceSettings(job.sourceUri(), job.sourceUser(), job.sourceHadoop()));
    List<SourceFile> files = new ArrayList<>();
    try (Sources sources = new Sources(settings);
        StorageAccess warehouse = StorageAccess.open(settings)) {
      for (Messages.File it : task.files()) {
        files.add(
            sources.reopen(it.name(), it.size(), it.stamp(), it.format()).withPart(it.part()));
      }
      SQLAllTableConstraints constraints =
          ThriftBytes.decode(job.constraints(), new SQLAllTableConstraints());
      LoadPipeline loader =
          new LoadPipeline(statement, table, constraints, caller, Instant.parse(job.now()))
              .keeping(job.keptBytes());
      LoadOutput output =
          task.directories().isEmpty()
              ? null
              : TaskHost.output(warehouse.of(caller), task.directories(), run);
      return report(files, loader.run(files, output, progress, resources));
    } catch (MetastoreException e) {
      return Messages.Report.refused(
          Messages.Refusal.of(e),
          e.getCause() instanceof RejectedException rejected
              ? List.of(fault(files, rejected.error()))
              : List.of());
    }
  }

  private Messages.Report report(List<SourceFile> files, LoadResult result) {
    return new Messages.Report(
        result.files().stream()
            .map(
                it ->
                    new Messages.Outcome(
                        it.hash(), it.loaded(), it.rejected(), it.firstError(), it.rejects()))
            .toList(),
        Messages.toJson(result.dataFiles(), table),
        result.errors().stream().map(it -> fault(files, it)).toList(),
        result.notes(),
        null);
  }

  private static Messages.Fault fault(List<SourceFile> files, LoadResult.FileError error) {
    return new Messages.Fault(files.indexOf(error.file()), error.error());
  }
}

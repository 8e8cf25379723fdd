package io.skep.upkeep.optimize;

import com.fasterxml.jackson.databind.JsonNode;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.remote.Messages;
import io.skep.copy.remote.TaskHost;
import io.skep.copy.remote.WarehouseLogin;
import io.skep.core.memory.Reservation;
import io.skep.core.model.MetastoreException;
import io.skep.core.storage.StorageAccess;
import io.skep.core.storage.StreamedFiles;
import io.skep.core.storage.WarehouseFileIo;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.SerializationUtil;
import org.jspecify.annotations.Nullable;

/** One run of a task, in a Spark executor: the server's own {@link Rewriter} on some groups. */
public final class RewriteTask {
  record Job(WarehouseLogin login, String table, long targetBytes) {}

  /**
   * @param groups in Java's serialization, since Iceberg's JSON leaves out sequence numbers
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Task(byte[] groups, List<String> directories) {}

  /** The new files of each group. */
  record Report(List<List<JsonNode>> outputs, Messages.@Nullable Refusal refusal) {}

  private RewriteTask() {}

  /** Called by reflection, as {@link RemoteTask#run} is. */
  public static byte[] run(byte[] job, byte[] task, int run, int threads, BooleanSupplier killed)
      throws IOException {
    return TaskHost.run(
        threads,
        killed,
        (resources, progress) ->
            rewrite(
                Messages.read(job, Job.class),
                Messages.read(task, Task.class),
                run,
                resources,
                progress));
  }

  private static Report rewrite(
      Job job, Task task, int run, Resources resources, Progress progress) {
    TableMetadata table = TableMetadataParser.fromJson(job.table());
    Reservation memory = resources.forMetadata();
    try (memory;
        StorageAccess warehouse = StorageAccess.open(job.login().settings(resources.scratch()))) {
      StreamedFiles files = warehouse.of(job.login().caller());
      Rewriter rewriter =
          new Rewriter(
              table,
              job.targetBytes(),
              new WarehouseFileIo(files, created -> {}),
              TaskHost.output(files, task.directories(), run),
              resources,
              progress);
      List<Rewritten> groups = rewriter.run(SerializationUtil.deserializeFromBytes(task.groups()));
      return new Report(
          groups.stream().map(group -> Messages.toJson(group.outputs(), table)).toList(), null);
    } catch (MetastoreException e) {
      return new Report(List.of(), Messages.Refusal.of(e));
    }
  }
}

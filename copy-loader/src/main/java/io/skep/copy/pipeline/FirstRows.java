package io.skep.copy.pipeline;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Notes;
import io.skep.copy.rule.RowRules;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.OnError;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.Schema;

/** Reads files in order on the calling thread, for as long as their rows are wanted. */
public final class FirstRows {

  private FirstRows() {}

  /**
   * Goes on past errors, and returns them.
   *
   * @param sink takes the rows of a batch that are not rejected, and says whether it wants more
   */
  public static LoadResult read(
      CopyStatement statement,
      Schema schema,
      List<SourceFile> files,
      Caller caller,
      Progress progress,
      Resources resources,
      Predicate<Batch> sink) {
    RowRules rules = new RowRules(schema, new SQLAllTableConstraints(), caller, Instant.now());
    Notes notes = new Notes();
    ColumnPlan plan = new ColumnPlan(statement, schema, rules, notes);
    List<FileScan> scans =
        IntStream.range(0, files.size())
            .mapToObj(i -> new FileScan(files.get(i), i, plan, progress))
            .toList();
    FirstErrors errors = new FirstErrors();
    ParallelTask task = new ParallelTask(1, progress);
    try (Reservation memory = resources.reserve(LoadPipeline.READING_PER_THREAD, progress)) {
      new PipelinePass(scans, plan, rules, OnError.CONTINUE, errors, progress, task, memory)
          .runInto(
              (file, batch) -> {
                if (!sink.test(batch)) {
                  task.stop();
                }
              });
    } catch (IOException e) {
      throw LoadPipeline.storageFailure("read the files", e);
    } finally {
      scans.forEach(FileScan::close);
    }
    return new LoadResult(List.of(), List.of(), errors.all(), notes.list());
  }
}

package io.skep.upkeep.optimize;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.RowError;
import io.skep.copy.pipeline.ParallelTask;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.rule.RequiredFields;
import io.skep.copy.scan.TableRows;
import io.skep.copy.write.LoadOutput;
import io.skep.copy.write.WriteSettings;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * Copies groups' live rows into new files. Each thread takes a group of its own, and once none is
 * left, helps with another thread's.
 */
final class Rewriter {
  /** What a thread needs to read a file, and to write even a small one. */
  private static final long HEAP_PER_THREAD = 4 << 20;

  /** Rows in memory may take this many times their size in a file. */
  private static final int INFLATION = 20;

  /** Each lane leaves a row group of its own, which should not be tiny. */
  private static final long LEAST_LANE_BYTES = 8 << 20;

  private static final int FIRST_WITH_LINEAGE = 3;

  private final TableMetadata table;
  private final FileIO io;
  private final Schema schema;
  private final WriteSettings settings;
  private final RequiredFields required;
  private final LoadOutput output;
  private final Resources resources;
  private final Progress progress;

  Rewriter(
      TableMetadata table,
      long targetBytes,
      FileIO io,
      LoadOutput output,
      Resources resources,
      Progress progress) {
    this.table = table;
    this.io = io;
    this.schema =
        table.formatVersion() >= FIRST_WITH_LINEAGE
            ? MetadataColumns.schemaWithRowLineage(table.schema())
            : table.schema();
    this.settings = WriteSettings.of(table, schema).withFileBytes(targetBytes);
    this.required = new RequiredFields(schema);
    this.output = output;
    this.resources = resources;
    this.progress = progress;
  }

  List<Rewritten> run(List<List<FileScanTask>> inputs) {
    int threads = Math.min(resources.threads(), inputs.stream().mapToInt(List::size).sum());
    int atOnce = Math.min(threads, inputs.size());
    long largest = inputs.stream().mapToLong(FileGroups::bytes).max().orElseThrow();
    long memory = Math.min(resources.memory() / atOnce, HEAP_PER_THREAD + INFLATION * largest);
    List<Group> groups =
        inputs.stream().map(files -> new Group(files, threads / atOnce, memory)).toList();
    AtomicInteger unstarted = new AtomicInteger();
    ParallelTask task = new ParallelTask(threads, progress);
    try (Reservation buffers = Reservation.current().part("The rewrite");
        TableRows rows = new TableRows(table, io, schema)) {
      buffers.grow(atOnce * memory + threads * HEAP_PER_THREAD);
      task.run(
          thread -> {
            Reservation own = resources.forMetadata();
            try (own) {
              for (int i = unstarted.getAndIncrement();
                  i < groups.size();
                  i = unstarted.getAndIncrement()) {
                groups.get(i).work(rows, thread, task);
              }
              for (Group group : groups) {
                group.work(rows, thread, task);
              }
            }
          });
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write to " + table.location(), e);
    } finally {
      groups.forEach(group -> IOUtils.closeQuietly(group.writer));
    }
    return groups.stream().map(group -> new Rewritten(group.inputs, group.outputs)).toList();
  }

  private final class Group {
    private final List<FileScanTask> inputs;
    private final int lanes;
    private final long memory;
    private final AtomicInteger taken = new AtomicInteger();
    private final AtomicInteger read = new AtomicInteger();
    private @Nullable GroupWriter writer;
    private List<DataFile> outputs = List.of();

    Group(List<FileScanTask> inputs, int threads, long memory) {
      this.inputs = inputs;
      this.lanes =
          (int) Math.max(1, Math.min(threads, FileGroups.bytes(inputs) / LEAST_LANE_BYTES));
      this.memory = memory;
    }

    /** Reads files until none is left. The thread that reads the last also ends the writing. */
    void work(TableRows rows, int thread, ParallelTask task) throws IOException {
      for (int i = taken.getAndIncrement(); i < inputs.size(); i = taken.getAndIncrement()) {
        task.check();
        DataFile file = inputs.get(i).file();
        rows.read(inputs.get(i), batch -> write(file, batch, thread, task));
        progress.fileRead(file.fileSizeInBytes(), file.recordCount());
        if (read.incrementAndGet() == inputs.size()) {
          GroupWriter into = writer();
          outputs = into.finish(task::check);
          into.close();
          writer = null;
        }
      }
    }

    private synchronized GroupWriter writer() {
      if (writer == null) {
        writer =
            new GroupWriter(
                table.sortOrder(), settings, output, lanes, memory, resources.scratch());
      }
      return writer;
    }

    private boolean write(DataFile file, Batch batch, int thread, ParallelTask task) {
      task.check();
      required.apply(batch);
      if (batch.rejectedCount() > 0) {
        RowError error = batch.errors().get(0);
        throw Failure.REFUSED.because(
            "Row %d of %s has a NULL in %s, which the table requires",
            error.line(), file.location(), error.column());
      }
      Uncheck.run(() -> writer().write(batch, thread));
      return true;
    }
  }
}

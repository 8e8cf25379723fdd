package io.skep.copy.pipeline;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.RowError;
import io.skep.copy.rule.RowRules;
import io.skep.copy.source.RetriedRecords;
import io.skep.copy.statement.OnError;
import io.skep.copy.write.TableWriter;
import io.skep.core.memory.Reservation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * Reads files once. Each thread takes a file of its own, and at the end they share what is left.
 */
final class PipelinePass {
  private final ColumnPlan plan;
  private final RowRules rules;
  private final OnError onError;
  private final FirstErrors errors;
  private final Progress progress;
  private final ParallelTask task;
  private final Reservation memory;
  private final Iterator<FileScan> unopened;
  private final Deque<FileScan> opened = new ArrayDeque<>();

  PipelinePass(
      List<FileScan> files,
      ColumnPlan plan,
      RowRules rules,
      OnError onError,
      FirstErrors errors,
      Progress progress,
      ParallelTask task,
      Reservation memory) {
    this.memory = memory;
    this.plan = plan;
    this.rules = rules;
    this.onError = onError;
    this.errors = errors;
    this.progress = progress;
    this.task = task;
    this.unopened = files.iterator();
  }

  /** Without a writer, it only checks. Under abort, the first error stops the task. */
  void run(@Nullable TableWriter writer) throws IOException {
    task.run(thread -> work(writer == null ? null : RowSink.into(writer.lane(thread))));
    onEachLane(writer, lane -> lane.writeWaiting(task::check));
  }

  /** For a task of one thread. */
  void runInto(RowSink sink) throws IOException {
    task.run(thread -> work(sink));
  }

  /** The same as the first, but it writes nothing until all the rows have been held to the keys. */
  void run(@Nullable TableWriter writer, StagedRows rows, KeyCheck keys) throws IOException {
    task.run(thread -> work(rows.sink(thread)));
    if (task.isStopped()) {
      return;
    }
    rows.finish();
    keys.check(
        rows,
        onError,
        rejections -> {
          rows.report(rejections, onError, errors);
          if (onError == OnError.ABORT && !errors.all().isEmpty()) {
            task.stop();
          }
          AtomicInteger next = new AtomicInteger();
          onEachLane(writer, lane -> rows.write(next, rejections, lane, task::check));
        });
    onEachLane(writer, lane -> lane.writeWaiting(task::check));
  }

  private void onEachLane(@Nullable TableWriter writer, IOConsumer<TableWriter.Lane> work)
      throws IOException {
    if (writer != null && !task.isStopped()) {
      task.run(
          thread -> {
            Reservation ofThread = memory.part();
            try (ofThread) {
              work.accept(writer.lane(thread));
            }
          });
    }
  }

  private void work(@Nullable RowSink sink) throws IOException {
    Batch batch = plan.newBatch();
    for (FileScan file = next(); file != null; file = next()) {
      while (!file.isExhausted()) {
        task.check();
        readPiece(file, batch, sink);
      }
    }
    task.check();
    if (sink != null) {
      sink.flush();
    }
  }

  private synchronized @Nullable FileScan next() {
    opened.removeIf(FileScan::isExhausted);
    FileScan file = unopened.hasNext() ? unopened.next() : opened.poll();
    // A retry picks records by their numbers, which only one reader in order can know.
    if (file != null && file.file().part().only() == null) {
      opened.add(file);
    }
    return file;
  }

  private void readPiece(FileScan file, Batch batch, @Nullable RowSink sink) {
    boolean read = false;
    // It closes before the piece is given back, which a thread that waits for memory may block.
    Reservation ofPiece = memory.part();
    try (ofPiece) {
      FileScan.Numbered taken = file.take();
      if (taken != null) {
        Batch own = file.batchFor(batch);
        taken.piece().read(own, () -> consume(file, taken.number(), own, sink));
      }
      read = true;
    } catch (BadFileException e) {
      batch.clear();
      file.abandon(e.toError());
      report(file, e.toError());
    } catch (IOException | UncheckedIOException | NotFoundException e) {
      throw LoadPipeline.storageFailure("read " + file.file().name(), e);
    } finally {
      RowError fault = file.giveBack(read);
      if (fault != null) {
        report(file, fault);
      }
    }
  }

  private void consume(FileScan file, int piece, Batch read, @Nullable RowSink sink) {
    file.records().add(piece, read);
    progress.records.add(read.size());
    Batch batch = file.toTable(read);
    RetriedRecords only = file.file().part().only();
    if (only != null) {
      batch = file.records().pick(piece, batch, only.records());
    }
    rules.check(batch);
    List<RowError> found = batch.rejectedCount() == 0 ? List.of() : batch.errors();
    boolean wanted = file.count(batch, found, onError != OnError.CONTINUE);
    if (!found.isEmpty()) {
      long[] positions =
          IntStream.range(0, batch.size())
              .filter(batch::hasError)
              .mapToLong(batch::position)
              .toArray();
      reserve(file.records().reject(positions));
      errors.add(file, found, positions);
      stopIfAborting();
    }
    // A stopped load reads on to the end of a piece that may hold an earlier error.
    if (!task.isStopped()
        || batch.size() == 0
        || !errors.wouldLead(file, batch.line(batch.size() - 1))) {
      task.check();
    }
    if (wanted && sink != null && !task.isStopped()) {
      try {
        sink.write(file, batch);
      } catch (IOException | UncheckedIOException e) {
        throw LoadPipeline.storageFailure("write the table's files", e);
      }
    }
    read.clear();
  }

  private void report(FileScan file, RowError fault) {
    errors.addFault(file, fault);
    stopIfAborting();
  }

  private void reserve(long bytes) {
    synchronized (memory) {
      memory.grow(bytes);
    }
  }

  private void stopIfAborting() {
    if (onError == OnError.ABORT) {
      task.stop();
    }
  }
}

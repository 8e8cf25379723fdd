package io.skep.copy.pipeline;

import io.skep.copy.batch.Notes;
import io.skep.copy.convert.TextConverters;
import io.skep.copy.rule.RowRules;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.OnError;
import io.skep.copy.write.LoadOutput;
import io.skep.copy.write.TableWriter;
import io.skep.copy.write.WriteSettings;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Turns source files into data files for one table. It commits nothing. */
public final class LoadPipeline {
  /** Less than this is not worth a thread, or the extra data file that it would write. */
  private static final long BYTES_PER_THREAD = 4 << 20;

  private static final long MEMORY_PER_THREAD = 16 << 20;

  /** A thread's piece of a file, and the batch that it becomes. Larger ones are reserved singly. */
  static final long READING_PER_THREAD = 4 << 20;

  private final CopyStatement statement;
  private final WriteSettings settings;
  private final RowRules rules;
  private @Nullable KeyCheck keys;
  private long keptBytes;

  /** Refuses a statement that does not suit the table. All tasks of a load share its time. */
  public LoadPipeline(
      CopyStatement statement,
      TableMetadata table,
      SQLAllTableConstraints constraints,
      Caller caller,
      Instant now) {
    TextConverters.check(statement.options());
    this.statement = statement;
    this.settings = WriteSettings.of(table);
    this.rules = new RowRules(table.schema(), constraints, caller, now);
    plan(new Notes());
  }

  /** Has it enforce the keys too. Without this, a row is judged only by itself. */
  public LoadPipeline holdingTo(@Nullable KeyCheck check) {
    this.keys = check;
    return this;
  }

  /** Has it keep so many bytes of what it rejects. */
  public LoadPipeline keeping(long bytes) {
    this.keptBytes = bytes;
    return this;
  }

  /**
   * Under {@code ON_ERROR 'abort'}, fails at the first error, with a {@link RejectedException} as
   * the cause. Whatever the failure, files may be left in the output.
   *
   * @param output null for a dry run, which goes on past every error
   */
  public LoadResult run(
      List<SourceFile> files, @Nullable LoadOutput output, Progress progress, Resources resources) {
    FirstErrors errors = new FirstErrors();
    FileOutcome[] outcomes = new FileOutcome[files.size()];
    SortedMap<Integer, FileScan> faulty = new TreeMap<>();
    Set<Integer> wanted =
        IntStream.range(0, files.size()).boxed().collect(Collectors.toCollection(TreeSet::new));
    while (true) {
      progress.restart();
      Notes notes = new Notes();
      ColumnPlan plan = plan(notes);
      List<FileScan> scans =
          wanted.stream().map(i -> new FileScan(files.get(i), i, plan, progress)).toList();
      List<DataFile> written = pass(scans, plan, errors, output, progress, resources);
      for (FileScan scan : scans) {
        outcomes[scan.order()] = scan.outcome();
        faulty.compute(scan.order(), (i, old) -> outcomes[i].hasRejects() ? scan : null);
      }
      if (output == null || keys != null || scans.stream().noneMatch(FileScan::wroteSkippedRows)) {
        if (!faulty.isEmpty()) {
          RecordKeeper kept =
              keep(List.copyOf(faulty.values()), errors, output != null, progress, resources);
          faulty.forEach((i, scan) -> outcomes[i] = outcomes[i].with(kept.of(scan)));
          // They stay until the load has committed.
          Reservation.current()
              .grow(Stream.of(outcomes).mapToLong(it -> it.rejects().weight()).sum());
        }
        return new LoadResult(List.of(outcomes), written, errors.all(), notes.list());
      }
      // Source files share data files, so removing a bad file's rows means starting over.
      output.discardAll();
      wanted.removeIf(i -> outcomes[i].skipped());
      errors.forget(wanted);
    }
  }

  public static MetastoreException storageFailure(String action, Exception cause) {
    Throwable reason =
        cause instanceof UncheckedIOException && cause.getCause() != null
            ? cause.getCause()
            : cause;
    return new MetastoreException(
        Failure.UNAVAILABLE, "Cannot " + action + ": " + reason.getMessage(), cause);
  }

  private List<DataFile> pass(
      List<FileScan> files,
      ColumnPlan plan,
      FirstErrors errors,
      @Nullable LoadOutput output,
      Progress progress,
      Resources resources) {
    OnError asked = statement.options().onError();
    OnError onError = output == null && asked == OnError.ABORT ? OnError.CONTINUE : asked;
    int threads = threadsFor(files.stream().map(FileScan::file).toList(), resources);
    ParallelTask task = new ParallelTask(threads, progress);
    long bytes =
        threads * READING_PER_THREAD + (output == null && keys == null ? 0 : resources.memory());
    try (Reservation memory = resources.reserve(bytes, progress);
        TableWriter writer =
            output == null
                ? null
                : new TableWriter(
                    settings, output, threads, resources.memory(), resources.scratch())) {
      PipelinePass pass =
          new PipelinePass(files, plan, rules, onError, errors, progress, task, memory);
      KeyCheck check = keys;
      if (check == null) {
        pass.run(writer);
      } else {
        try (StagedRows rows =
            new StagedRows(
                settings.schema(),
                check.columns(),
                output == null,
                threads,
                resources.scratch(),
                progress)) {
          pass.run(writer, rows, check);
        }
      }
      if (task.isStopped()) {
        throw RejectedException.abort(errors.all().get(0));
      }
      return writer == null ? List.of() : writer.dataFiles();
    } catch (IOException | UncheckedIOException e) {
      throw storageFailure("write the table's files", e);
    } finally {
      files.forEach(FileScan::close);
    }
  }

  private RecordKeeper keep(
      List<FileScan> files,
      FirstErrors errors,
      boolean withCopies,
      Progress progress,
      Resources resources) {
    int threads =
        Math.min(files.size(), threadsFor(files.stream().map(FileScan::file).toList(), resources));
    long size = Math.min(keptBytes, resources.memory());
    try (Reservation memory = resources.reserve(threads * READING_PER_THREAD + size, progress)) {
      RecordKeeper keeper =
          new RecordKeeper(
              plan(new Notes()), errors, size, new ParallelTask(threads, progress), memory);
      keeper.fetch(files, withCopies);
      return keeper;
    } catch (IOException e) {
      throw storageFailure("read the rejected records", e);
    }
  }

  private ColumnPlan plan(Notes notes) {
    return new ColumnPlan(statement, settings.schema(), rules, notes);
  }

  /** Opening a file costs about as much as reading 64 KB of it. */
  static int threadsFor(List<SourceFile> files, Resources resources) {
    long work =
        files.stream()
            .mapToLong(file -> file.part().end() - file.part().start() + (64 << 10))
            .sum();
    long useful = Math.min(1 + work / BYTES_PER_THREAD, resources.memory() / MEMORY_PER_THREAD);
    return (int) Math.max(1, Math.min(resources.threads(), useful));
  }
}

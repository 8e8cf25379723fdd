package io.skep.copy.job;

import static java.util.Objects.requireNonNullElse;

import io.skep.copy.commit.LoadPlan;
import io.skep.copy.history.TargetTable;
import io.skep.copy.infer.Evolution;
import io.skep.copy.key.LoadKeys;
import io.skep.copy.pipeline.FileOutcome;
import io.skep.copy.pipeline.LoadResult;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.write.DataFileOutput;
import java.util.List;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Writes a load's files, into the columns that they add if ON_COLUMN_MISMATCH lets them. */
record EvolvingLoad(
    TargetTable target,
    LoadPlan plan,
    CopyStatement statement,
    LoadWriter writer,
    DataFileOutput output,
    Progress progress,
    Resources resources) {
  /** What the commit needs. */
  record Written(Evolution evolution, @Nullable LoadKeys keys, LoadResult result) {}

  /** A file that is skipped must change no column, so the others may have to be read again. */
  Written run() {
    List<SourceFile> files = plan.selection().toRead();
    Evolution evolution = evolutionFor(files);
    LoadResult earlier = LoadResult.EMPTY;
    while (true) {
      Written written = write(files, evolution);
      LoadResult result = written.result().withSkippedOf(earlier);
      List<SourceFile> good =
          result.files().stream().filter(it -> !it.skipped()).map(FileOutcome::file).toList();
      Evolution next =
          evolution.isEmpty() || good.size() == files.size() ? evolution : evolutionFor(good);
      if (next.isSameAs(evolution)) {
        boolean commits = plan.dryRun() || !result.dataFiles().isEmpty();
        return new Written(
            evolution, written.keys(), commits ? result.withNotes(evolution.notes()) : result);
      }
      output.discardAll();
      files = good;
      evolution = next;
      earlier = result;
    }
  }

  private Evolution evolutionFor(List<SourceFile> files) {
    return statement.options().evolves() && !files.isEmpty()
        ? Evolution.of(plan.table(), files, statement.options(), progress, resources)
        : Evolution.NONE;
  }

  private Written write(List<SourceFile> files, Evolution evolution) {
    TableMetadata evolved = null;
    if (!evolution.isEmpty()) {
      BaseTable staged = target.tables().open(target.caller(), plan.stored());
      evolution.applyTo(staged);
      evolved = staged.operations().current();
    }
    LoadKeys keys =
        files.isEmpty()
            ? null
            : LoadKeys.of(target, plan.stored(), evolved, plan.constraints(), resources, progress);
    LoadWriter.Destination destination =
        new LoadWriter.Destination(
            requireNonNullElse(evolved, plan.table()),
            plan.constraints(),
            keys,
            plan.locations(),
            output);
    return new Written(evolution, keys, writer.write(statement, files, destination));
  }
}

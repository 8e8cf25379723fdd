package io.skep.copy.infer;

import io.skep.copy.convert.Casts;
import io.skep.copy.convert.ColumnNames;
import io.skep.copy.infer.StoredTypes.Precision;
import io.skep.copy.pipeline.LoadResult;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.pipeline.Survey;
import io.skep.copy.pipeline.SurveyPass;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.OnError;
import io.skep.copy.statement.Option;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Writes files into the columns that they turn out to have.
 *
 * <p>Reading everything twice would take half as long again. So it first tries the types that a
 * sample gives, with a guard on every value, and surveys all the files only if that fails.
 */
public record InferringLoad(
    CopyStatement statement, List<SourceFile> files, Progress progress, Resources resources) {
  private static final int SAMPLED_PIECES = 8;

  /** Writes the files' rows, and first discards those of an earlier call. */
  @FunctionalInterface
  public interface Writer {
    LoadResult write(InferredTable table);
  }

  /** The result of the writer's last call, with notes on the inference. */
  public LoadResult run(Writer writer, boolean maySample) {
    FoundColumns found = null;
    if (maySample && canGuard()) {
      Survey sample = survey().readSample(SAMPLED_PIECES, resources);
      found = sample.records().members().isEmpty() ? null : new FoundColumns(sample, statement);
      if (found != null && !sample.whole()) {
        Optional<LoadResult> result = found.hasGaps() ? Optional.empty() : attempt(found, writer);
        if (result.isPresent()) {
          return result.get();
        }
        found = null;
      }
    }
    return write(found == null ? surveyAll() : found, writer);
  }

  /** The columns alone, from all the files. */
  public InferredTable infer() {
    FoundColumns found = surveyAll();
    return table(found, found.areDeclared() ? Precision.MICROS : Precision.AS_FOUND);
  }

  /** The guard knows no patterns, and files that state their types cost little to survey. */
  private boolean canGuard() {
    return files.stream().allMatch(file -> file.format().isText())
        && Stream.of(Option.DATE_FORMAT, Option.TIME_FORMAT, Option.TIMESTAMP_FORMAT)
            .allMatch(option -> statement.options().text(option).isEmpty());
  }

  private Optional<LoadResult> attempt(FoundColumns sampled, Writer writer) {
    try {
      return Optional.of(
          noted(table(sampled, Precision.AS_FOUND).guarded(OnError.ABORT), sampled, writer));
    } catch (MetastoreException e) {
      // The sample may also lack a column that the statement names.
      if (e.failure() != Failure.INVALID_INPUT) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Files may declare nanoseconds that they never use, so those are tried only if needed. */
  private LoadResult write(FoundColumns found, Writer writer) {
    if (!found.areDeclared()) {
      InferredTable table = table(found, Precision.AS_FOUND);
      return noted(
          found.isCertain() || !canGuard() ? table : table.guarded(statement.options().onError()),
          found,
          writer);
    }
    InferredTable micros = table(found, Precision.MICROS);
    LoadResult result = noted(micros, found, writer);
    if (result.notes().stream().noneMatch(note -> note.subject().equals(Casts.NANOS_DROPPED))) {
      return result;
    }
    return Stream.of(Precision.AS_FOUND, Precision.NANOS)
        .map(precision -> table(found, precision))
        .filter(table -> !table.schema().sameSchema(micros.schema()))
        .findFirst()
        .map(table -> noted(table, found, writer))
        .orElse(result);
  }

  private LoadResult noted(InferredTable table, FoundColumns found, Writer writer) {
    LoadResult result = writer.write(table);
    List<String> notes = new ArrayList<>(table.notes());
    found.all().stream()
        .filter(column -> column.whyText() != null)
        .limit(ColumnNames.NAMES_SHOWN)
        .forEach(column -> notes.add(Names.abbreviate(column.name()) + ": " + column.whyText()));
    return result.withNotes(notes);
  }

  private InferredTable table(FoundColumns found, Precision precision) {
    return InferredTable.of(found, statement, column -> StoredTypes.of(column.type(), precision));
  }

  private FoundColumns surveyAll() {
    return new FoundColumns(survey().readAll(resources), statement);
  }

  private SurveyPass survey() {
    return new SurveyPass(files, statement.options(), null, progress);
  }
}

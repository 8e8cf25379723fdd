package io.skep.copy.infer;

import static java.util.stream.Collectors.joining;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Note;
import io.skep.copy.convert.FieldEvidence;
import io.skep.copy.convert.TextConverters;
import io.skep.copy.infer.StoredTypes.Precision;
import io.skep.copy.pipeline.FirstRows;
import io.skep.copy.pipeline.LoadResult;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.pipeline.Survey;
import io.skep.copy.pipeline.SurveyPass;
import io.skep.copy.source.ListedFiles;
import io.skep.copy.source.SourceFile;
import io.skep.copy.source.Sources;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.FileFormat;
import io.skep.copy.statement.OnError;
import io.skep.core.auth.access.Access;
import io.skep.core.memory.MemoryBudget;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.WaitQueues;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Shows what a source holds, to a few callers at a time. It needs the grant that a load does. */
public record Previews(
    Postgres postgres, Access access, Sources sources, MemoryBudget memory, Path scratch) {
  private static final int AT_ONCE = 4;
  private static final int SAMPLED_PIECES = 16;
  private static final String IN_DOUBT =
      "Its dates could have their day or their month first. Set DATE_ORDER to 'dmy' or 'mdy'.";

  /** The format is null for a file that a load would refuse, and the note then says why. */
  public record Listed(
      String name, long size, @Nullable FileFormat format, @Nullable String note) {}

  /** The name is the one that a table would get. */
  public record Column(String name, Type type, String fileName, @Nullable String note) {}

  public record Shown<T>(T content, List<String> notices) {}

  /** Takes the rows of a preview. */
  public interface Rows {
    /** Takes the rows that are not rejected, and says whether it wants more. */
    boolean add(Batch batch);
  }

  public Shown<List<Listed>> list(
      Caller caller, CopyStatement statement, int most, Runnable checkWanted) {
    return inTurn(
        caller,
        statement,
        checkWanted,
        () -> {
          ListedFiles found = sources.browse(statement, most, checkWanted);
          return new Shown<>(
              found.files().stream().map(file -> listed(statement, file)).toList(), found.notes());
        });
  }

  public Shown<List<Column>> describe(
      Caller caller, CopyStatement statement, Runnable checkWanted) {
    return inTurn(
        caller, statement, checkWanted, () -> describe(statement, new Progress(checkWanted)));
  }

  /** The supplier is called again if the rows have to be read again, with other types. */
  public <R extends Rows> Shown<R> select(
      Caller caller, CopyStatement statement, Runnable checkWanted, Function<Schema, R> newRows) {
    return inTurn(
        caller,
        statement,
        checkWanted,
        () -> select(caller, statement, new Progress(checkWanted), newRows));
  }

  /** Refuses a path that has nothing to infer from. */
  public static ListedFiles requireFiles(ListedFiles listed) {
    if (listed.files().isEmpty()) {
      throw Failure.INVALID_INPUT.because("%s", String.join(" ", listed.notes()));
    }
    return listed;
  }

  private Listed listed(CopyStatement statement, SourceFile file) {
    try {
      return new Listed(file.name(), file.size(), sources.typed(statement, file).format(), null);
    } catch (MetastoreException e) {
      return new Listed(file.name(), file.size(), null, e.getMessage() + ".");
    }
  }

  private Shown<List<Column>> describe(CopyStatement statement, Progress progress) {
    ListedFiles listed = requireFiles(sources.listSome(statement));
    Survey survey = survey(listed, statement, progress).readSample(SAMPLED_PIECES, resources());
    FoundColumns found = new FoundColumns(survey, statement);
    Precision precision = found.areDeclared() ? Precision.MICROS : Precision.AS_FOUND;
    List<NestedField> fields =
        InferredTable.of(found, statement, it -> StoredTypes.of(it.type(), precision))
            .schema()
            .columns();
    List<Column> columns = new ArrayList<>();
    for (FieldEvidence column : found.all()) {
      NestedField field = fields.get(columns.size());
      columns.add(
          new Column(field.name(), field.type(), column.name(), note(found, survey, column)));
    }
    List<String> notices = new ArrayList<>(List.of(summary(listed.files(), survey)));
    notices.addAll(notices(listed, survey, found));
    survey.faults().forEach(fault -> notices.add(fault.error().describe(fault.file().name())));
    return new Shown<>(columns, notices);
  }

  private static @Nullable String note(FoundColumns found, Survey survey, FieldEvidence column) {
    if (found.isInDoubt(column)) {
      return IN_DOUBT;
    }
    if (column.isEmpty()) {
      return "It has no values.";
    }
    return survey.folders().members().contains(column) ? "From folder names." : column.whyText();
  }

  private static String summary(List<SourceFile> files, Survey survey) {
    String formats =
        files.stream().map(file -> file.format().title).distinct().collect(joining(" and "));
    return "%d %s %s.%s"
        .formatted(
            files.size(),
            formats,
            files.size() == 1 ? "file" : "files",
            survey.whole()
                ? ""
                : " The types come from a sample. CREATE TABLE ... AS sees every value, and may widen them.");
  }

  private <R extends Rows> Shown<R> select(
      Caller caller, CopyStatement statement, Progress progress, Function<Schema, R> newRows) {
    ListedFiles listed = requireFiles(sources.listSome(statement));
    Survey survey = survey(listed, statement, progress).readSample(SAMPLED_PIECES, resources());
    while (true) {
      FoundColumns found = new FoundColumns(survey, statement);
      InferredTable table = InferredTable.of(found, statement, it -> shownType(found, it));
      CopyStatement load = (survey.whole() ? table : table.guarded(OnError.CONTINUE)).load();
      R rows = newRows.apply(table.schema());
      AtomicBoolean any = new AtomicBoolean();
      List<LoadResult.FileError> errors =
          FirstRows.read(
                  load,
                  table.schema(),
                  listed.files(),
                  caller,
                  progress,
                  resources(),
                  batch -> {
                    any.compareAndSet(false, batch.size() > batch.rejectedCount());
                    return rows.add(batch);
                  })
              .errors();
      // A misshapen row has no column, and no type would mend it.
      if (survey.whole()
          || errors.stream()
              .allMatch(it -> it.error().column() == null && it.error().value() != null)) {
        List<String> notices = new ArrayList<>(notices(listed, survey, found));
        found.all().stream()
            .filter(found::isInDoubt)
            .forEach(it -> notices.add(it.name() + ": " + IN_DOUBT));
        leftOut(errors, any.get()).ifPresent(notices::add);
        return new Shown<>(rows, notices);
      }
      survey = survey(listed, statement, progress).readAll(resources());
    }
  }

  /** Dates in doubt are shown as they are written, so that the user can judge them. */
  private static Type shownType(FoundColumns found, FieldEvidence column) {
    return column.type().isPrimitiveType() && found.isInDoubt(column)
        ? Types.StringType.get()
        : StoredTypes.of(column.type(), Precision.AS_FOUND);
  }

  private static Optional<String> leftOut(List<LoadResult.FileError> errors, boolean anyRow) {
    Optional<String> first =
        errors.stream().findFirst().map(it -> it.error().describe(it.file().name()));
    if (first.isPresent() && !anyRow) {
      throw Failure.INVALID_INPUT.because("%s", first.get());
    }
    return first.map(
        error -> "Errors in what was read: %d. The first is in %s".formatted(errors.size(), error));
  }

  private static List<String> notices(ListedFiles listed, Survey survey, FoundColumns found) {
    return Stream.of(
            listed.notes(), found.notes(), survey.notes().stream().map(Note::text).toList())
        .flatMap(List::stream)
        .toList();
  }

  private static SurveyPass survey(ListedFiles listed, CopyStatement statement, Progress progress) {
    return new SurveyPass(listed.files(), statement.options(), null, progress);
  }

  /** One thread, since only the caller's can tell whether the client still waits. */
  private Resources resources() {
    return new Resources(1, memory, 0, scratch);
  }

  private <T> T inTurn(
      Caller caller, CopyStatement statement, Runnable checkWanted, Supplier<T> work) {
    access.requireSource(caller, Sources.nameIn(statement));
    TextConverters.check(statement.options());
    WaitQueues.Place turn =
        postgres
            .queues()
            .await(WaitQueues.Kind.QUERY, "a turn to read a source", AT_ONCE, checkWanted);
    try (turn) {
      return work.get();
    }
  }
}

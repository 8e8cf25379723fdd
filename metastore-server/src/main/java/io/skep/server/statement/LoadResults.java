package io.skep.server.statement;

import static java.util.Objects.requireNonNull;

import io.skep.copy.queue.LoadError;
import io.skep.copy.queue.LoadStatus;
import io.skep.infoschema.query.QueryResult;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows that statements about loads return. */
final class LoadResults {
  private static final int ERRORS_SHOWN = 10;

  private static final List<String> OUTCOME =
      List.of(
          "records",
          "rejected_records",
          "files_loaded",
          "files_skipped",
          "load_id",
          "snapshot_id",
          "notes");

  /** These come last in every row, since scripts may take the others by their positions. */
  private static final List<String> SKIPPED = List.of("files_already_loaded", "files_failed");

  private static final List<String> UNDONE =
      List.of("removed_records", "load_id", "snapshot_id", "notes");
  private static final List<String> PROGRESS =
      List.of("state", "files_total", "files_read", "bytes_total", "bytes_read", "records_read");

  private LoadResults() {}

  static QueryResult submitted(UUID id) {
    String note =
        "Submitted. Follow it with SHOW LOAD '%s', WAIT FOR LOAD or CANCEL LOAD.".formatted(id);
    return row(concat(OUTCOME, SKIPPED), concat(unfinished(id, note), skipped(null)));
  }

  /** The row of a finished load. Throws the load's failure, if it failed. */
  static QueryResult outcome(LoadStatus status, List<LoadError> listed) {
    LoadStatus.Problem problem = status.problem();
    if (problem != null) {
      throw problem.failure().because("%s", problem.message());
    }
    if (status.report() != null) {
      return JobResults.outcome(status.report());
    }
    LoadStatus.Result result = requireNonNull(status.result());
    if (result.removedRecords() != null) {
      return row(
          UNDONE,
          Arrays.asList(
              result.removedRecords(),
              status.id().toString(),
              result.snapshotId(),
              String.join("\n", result.notes())));
    }
    QueryResult outcome =
        row(
            concat(OUTCOME, SKIPPED),
            concat(finished(status.id(), result, listed), skipped(result)));
    return listed.isEmpty()
        ? outcome
        : outcome.withProblem("VALIDATE found errors, which the notes list.");
  }

  static QueryResult status(LoadStatus status) {
    if (status.operation() != null) {
      return JobResults.status(status);
    }
    LoadStatus.Counts counts = status.progress();
    LoadStatus.Result result = status.result();
    LoadStatus.Problem problem = status.problem();
    List<@Nullable Object> row = new ArrayList<>();
    row.add(status.state().name());
    row.addAll(
        List.of(
            counts.filesTotal(),
            counts.filesRead(),
            counts.bytesTotal(),
            counts.bytesRead(),
            counts.recordsRead()));
    row.addAll(
        result == null ? unfinished(status.id(), null) : finished(status.id(), result, List.of()));
    row.add(problem == null ? null : problem.message());
    row.addAll(skipped(result));
    return row(
        Stream.of(PROGRESS, OUTCOME, List.of("error"), SKIPPED).flatMap(List::stream).toList(),
        row);
  }

  private static QueryResult row(List<String> columns, List<@Nullable Object> values) {
    return QueryResult.of(columns, List.of(values));
  }

  private static List<@Nullable Object> skipped(LoadStatus.@Nullable Result result) {
    return result == null
        ? Arrays.asList(null, null)
        : Arrays.asList(result.filesAlreadyLoaded(), result.filesFailed());
  }

  private static List<@Nullable Object> unfinished(UUID id, @Nullable String note) {
    return Arrays.asList(null, null, null, null, id.toString(), null, note);
  }

  private static List<@Nullable Object> finished(
      UUID id, LoadStatus.Result result, List<LoadError> errors) {
    List<String> notes = new ArrayList<>(result.notes());
    errors.stream()
        .limit(ERRORS_SHOWN)
        .forEach(error -> notes.add(error.error().describe(error.file())));
    if (errors.size() > ERRORS_SHOWN) {
      notes.add(
          "%d more errors: SELECT * FROM information_schema.load_errors WHERE load_id = '%s'"
              .formatted(errors.size() - ERRORS_SHOWN, id));
    }
    return Arrays.asList(
        result.records(),
        result.rejectedRecords(),
        result.filesLoaded(),
        result.filesSkipped(),
        id.toString(),
        result.snapshotId(),
        String.join("\n", notes));
  }

  private static <T extends @Nullable Object> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}

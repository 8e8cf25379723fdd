package io.skep.server.statement;

import io.skep.copy.queue.JobReport;
import io.skep.copy.queue.LoadStatus;
import io.skep.infoschema.query.QueryResult;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The rows that statements about table jobs return. */
final class JobResults {
  private static final List<String> STATUS =
      List.of(
          "state",
          "files_total",
          "files_read",
          "bytes_total",
          "bytes_read",
          "records_read",
          "job_id",
          "operation",
          "notes",
          "error");

  private JobResults() {}

  static QueryResult submitted(UUID id) {
    String note =
        "Submitted. Follow it with SHOW JOB '%s', WAIT FOR JOB or CANCEL JOB.".formatted(id);
    return QueryResult.of(List.of("job_id", "notes"), List.of(List.of(id.toString(), note)));
  }

  static QueryResult outcome(JobReport report) {
    QueryResult result = QueryResult.of(report.columns(), report.rows());
    return report.problem() == null ? result : result.withProblem(report.problem());
  }

  static QueryResult status(LoadStatus status) {
    LoadStatus.Counts counts = status.progress();
    List<@Nullable Object> row =
        Arrays.asList(
            status.state().name(),
            counts.filesTotal(),
            counts.filesRead(),
            counts.bytesTotal(),
            counts.bytesRead(),
            counts.recordsRead(),
            status.id().toString(),
            status.operation(),
            status.report() == null ? null : status.report().summary(),
            status.problem() == null ? null : status.problem().message());
    return QueryResult.of(STATUS, List.of(row));
  }
}

package io.skep.server.http;

import static java.util.Objects.requireNonNull;

import io.skep.copy.job.Loads;
import io.skep.copy.reject.Download;
import io.skep.copy.statement.RetryParser;
import io.skep.core.memory.Spool;
import io.skep.core.model.Failure;
import io.skep.core.model.Names;
import io.skep.server.audit.AuditEntry;
import io.skep.server.audit.CallLog;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.eclipse.jetty.http.HttpStatus;

/** {@code GET /api/v1/loads/{id}/rejected}. */
final class RejectedRoute {
  static final String PATH = "/api/v1/loads/{id}/rejected";

  private RejectedRoute() {}

  static Route of(Loads loads, CallLog log, Path scratch) {
    return Route.get(
        PATH,
        request -> {
          AuditEntry action = HttpLogins.actionOf("http", request).is("download_rejected", false);
          String id = requireNonNull(Route.parametersOf(request).get("id"));
          return log.around(action, () -> reply(loads, action, id, scratch));
        });
  }

  private static HttpReply reply(Loads loads, AuditEntry action, String name, Path scratch) {
    if (!RetryParser.isId(name)) {
      throw Failure.NOT_FOUND.because("There is no load %s", Names.abbreviate(name));
    }
    UUID id = UUID.fromString(name);
    action.with("load", id);
    Spool body = new Spool(scratch);
    try {
      Download.Summary file = loads.download(action.caller(), id, body);
      long rejected = requireNonNull(loads.status(id).result()).rejectedRecords();
      return new HttpReply(HttpStatus.OK_200, file.contentType(), new byte[0], body, List.of())
          .with("Content-Disposition", "attachment; filename=\"" + file.fileName() + "\"")
          .with("Skep-Records-Not-Kept", String.valueOf(rejected - file.records()));
    } catch (RuntimeException e) {
      body.close();
      throw e;
    }
  }
}

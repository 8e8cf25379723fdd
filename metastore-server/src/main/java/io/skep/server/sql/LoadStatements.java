package io.skep.server.sql;

import io.skep.copy.job.LoadStatus;
import io.skep.copy.job.Loads;
import io.skep.copy.statement.CopyParser;
import io.skep.copy.statement.Option;
import io.skep.core.model.Caller;
import io.skep.core.model.Names;
import io.skep.infoschema.query.QueryResult;
import io.skep.sql.SqlText;
import io.skep.sql.StatementException;
import io.skep.sql.grammar.StatementParser.LoadCommandContext;
import io.skep.sql.grammar.StatementParser.StringContext;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Supplier;

/** COPY INTO, and the statements that show, await and cancel its load. */
final class LoadStatements implements AutoCloseable {
  private final Loads loads;
  private final LoadWaits waits;

  LoadStatements(Loads loads) {
    this.loads = loads;
    this.waits = new LoadWaits(loads);
  }

  Answer copy(Caller caller, String sql, boolean mayWait) {
    if (!CopyParser.parse(sql).options().flag(Option.WAIT)) {
      return new Answer.Ready(LoadResults.submitted(loads.submit(caller, sql)));
    }
    return await(() -> loads.submit(caller, sql), mayWait);
  }

  Answer run(LoadCommandContext command, boolean mayWait) {
    UUID id = id(command.string());
    return switch (command.verb.getText().toUpperCase(Locale.ROOT)) {
      case "WAIT" -> await(() -> loads.status(id).id(), mayWait);
      case "CANCEL" -> new Answer.Ready(cancel(id));
      default -> new Answer.Ready(LoadResults.status(loads.status(id)));
    };
  }

  @Override
  public void close() {
    waits.close();
  }

  private Answer await(Supplier<UUID> load, boolean mayWait) {
    return mayWait
        ? new Answer.Awaited(waits.untilFinished(load).thenApply(this::outcome))
        : new Answer.Accepted(LoadResults.status(loads.status(load.get())));
  }

  private QueryResult outcome(LoadStatus status) {
    return LoadResults.outcome(status, status.dryRun() ? loads.errors(status.id()) : List.of());
  }

  private QueryResult cancel(UUID id) {
    LoadStatus status = loads.cancel(id);
    return LoadResults.status(status)
        .withNotices(
            status.state() == LoadStatus.State.CANCELLED
                ? List.of()
                : List.of("The load had already finished, so nothing was cancelled."));
  }

  private static UUID id(StringContext string) {
    String id = SqlText.string(string).strip();
    if (!id.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")) {
      throw StatementException.at(
          string.start,
          "'%s' is not a load's id. information_schema.loads lists them",
          Names.abbreviate(id));
    }
    return UUID.fromString(id);
  }
}

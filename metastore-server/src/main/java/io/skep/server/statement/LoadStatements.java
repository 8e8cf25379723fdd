package io.skep.server.statement;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.skep.copy.job.Loads;
import io.skep.copy.queue.LoadStatus;
import io.skep.copy.statement.CopyParser;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.Option;
import io.skep.copy.statement.RetryParser;
import io.skep.core.auth.access.Permission;
import io.skep.core.model.Caller;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.TableKey;
import io.skep.infoschema.query.QueryResult;
import io.skep.server.audit.AuditEntry;
import io.skep.sql.SqlText;
import io.skep.sql.grammar.StatementParser.NameContext;
import io.skep.sql.grammar.StatementParser.StringContext;
import io.skep.upkeep.job.TableJob;
import io.skep.upkeep.job.TableJobs;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Supplier;
import org.antlr.v4.runtime.Token;

/** Starts loads and table jobs, and shows, awaits, cancels and undoes them. */
final class LoadStatements implements AutoCloseable {
  private final Loads loads;
  private final TableJobs jobs;
  private final LoadWaits waits;

  LoadStatements(Loads loads, TableJobs jobs) {
    this.jobs = jobs;
    this.loads = loads;
    this.waits = new LoadWaits(loads);
  }

  StatementResult copy(Caller caller, String sql, boolean mayWait, AuditEntry action) {
    CopyStatement statement = CopyParser.parse(sql);
    action
        .is("copy_into", !statement.options().flag(Option.VALIDATE))
        .with("object", statement.table())
        .with("source", statement.location());
    return start(statement, () -> logged(loads.submit(caller, sql, statement), action), mayWait);
  }

  /** The load of a CREATE TABLE ... AS. */
  StatementResult create(String sql, CopyStatement load, boolean mayWait, AuditEntry action) {
    return start(
        load, () -> logged(loads.submitCreation(action.caller(), sql, load), action), mayWait);
  }

  private StatementResult start(CopyStatement statement, Supplier<UUID> submit, boolean mayWait) {
    return statement.options().flag(Option.WAIT)
        ? await(statement.table(), submit, mayWait)
        : StatementResult.ready(LoadResults.submitted(submit.get()));
  }

  StatementResult retry(String sql, boolean mayWait, AuditEntry action) {
    RetryParser.Retry retry = RetryParser.parse(sql);
    action.is("retry_load", !retry.options().flag(Option.VALIDATE)).with("retried", retry.load());
    Supplier<UUID> submit =
        () -> logged(loads.submitRetry(action.caller(), sql, retry.load()), action);
    return retry.options().flag(Option.WAIT)
        ? await(retry.load(), submit, mayWait)
        : StatementResult.ready(LoadResults.submitted(submit.get()));
  }

  /**
   * Runs the statement as a table job, which {@link JobParser} makes of its text.
   *
   * @param waits false if the statement asks only to be submitted
   */
  StatementResult startJob(
      NameContext name, String sql, boolean waits, boolean mayWait, AuditEntry action) {
    TableJob job = jobs.parse(sql);
    TableKey table = ObjectNames.table(name);
    action
        .is(job.operation().toLowerCase(Locale.ROOT).replace(' ', '_'), !job.dryRun())
        .with("object", table);
    Supplier<UUID> submit =
        () -> {
          UUID id = jobs.submit(action.caller(), table, sql, job);
          action.with("job", id);
          return id;
        };
    return waits
        ? await(table, submit, mayWait)
        : StatementResult.ready(JobResults.submitted(submit.get()));
  }

  /** SHOW, WAIT FOR, CANCEL or UNDO. The noun is "load" or "job". */
  StatementResult run(
      Token command, String noun, StringContext name, boolean mayWait, AuditEntry action) {
    Caller caller = action.caller();
    UUID id = id(name, noun);
    String verb = command.getText().toLowerCase(Locale.ROOT);
    if (verb.equals("undo")) {
      action.is("undo_load", true).with("undone", id);
      return await(id, () -> logged(loads.submitUndo(caller, id), action), mayWait);
    }
    action.is(verb + "_" + noun, verb.equals("cancel")).with(noun, id);
    loads.require(caller, verb.equals("cancel") ? Permission.OWN : Permission.SELECT, id);
    return switch (verb) {
      case "wait" -> await(loads.tableName(id), () -> id, mayWait);
      case "cancel" -> StatementResult.ready(cancel(id, noun, action));
      default -> StatementResult.ready(LoadResults.status(loads.status(id)));
    };
  }

  @Override
  public void close() {
    waits.close();
  }

  private static UUID logged(UUID id, AuditEntry action) {
    action.with("load", id);
    return id;
  }

  private StatementResult await(Object table, Supplier<UUID> load, boolean mayWait) {
    return mayWait
        ? new StatementResult(waits.untilFinished(table, load).thenApply(this::outcome), false)
        : new StatementResult(completedFuture(LoadResults.status(started(load.get()))), true);
  }

  private LoadStatus started(UUID id) {
    try {
      return loads.status(id);
    } catch (MetastoreException e) {
      throw e.after("The load '%s' is submitted.".formatted(id));
    }
  }

  private QueryResult outcome(LoadStatus status) {
    return LoadResults.outcome(status, status.dryRun() ? loads.errors(status.id()) : List.of());
  }

  private QueryResult cancel(UUID id, String noun, AuditEntry action) {
    LoadStatus status = loads.cancel(id);
    action.with("state", status.state().name().toLowerCase(Locale.ROOT));
    return LoadResults.status(status)
        .withNotices(
            status.state() == LoadStatus.State.CANCELLED
                ? List.of()
                : List.of(
                    "The %s had already finished, so nothing was cancelled.".formatted(noun)));
  }

  private static UUID id(StringContext string, String noun) {
    return RetryParser.idOf(SqlText.string(string), string.start, noun);
  }
}

package io.skep.server.audit;

import io.skep.copy.queue.EndedAttempt;
import io.skep.copy.queue.LoadStatus;
import io.skep.core.model.Caller;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Settings;
import io.skep.server.log.Fields;
import io.skep.server.log.LineKind;
import io.skep.server.log.LogSettings;
import io.skep.server.thrift.transport.FinishedCall;
import io.skep.server.thrift.transport.Outcome;
import io.skep.server.thrift.transport.Session;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.thrift.TBase;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs every attempt at a change once it has ended, every denial, and every call that was slow. */
public final class CallLog {
  private static final Logger AUDIT = LoggerFactory.getLogger(LineKind.AUDIT_LOGGER);
  private static final Logger SLOW = LoggerFactory.getLogger("io.skep.slow");

  private final boolean audits;
  private final long slowNanos;

  public CallLog(Settings settings) {
    this.audits = settings.get(LogSettings.LOG_AUDIT);
    this.slowNanos = settings.get(LogSettings.LOG_SLOW_CALL).toNanos();
  }

  /** Runs the body, which fills in the entry, and then logs the entry with its outcome. */
  public <T> T around(AuditEntry action, Supplier<T> body) {
    long started = System.nanoTime();
    try {
      return body.get();
    } catch (RuntimeException e) {
      action.ended(Outcome.of(e));
      throw e;
    } catch (Error e) {
      action.ended(Outcome.INTERNAL_ERROR);
      throw e;
    } finally {
      write(action, System.nanoTime() - started);
    }
  }

  /** A denial is audited, whether or not the action would have changed anything. */
  public void write(AuditEntry action, long nanos) {
    if (action.isDenied()) {
      Fields.add(AUDIT.atInfo(), action.fields()).log("denial");
    } else if (audits && action.changes()) {
      Fields.add(AUDIT.atInfo(), action.fields()).log("change");
    }
    if (nanos > slowNanos) {
      Fields.add(SLOW.atWarn(), action.fields())
          .addKeyValue("millis", TimeUnit.NANOSECONDS.toMillis(nanos))
          .log("slow call");
    }
  }

  /** Logs a Thrift call. The dispatcher times it, so a quick read allocates no entry. */
  public void ended(FinishedCall call) {
    boolean change = call.audited();
    if (!(audits && change) && call.outcome().denial() == null && call.nanos() <= slowNanos) {
      return;
    }
    Session session = call.session();
    AuditEntry action =
        new AuditEntry("thrift", session.caller(), session.identity(), session.address());
    TBase<?, ?> arguments = call.arguments();
    if (arguments != null) {
      ThriftObjects.describe(arguments, action);
    }
    write(action.is(call.method(), change).ended(call.outcome()), call.nanos());
  }

  public void refusedLogin(String via, String address, MetastoreException failure) {
    Outcome refusal = new Outcome(Outcome.of(failure).word(), failure.getMessage());
    write(
        new AuditEntry(via, Caller.ANONYMOUS, null, address).is("login", false).ended(refusal), 0);
  }

  /** Logs a load's attempt. The client's address is in the line of the statement that queued it. */
  public void ended(EndedAttempt attempt) {
    LoadStatus status = attempt.status();
    String kind = attempt.operation() == null ? "load" : "job";
    AuditEntry action =
        new AuditEntry(kind, attempt.caller(), null, null)
            .is(kind, status == null || !status.dryRun())
            .with("object", attempt.table())
            .with(kind, attempt.load())
            .with("operation", attempt.operation());
    String outcome = attempt.ending().word();
    if (status != null && status.report() != null) {
      outcome = Outcome.OK.word();
    }
    if (status != null && status.result() != null) {
      action.with("files", status.result().filesLoaded()).with("rows", status.result().records());
      if (status.result().removedRecords() != null) {
        action.with("removed", status.result().removedRecords());
      }
      outcome = Outcome.OK.word();
    }
    write(action.ended(new Outcome(outcome, null)), 0);
  }
}

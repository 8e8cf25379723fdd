package io.skep.server.sqlclient;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.skep.schema.SetupException;
import io.skep.sql.CopyInto;
import io.skep.sql.Script;
import io.skep.sql.SqlText;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.jline.terminal.spi.SystemStream;
import org.jline.terminal.spi.TerminalProvider;
import org.jline.utils.Signals;

/** Runs a statement that waits for a load or a table job, and draws its progress meanwhile. */
public final class LoadWatch {
  private static final Duration REDRAW = Duration.ofMillis(250);

  private static final Pattern JOB =
      Pattern.compile("(?is)(optimize|vacuum|validate|alter\\b.*\\b(validate|convert))\\b.*");

  private final SqlClient client;
  private final Script.Part statement;
  private final ProgressBar bar;
  private final AtomicInteger interrupts = new AtomicInteger();

  public LoadWatch(SqlClient client, Script.Part statement, PrintWriter terminal) {
    this.client = client;
    this.statement = statement;
    this.bar = new ProgressBar(terminal);
  }

  /** Whether the statement may wait for a load, and standard error is a terminal. */
  public static boolean suits(Script.Part statement) {
    return (starts(statement) || statement.text().matches("(?is)wait\\b.*"))
        && errorsGoToATerminal();
  }

  /** Ctrl+C cancels a load that the statement started. A second one gives up on the server. */
  public JsonNode run() throws InterruptedException {
    if (!starts(statement)) {
      return watch();
    }
    Thread watcher = Thread.currentThread();
    Object previous =
        Signals.register(
            "INT",
            () -> {
              if (interrupts.incrementAndGet() == 2) {
                watcher.interrupt();
              }
            });
    try {
      return watch();
    } catch (InterruptedException e) {
      throw new SetupException(
          isLoad(statement)
              ? "Stopped waiting. The load may still be running: see information_schema.loads."
              : "Stopped waiting. The job may still be running: see information_schema.table_jobs.",
          e);
    } finally {
      Signals.unregister("INT", previous);
    }
  }

  private static boolean isLoad(Script.Part statement) {
    return CopyInto.isCopy(statement.text())
        || CopyInto.isRetry(statement.text())
        || CopyInto.isCreateAsSelect(statement.text());
  }

  private static boolean starts(Script.Part statement) {
    return isLoad(statement) || JOB.matcher(statement.text()).matches();
  }

  private JsonNode watch() throws InterruptedException {
    SqlClient.Reply first = client.run(statement, false);
    if (!first.loading()) {
      return first.result();
    }
    JsonNode started = fields(first.result());
    String noun = started.has("job_id") ? "job" : "load";
    String id =
        noun.toUpperCase(Locale.ROOT)
            + " "
            + SqlText.quoteString(started.path(noun + "_id").asText());
    FutureTask<JsonNode> outcome = new FutureTask<>(() -> ask("WAIT FOR " + id));
    Thread waiter = new Thread(outcome, "load-waiter");
    waiter.setDaemon(true);
    waiter.start();
    try {
      for (JsonNode status = first.result(); !outcome.isDone(); ) {
        bar.draw(fields(status));
        waiter.join(REDRAW.toMillis());
        if (!outcome.isDone()) {
          status = ask((interrupts.get() > 0 ? "CANCEL " : "SHOW ") + id);
        }
      }
      JsonNode result = outcome.get();
      if (interrupts.get() > 0) {
        // Fail, so that an interrupted script stops here.
        throw new SetupException(
            "The %s finished before it could be cancelled: see SHOW %s.".formatted(noun, id));
      }
      return result;
    } catch (ExecutionException e) {
      throw new SetupException(String.valueOf(requireNonNullElse(e.getCause(), e).getMessage()), e);
    } finally {
      bar.erase();
    }
  }

  /** A failure is reported at the line of the user's statement. */
  private JsonNode ask(String sql) throws InterruptedException {
    return client.run(new Script.Part(sql, statement.line(), statement.column()));
  }

  private static JsonNode fields(JsonNode result) {
    ObjectNode fields = JsonNodeFactory.instance.objectNode();
    JsonNode columns = result.path("columns");
    for (int i = 0; i < columns.size(); i++) {
      fields.set(columns.path(i).asText(), result.path("rows").path(0).path(i));
    }
    return fields;
  }

  private static boolean errorsGoToATerminal() {
    try {
      return TerminalProvider.load("jni").isSystemStream(SystemStream.Error);
    } catch (IOException | LinkageError unknownSystem) {
      return false;
    }
  }
}

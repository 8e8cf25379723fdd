package io.skep.faults.work;

import io.skep.faults.cluster.Waits;
import io.skep.faults.history.Aftermath;
import io.skep.faults.history.Call;
import io.skep.faults.history.Change;
import io.skep.faults.history.Fact;
import io.skep.faults.history.Span;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.thrift.TException;

/**
 * A pipe, whose folder gets good files, and bad ones that are replaced. Clients also load its files
 * themselves, and pause it. An upload counts as an acknowledged load, so its rows must arrive.
 */
public final class Pipes implements Workload {
  private static final String TABLE = "piped_t";
  private static final String PIPE = Session.DATABASE + ".p";
  private static final String COPY =
      "COPY INTO " + Session.DATABASE + "." + TABLE + " FROM '@inbox'";
  private static final String UPLOAD = "upload for a pipe";
  private static final String PAUSE = "pause a pipe";

  private final AtomicInteger files = new AtomicInteger();

  @Override
  public List<Client> setUp(Session session) throws IOException {
    String table =
        "CREATE TABLE %s.%s (file STRING, line INT) TBLPROPERTIES ('skep.upkeep' = 'false')"
            .formatted(Session.DATABASE, TABLE);
    session.mustChange("create table", Change.adding(Set.of(Fact.table(TABLE))), c -> c.sql(table));
    String pipe = "CREATE PIPE %s EVERY 1 SECOND SETTLE 1 SECOND AS %s".formatted(PIPE, COPY);
    session.mustChange("create pipe", Change.NONE, c -> c.sql(pipe));
    return List.of(this::upload, this::upload, Pipes::pause);
  }

  @Override
  public Set<String> verbs() {
    return Set.of(UPLOAD, PAUSE);
  }

  /** A late copy of a PAUSE may still arrive, so it resumes the pipe as often as it takes. */
  @Override
  public void finish(Session session) throws TException {
    String now = value(session, "SELECT now()::text");
    String state =
        """
        SELECT CASE WHEN state = 'RUNNING' AND files_waiting = 0
                         AND last_listed_at > '%s'::timestamptz + interval '3 s' THEN 'IDLE'
                    ELSE state END
        FROM pipes
        """
            .formatted(now);
    Waits.until(
        "the pipe has nothing left to load",
        () -> {
          String found = value(session, state);
          if (found.equals("PAUSED")) {
            value(session, "ALTER PIPE " + PIPE + " RESUME");
          }
          return found.equals("IDLE");
        });
  }

  @Override
  public void inspect(Session session, Aftermath after) throws TException, IOException {
    Loads.inspect(session, TABLE, after);
  }

  private void upload(Session session) throws IOException {
    String file = files.incrementAndGet() + ".csv";
    String rows = Loads.rowsOf(file);
    if (session.random().nextInt(5) == 0) {
      session.lake().upload(file, rows + file + ",broken\n");
      Waits.sleep(session.random().nextInt(5_000));
    }
    long start = Span.now();
    session.lake().upload(file, rows);
    Change load = Change.adding(Set.of(Fact.in(TABLE, Fact.Kind.LOAD, file)));
    session
        .history()
        .calls()
        .add(new Call(UPLOAD, load, 1, Call.Reply.SUCCESS, "", Span.since(start)));
    if (session.random().nextInt(5) == 0) {
      Waits.sleep(session.random().nextInt(3_000));
      session.change(
          "load beside a pipe", Change.NONE, c -> c.sql(COPY + " FILES ('" + file + "')"));
    }
  }

  private static void pause(Session session) {
    session.change(PAUSE, Change.NONE, c -> c.sql("ALTER PIPE " + PIPE + " PAUSE"));
    session.change("resume a pipe", Change.NONE, c -> c.sql("ALTER PIPE " + PIPE + " RESUME"));
    Waits.sleep(session.random().nextInt(15_000));
  }

  private static String value(Session session, String sql) throws TException {
    return session.ask(c -> c.sql(sql)).value().path(0).path(0).asText();
  }
}

package io.skep.server.statement;

import io.skep.core.model.RunningCall;
import io.skep.core.model.Settings;
import io.skep.infoschema.query.QuerySettings;
import java.time.Duration;

/** Ends a statement's reading of files at the time limit, or once its client has hung up. */
final class Deadline implements Runnable {
  /** Asking for the client costs a few system calls. */
  private static final Duration BETWEEN_PROBES = Duration.ofMillis(200);

  private final Settings settings;
  private final long end;
  private long probed = System.nanoTime();

  Deadline(Settings settings) {
    this.settings = settings;
    this.end = probed + settings.get(QuerySettings.SQL_TIMEOUT).toNanos();
  }

  @Override
  public void run() {
    long now = System.nanoTime();
    if (now - end > 0) {
      throw QuerySettings.timedOut(settings);
    }
    if (now - probed > BETWEEN_PROBES.toNanos()) {
      probed = now;
      RunningCall.current().checkWanted();
    }
  }
}

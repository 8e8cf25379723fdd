package io.skep.infoschema.query;

import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Setting;
import io.skep.core.model.Settings;
import java.time.Duration;

/** Limits on SQL, and the login for BI tools. */
public final class QuerySettings {
  public static final Setting<Duration> SQL_TIMEOUT =
      Setting.duration("skep.sql.timeout", "30s").help("How long a SELECT may run.");
  public static final Setting<Integer> SQL_MAX_ROWS =
      Setting.positive("skep.sql.max.rows", 100_000).help("Most rows that a statement returns.");
  public static final Setting<String> BI_USER =
      Setting.text("skep.bi.user")
          .help("A read-only PostgreSQL login to set up at migration, which sees only the views.");
  public static final Setting<String> BI_PASSWORD =
      Setting.secret("skep.bi.password").help("The password of the read-only login.");

  private QuerySettings() {}

  public static MetastoreException timedOut(Settings settings) {
    return Failure.REFUSED.because(
        "The query was stopped at the time limit of %s (%s)",
        settings.written(SQL_TIMEOUT).orElseThrow(), SQL_TIMEOUT.key());
  }
}

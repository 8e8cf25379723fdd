package io.skep.server.metrics;

import io.skep.core.postgres.Row;
import io.skep.core.postgres.Transaction;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/**
 * A query that reads gauges from the database, with a column for each. The tables or indexes that
 * these queries use hold only unfinished work, so they stay quick.
 *
 * @param help the description of each gauge, by name
 * @param perJob whether there is a row for each job, rather than at most one row
 */
record GaugeStore(Map<String, String> help, String sql, boolean perJob) {
  /** A load whose lease has expired counts as queued. Events that have no id yet are counted in. */
  static final GaugeStore BACKLOG =
      new GaugeStore(
          Map.of(
              "skep.locks.held", "Locks that clients hold",
              "skep.locks.waiting", "Lock requests that wait",
              "skep.locks.oldest.seconds", "How long the oldest lock has been held",
              "skep.loads.queued", "Loads that wait for a worker",
              "skep.loads.running", "Loads that a worker is running",
              "skep.loads.oldest.queued.seconds", "Age of the oldest load that waits",
              "skep.file.intents.pending",
                  "Moves and deletions of directories that are not finished",
              "skep.file.intents.failing", "Those among them whose last attempt failed",
              "skep.events.last.id", "The id of the newest event"),
          """
          SELECT * FROM
            (SELECT count(acquired_at) AS "skep.locks.held",
                    count(*) - count(acquired_at) AS "skep.locks.waiting",
                    greatest(0, extract(epoch FROM now() - min(acquired_at)))
                      AS "skep.locks.oldest.seconds"
             FROM skep.locks WHERE expires_at > now()) locks,
            (SELECT count(*) FILTER (WHERE waits) AS "skep.loads.queued",
                    count(*) FILTER (WHERE NOT waits) AS "skep.loads.running",
                    greatest(0, extract(epoch FROM now() - min(submitted_at) FILTER (WHERE waits)))
                      AS "skep.loads.oldest.queued.seconds"
             FROM (SELECT submitted_at, state = 'QUEUED' OR lease_until < now() AS waits
                   FROM skep.loads WHERE finished_at IS NULL AND operation IS NULL) unfinished) loads,
            (SELECT count(*) AS "skep.file.intents.pending",
                    count(last_error) AS "skep.file.intents.failing"
             FROM skep.file_intents) intents,
            (SELECT last_id + (SELECT count(*) FROM skep.events WHERE id IS NULL)
                      AS "skep.events.last.id"
             FROM skep.event_counter) events
          """,
          false);

  static final GaugeStore TRANSACTIONS =
      new GaugeStore(
          Map.of(
              "skep.transactions.open", "Hive transactions that are open",
              "skep.transactions.aborted",
                  "Aborted transactions that readers must still be told of",
              "skep.transactions.oldest.seconds", "Age of the oldest open transaction",
              "skep.compactions.queued", "Compactions that wait for a worker",
              "skep.compactions.working", "Compactions that a worker is running",
              "skep.compactions.uncleaned", "Compactions that wait for the cleaner",
              "skep.compactions.oldest.queued.seconds",
                  "Age of the oldest compaction that waits for a worker"),
          """
          SELECT * FROM
            (SELECT count(*) FILTER (WHERE state = 'OPEN') AS "skep.transactions.open",
                    count(*) FILTER (WHERE state = 'ABORTED') AS "skep.transactions.aborted",
                    greatest(0, extract(epoch FROM now() - min(started_at) FILTER (WHERE state = 'OPEN')))
                      AS "skep.transactions.oldest.seconds"
             FROM skep.transactions WHERE state <> 'COMMITTED') transactions,
            (SELECT count(*) FILTER (WHERE state = 'INITIATED') AS "skep.compactions.queued",
                    count(*) FILTER (WHERE state = 'WORKING') AS "skep.compactions.working",
                    count(*) FILTER (WHERE state NOT IN ('INITIATED', 'WORKING')) AS "skep.compactions.uncleaned",
                    greatest(0, extract(epoch FROM now() - min(enqueued_at) FILTER (WHERE state = 'INITIATED')))
                      AS "skep.compactions.oldest.queued.seconds"
             FROM skep.compactions WHERE ended_at IS NULL) compactions
          """,
          false);

  /** They have no labels, since the metrics need no login and must not name pipes. */
  static final GaugeStore PIPES =
      new GaugeStore(
          Map.of(
              "skep.pipes.running", "Pipes that are neither paused nor failing",
              "skep.pipes.paused", "Pipes that are paused",
              "skep.pipes.failing", "Pipes whose polls or loads fail",
              "skep.pipes.lag.seconds",
                  "The longest that a file has waited in a pipe that is not paused",
              "skep.pipes.files.waiting", "Files that pipes have found and not yet loaded",
              "skep.pipes.files.set.aside", "Files that pipes will not load as they are"),
          """
          SELECT count(*) FILTER (WHERE state = 'RUNNING') AS "skep.pipes.running",
                 count(*) FILTER (WHERE state = 'PAUSED') AS "skep.pipes.paused",
                 count(*) FILTER (WHERE state = 'FAILING') AS "skep.pipes.failing",
                 coalesce(max(lag_seconds) FILTER (WHERE state <> 'PAUSED'), 0) AS "skep.pipes.lag.seconds",
                 coalesce(sum(files_waiting), 0) AS "skep.pipes.files.waiting",
                 coalesce(sum(files_set_aside), 0) AS "skep.pipes.files.set.aside"
          FROM skep_info.pipes
          """,
          false);

  static final GaugeStore JOBS =
      new GaugeStore(
          Map.of(
              "skep.job.last.success.timestamp.seconds", "When the job last ran well, or 0",
              "skep.job.last.error.timestamp.seconds", "When it last failed, or 0",
              "skep.job.overdue", "1 if it should have succeeded long ago"),
          """
          SELECT job_name, (is_overdue = 'YES')::int AS "skep.job.overdue",
            coalesce(extract(epoch FROM last_success_at), 0) AS "skep.job.last.success.timestamp.seconds",
            coalesce(extract(epoch FROM last_error_at), 0) AS "skep.job.last.error.timestamp.seconds"
          FROM skep_info.jobs
          """,
          true);

  static final GaugeStore ATLAS =
      new GaugeStore(
          Map.of(
              "skep.atlas.lag.events", "Events that have not been sent",
              "skep.atlas.lag.seconds", "Age of the oldest of them",
              "skep.atlas.lost.events", "Events that expired unsent, since the last sync",
              "skep.atlas.failed.objects", "Objects that could not be sent"),
          """
          SELECT coalesce(lag_events, 0) AS "skep.atlas.lag.events",
                 coalesce(lag_seconds, 0) AS "skep.atlas.lag.seconds",
                 coalesce(lost_events, 0) AS "skep.atlas.lost.events",
                 coalesce(failed_objects, 0) AS "skep.atlas.failed.objects"
          FROM skep_info.atlas_status
          """,
          false);

  /** Sets a time limit for the transaction, so that a scrape never leaves a long query running. */
  static void limitTime(Transaction transaction) {
    transaction.query("SET LOCAL statement_timeout = '5s'").update();
  }

  /** Adds each gauge's value under its name. A job's gauge has the job's name appended. */
  void readInto(Map<String, Double> values, Transaction transaction) {
    transaction.query(sql).list(this::read).forEach(values::putAll);
  }

  private Map<String, Double> read(Row row) throws SQLException {
    String job = perJob ? row.getString("job_name") : "";
    Map<String, Double> values = new HashMap<>();
    for (String gauge : help.keySet()) {
      values.put(gauge + job, Double.valueOf(row.getString(gauge)));
    }
    return values;
  }
}

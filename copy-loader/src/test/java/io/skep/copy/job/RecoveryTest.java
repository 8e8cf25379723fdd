package io.skep.copy.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.copy.history.TargetTables;
import io.skep.copy.queue.ClaimedLoad;
import io.skep.copy.queue.LoadStatus;
import io.skep.copy.queue.LoadStore;
import io.skep.copy.queue.Scratch;
import io.skep.copy.queue.UncommittedFiles;
import io.skep.copy.source.Sources;
import io.skep.core.Metastore;
import io.skep.core.jobs.JobQueue;
import io.skep.core.jobs.QueuedJob;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.Query.RowMapper;
import io.skep.iceberg.IcebergTables;
import io.skep.schema.DatabaseAddress;
import io.skep.schema.TestPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.Test;

/** Faults come from PostgreSQL's own triggers and locks, so the code under test has no hooks. */
class RecoveryTest extends LoadTest {
  @Test
  void failureAtAnyStepLeavesNothing() {
    createTable(PartitionSpec.builderFor(SCHEMA).identity("id").build(), Map.of());
    upload("a.csv", 1, 2, "x");
    String sql = COPY + " (ON_ERROR 'continue')";
    execute(
        "CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'injected'; END $$");
    String announcing = "INSERT ON skep.load_outputs FOR EACH ROW WHEN (new.location LIKE '%s')";
    List<String> steps =
        List.of(
            announcing.formatted("%/00001-%.parquet"),
            announcing.formatted("%-m0.avro"),
            announcing.formatted("%/snap-%"),
            announcing.formatted("%.metadata.json"),
            "UPDATE ON skep.loads FOR EACH ROW WHEN (new.state = 'SUCCEEDED')",
            "INSERT ON skep.load_errors FOR EACH ROW",
            "INSERT ON skep.load_files FOR EACH ROW",
            "UPDATE ON skep.tables FOR EACH ROW",
            "INSERT ON skep.events FOR EACH ROW",
            "INSERT ON skep.load_commits INITIALLY DEFERRED FOR EACH ROW");

    for (String step : steps) {
      execute("CREATE CONSTRAINT TRIGGER fault AFTER " + step + " EXECUTE FUNCTION fault()");
      LoadStatus status = run(sql);
      execute("DROP TRIGGER fault ON " + step.split(" ", -1)[2]);

      assertThat(status.state()).as(step).isEqualTo(LoadStatus.State.FAILED);
      assertThat(status.problem().message()).as(step).contains("injected");
      assertThat(storedFiles()).as(step).hasSize(1);
      assertThat(metastore.sql("SELECT count(*) FROM skep.locks")).as(step).isEqualTo("0");
    }

    assertThat(counts(copy(sql))).isEqualTo("2 1 1 0");
    assertThat(ids()).containsExactly(1, 2);
    assertNoOrphans();
  }

  @Test
  void storageThatRefusesFailsTheLoadByName() throws Exception {
    Path obstacle = Files.createFile(temporary.resolve("obstacle"));
    createTable(PartitionSpec.unpartitioned(), Map.of("write.data.path", "file:" + obstacle));
    upload("a.csv", 1);

    assertThat(run(COPY).problem().message()).contains("obstacle", "a file is in the way");
    assertThat(metastore.sql("SELECT count(*) FROM skep.load_outputs")).isEqualTo("0");
  }

  @Test
  void commitInDoubtThatDidNotApplyIsDoneAgainUpToALimit() {
    createTable();
    upload("a.csv", 1);
    execute(
        """
        CREATE SEQUENCE commits;
        CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          IF nextval('commits') <= 4 THEN
            PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60);
          END IF;
          RETURN NULL;
        END $$;
        CREATE CONSTRAINT TRIGGER fault AFTER INSERT ON skep.load_commits INITIALLY DEFERRED
          FOR EACH ROW EXECUTE FUNCTION fault()
        """);

    assertThat(run(COPY).problem().message()).contains("given up after 3 attempts");
    assertThat(counts(copy(COPY))).isEqualTo("1 0 1 0");

    assertThat(metastore.sql("SELECT min(attempt) FROM skep.loads")).isEqualTo("2");
    assertThat(ids()).containsExactly(1);
    assertNoOrphans();
  }

  /** The driver gives up on a commit that is still under way, and that then applies. */
  @Test
  void commitInDoubtThatAppliedKeepsItsFiles() throws Exception {
    createTable();
    upload("a.csv", 1);
    loads.close();
    execute(
        """
        CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          PERFORM pg_advisory_xact_lock(1);
          RETURN NULL;
        END $$;
        CREATE CONSTRAINT TRIGGER fault AFTER INSERT ON skep.load_commits INITIALLY DEFERRED
          FOR EACH ROW EXECUTE FUNCTION fault()
        """);
    Postgres impatient =
        own(new Postgres(metastore.url() + "&socketTimeout=2", new Properties(), 4));
    Metastore replica = own(new Metastore(impatient, metastore.core().settings));
    LoadWorker worker = worker(replica, sources);
    UUID id = submit(loads, COPY);
    JobQueue.Claim attempt = claim(worker::loadFor);
    CompletableFuture<Void> doubter;

    try (Connection gate = new DatabaseAddress(metastore.url()).connect();
        Statement statement = gate.createStatement()) {
      statement.execute("SELECT pg_advisory_lock(1)");
      doubter = CompletableFuture.runAsync(() -> attempt.run(impatient));
      until(() -> blockedStatements() > 1);
      loads.clearUp();
    }
    assertThatThrownBy(doubter::join).hasMessageContaining("may or may not have applied");

    loads.clearUp();
    assertThat(counts(succeeded(loads.status(id)))).isEqualTo("1 0 1 0");
    assertThat(ids()).containsExactly(1);
    assertNoOrphans();
  }

  @Test
  void staleWorkerThatWakesAtItsCommitChangesNothing() throws Exception {
    createTable();
    upload("a.csv", 1);
    loads.close();
    UUID id = submit(loads, COPY + " (FORCE true)");
    LoadWorker worker = worker(metastore.core(), sources);
    JobQueue.Claim stale = claim(worker::loadFor);
    CompletableFuture<Void> sleeper;
    JobQueue.Claim successor;

    try (Connection gate = new DatabaseAddress(metastore.url()).connect();
        Statement statement = gate.createStatement()) {
      statement.execute("BEGIN; SELECT FROM skep.tables FOR UPDATE");
      sleeper = CompletableFuture.runAsync(() -> stale.run(metastore.core().postgres));
      until(() -> blockedStatements() > 0);
      successor = claim(worker::loadFor);
    }
    sleeper.join();

    assertThat(loads.status(id).state()).isEqualTo(LoadStatus.State.RUNNING);
    assertThat(storedFiles()).hasSize(1);
    successor.run(metastore.core().postgres);
    succeeded(loads.status(id));
    assertThat(ids()).containsExactly(1);
    assertNoOrphans();
  }

  @Test
  void deadWorkersLoadIsTakenOverAndItsFilesAreSweptTwice() throws Exception {
    createTable();
    upload("a.csv", 1);
    loads.close();
    UUID id = submit(loads, COPY);
    List<ClaimedLoad> claimed = new ArrayList<>();
    claim(
        row -> {
          claimed.add(LoadStore.readClaim(row));
          return lease -> {};
        });
    String orphan = warehouse.location("half-written.parquet");
    targets(metastore.core()).open(claimed.get(0)).io().newOutputFile(orphan).create().close();
    loads.clearUp();
    assertThat(storedFiles()).contains("half-written.parquet");

    Loads other = anotherReplica();
    succeeded(other.await(id, Duration.ofMinutes(1)));
    other.close();
    execute("UPDATE skep.load_outputs SET due_at = now(), swept = false");
    loads.clearUp();
    assertNoOrphans();

    warehouse.put("half-written.parquet");
    execute("UPDATE skep.load_outputs SET due_at = now()");
    loads.clearUp();
    assertNoOrphans();
    assertThat(metastore.sql("SELECT count(*) FROM skep.load_outputs")).isEqualTo("0");
    assertThat(ids()).containsExactly(1);
  }

  @Test
  void stoppingReplicaHandsItsLoadBack() {
    createTable();
    upload("a.csv", 1);
    long lock = engine().lock();
    UUID id = submitBehindLock(loads, COPY);

    loads.close();

    assertThat(loads.status(id).state()).isEqualTo(LoadStatus.State.QUEUED);
    assertThat(metastore.sql("SELECT lost_attempts FROM skep.loads")).isEqualTo("0");
    assertNoOrphans();
    unlock(lock);
    succeeded(anotherReplica().await(id, Duration.ofMinutes(1)));
    assertThat(ids()).containsExactly(1);
  }

  /** As a worker that never renews its lease. */
  private JobQueue.Claim claim(RowMapper<QueuedJob> jobs) {
    return LoadStore.QUEUE
        .claim(metastore.core().postgres, Duration.ZERO, List.of(), List.of(), jobs)
        .orElseThrow();
  }

  private int blockedStatements() {
    return Integer.parseInt(
        metastore.sql(
            "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"));
  }

  private void execute(String sql) {
    TestPostgres.execute(metastore.url(), sql);
  }

  private LoadWorker worker(Metastore replica, Sources from) {
    return new LoadWorker(
        replica.settings,
        replica.postgres,
        replica.memory,
        targets(replica),
        from,
        new Scratch(temporary),
        loads.pipes());
  }

  private static TargetTables targets(Metastore replica) {
    return new TargetTables(
        replica.postgres,
        replica.warehouse,
        replica.constraints,
        new IcebergTables(replica),
        new UncommittedFiles(replica.postgres, replica.warehouse));
  }
}

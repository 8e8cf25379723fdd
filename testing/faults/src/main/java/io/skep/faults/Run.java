package io.skep.faults;

import io.skep.faults.check.Checker;
import io.skep.faults.cluster.Cluster;
import io.skep.faults.cluster.Lake;
import io.skep.faults.cluster.Waits;
import io.skep.faults.history.Aftermath;
import io.skep.faults.history.Call;
import io.skep.faults.history.History;
import io.skep.faults.inject.Injector;
import io.skep.faults.inject.Recovery;
import io.skep.faults.inject.Schedule;
import io.skep.faults.work.Commits;
import io.skep.faults.work.Definitions;
import io.skep.faults.work.Drops;
import io.skep.faults.work.EventLog;
import io.skep.faults.work.Loads;
import io.skep.faults.work.Pipes;
import io.skep.faults.work.Session;
import io.skep.faults.work.Transactions;
import io.skep.faults.work.Upkeep;
import io.skep.faults.work.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.thrift.TException;

/** One run: start a cluster, work and break it at once, let it settle, and check. */
final class Run {
  private static final Duration TIME_PER_FAULT = Duration.ofMillis(600);
  private static final Duration CLIENT_PATIENCE = Duration.ofSeconds(4);

  /** Between a client's steps, so that faults meet a busy machine and not a choked one. */
  private static final int LONGEST_REST_MILLIS = 1_400;

  private final long seed;
  private final int faults;
  private final Lake.Storage storage;
  private final boolean unguarded;
  private final History history = new History();
  private final Collection<Injector.Strike> strikes = new ConcurrentLinkedQueue<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile boolean stopping;

  /** If unguarded, one table has its pointer guard off, and the checker should find that out. */
  Run(long seed, int faults, Lake.Storage storage, boolean unguarded) {
    this.seed = seed;
    this.faults = faults;
    this.storage = storage;
    this.unguarded = unguarded;
  }

  /**
   * Leaves the servers' logs, a local lake, and lists of the calls, faults and files, in the
   * directory.
   */
  Report perform(Path home, Path jar)
      throws IOException, SQLException, TException, InterruptedException, ExecutionException {
    try (Cluster cluster = new Cluster(home, jar, storage, retention());
        PrintWriter journal =
            new PrintWriter(Files.newBufferedWriter(home.resolve("faults.log")), true)) {
      cluster.start();
      Session patient = new Session(cluster, history, new Random(seed), Waits.TIMEOUT);
      patient.ask(c -> c.sql("CREATE DATABASE " + Session.DATABASE));
      List<Workload> workloads = workloads();
      List<Workload.Client> clients = new ArrayList<>();
      for (Workload workload : workloads) {
        clients.addAll(workload.setUp(patient));
      }
      Injector injector = new Injector(cluster, new Recovery(cluster.replicas()));

      long start = System.nanoTime();
      List<Future<?>> working = startClients(cluster, clients);
      injectAll(injector, journal);
      awaitEveryVerb(workloads);
      stopping = true;
      awaitAll(working);
      Duration length = Duration.ofNanos(System.nanoTime() - start);

      for (Workload workload : workloads) {
        workload.finish(patient);
      }
      cluster.settle();
      Aftermath after = new Aftermath();
      for (Workload workload : workloads) {
        workload.inspect(patient, after);
      }
      after.stored().addAll(cluster.lake().contents());
      after.refusedDeletions().addAll(cluster.lake().refusedDeletions());
      Files.write(home.resolve("files.log"), new TreeSet<>(after.stored()));
      return new Report(
          length, List.copyOf(strikes), history, after, Checker.check(history, after));
    } finally {
      threads.shutdownNow();
      Files.write(home.resolve("calls.log"), history.calls().stream().map(Call::toString).toList());
      Files.write(
          home.resolve("drops.log"),
          Stream.concat(history.drops().calls().stream(), history.drops().scans().stream())
              .map(Object::toString)
              .toList());
    }
  }

  /** Short enough for tables to expire among the faults, since the run must also wait it out. */
  private Duration retention() {
    return Duration.ofSeconds(Math.max(6, Math.min(60, faults / 8)));
  }

  /** The log comes first, since the others' inspections may use it. */
  private List<Workload> workloads() {
    List<Workload> writers =
        List.of(
            new Commits(unguarded),
            new Definitions(),
            new Upkeep(),
            new Loads(),
            new Pipes(),
            new Transactions(),
            new Drops());
    List<Workload> all = new ArrayList<>(List.of(new EventLog(writers)));
    all.addAll(writers);
    return all;
  }

  private List<Future<?>> startClients(Cluster cluster, List<Workload.Client> clients) {
    Random seeds = new Random(seed);
    List<Future<?>> working = new ArrayList<>();
    for (Workload.Client client : clients) {
      Random random = new Random(seeds.nextLong());
      Session session = new Session(cluster, history, random, CLIENT_PATIENCE);
      working.add(
          threads.submit(
              () -> {
                while (!stopping) {
                  Waits.sleep(random.nextInt(LONGEST_REST_MILLIS));
                  long began = System.nanoTime();
                  step(client, session);
                  // The slower the machine, the less is asked of it.
                  Duration taken = Duration.ofNanos(System.nanoTime() - began);
                  Waits.sleep(Math.min(taken.toMillis(), CLIENT_PATIENCE.toMillis()));
                }
                return true;
              }));
    }
    return working;
  }

  private static void step(Workload.Client client, Session session) throws IOException {
    try {
      client.step(session);
    } catch (TException e) {
      // A read or a lock met a fault. Changes record their own failures.
    }
  }

  private void injectAll(Injector injector, PrintWriter journal)
      throws InterruptedException, ExecutionException {
    long start = System.nanoTime();
    List<Future<?>> lanes = new ArrayList<>();
    for (List<Schedule.Entry> lane :
        Schedule.lanes(seed, faults, TIME_PER_FAULT.multipliedBy(faults))) {
      lanes.add(
          threads.submit(
              () -> {
                for (Schedule.Entry entry : lane) {
                  Waits.sleep(entry.due() - Duration.ofNanos(System.nanoTime() - start).toMillis());
                  Instant began = Instant.now();
                  Injector.Strike strike = injector.strike(entry.fault(), new Random(entry.seed()));
                  strikes.add(strike);
                  journal.println(began + " to " + Instant.now() + " " + strike);
                }
                return true;
              }));
    }
    awaitAll(lanes);
  }

  /** A run in which some kind of call never worked would pass every check, and show nothing. */
  private void awaitEveryVerb(List<Workload> workloads) {
    Set<String> missing = new HashSet<>();
    workloads.forEach(workload -> missing.addAll(workload.verbs()));
    Waits.until(
        "every kind of call has been acknowledged, and an undropped table has been read",
        () -> {
          history.calls().stream()
              .filter(Call::isAcknowledged)
              .map(Call::verb)
              .forEach(missing::remove);
          return missing.isEmpty() && history.drops().scansAfterUndrop() > 0;
        });
  }

  private static void awaitAll(List<Future<?>> tasks)
      throws InterruptedException, ExecutionException {
    for (Future<?> task : tasks) {
      task.get();
    }
  }
}

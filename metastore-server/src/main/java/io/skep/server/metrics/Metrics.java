package io.skep.server.metrics;

import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.skep.atlas.bridge.AtlasFeed;
import io.skep.copy.queue.EndedAttempt;
import io.skep.core.catalog.table.Tables;
import io.skep.core.jobs.Jobs;
import io.skep.core.memory.MemoryBudget;
import io.skep.core.model.RunningCall;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.WaitQueues;
import io.skep.core.storage.StoreHealth;
import io.skep.schema.DatabaseAddress;
import io.skep.server.http.HttpServer;
import io.skep.server.log.LineKind;
import io.skep.server.thrift.transport.FinishedCall;
import io.skep.server.thrift.transport.ThriftServer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One replica's metrics. Other classes keep plain counts, and know nothing of Prometheus. */
public final class Metrics implements AutoCloseable {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Meters meters = new Meters(registry);
  private final SharedState shared;
  private @Nullable JvmGcMetrics collections;

  public Metrics(DatabaseAddress database, Postgres postgres, Tables tables) {
    shared = new SharedState(meters, postgres, database);
    List.of(GaugeStore.BACKLOG, GaugeStore.PIPES, GaugeStore.JOBS, GaugeStore.TRANSACTIONS)
        .forEach(shared::add);
    watch(postgres);
    watch(postgres.queues());
    watch(tables);
    String release = Metrics.class.getPackage().getImplementationVersion();
    meters.gauge(
        "skep.build.info",
        "The releases of Skep and Java",
        () -> 1,
        "version",
        Objects.requireNonNullElse(release, "unpackaged"),
        "java",
        Runtime.version().toString());
    for (LineKind kind : LineKind.values()) {
      meters.total(
          "skep.log.dropped.lines",
          "Lines that standard error did not take",
          kind::dropped,
          "kind",
          kind.name().toLowerCase(Locale.ROOT));
    }
  }

  /** Registers the Thrift port's meters, and returns the observer of its calls. */
  public Consumer<FinishedCall> watch(ThriftServer port) {
    return new ThriftMetrics(meters, port)::ended;
  }

  /** Registers the HTTP port's meters, and returns the observer of its requests. */
  public Consumer<HttpServer.Exchange> watch(HttpServer port) {
    meters.gauge("skep.http.connections", "Open connections", port::connections);
    meters.gauge("skep.http.calls.running", "Requests that hold a thread", port::runningCalls);
    return exchange -> {
      String route = exchange.route();
      meters
          .histogram("skep.http.request.duration", "Time until a reply is made", "route", route)
          .record(exchange.nanos(), TimeUnit.NANOSECONDS);
      if (exchange.failed()) {
        String status = String.valueOf(exchange.status());
        meters
            .counter("skep.http.errors", "Requests that failed", "route", route, "status", status)
            .increment();
      }
    };
  }

  public void watch(MemoryBudget memory) {
    meters.gauge("skep.memory.budget.bytes", "Heap that calls and caches share", memory::capacity);
    meters.gauge(
        "skep.memory.reserved.bytes",
        "Held by calls, jobs and loads",
        () -> memory.use().reserved());
    meters.gauge("skep.memory.cached.bytes", "Held by caches", () -> memory.use().cached());
    meters.gauge(
        "skep.memory.waiting", "Threads that wait for memory", () -> memory.use().waiting());
    String refusals = "skep.memory.refusals";
    String help = "Reservations that were refused";
    meters.total(refusals, help, () -> memory.use().refusedBusy(), "reason", "busy");
    meters.total(refusals, help, () -> memory.use().refusedTooLarge(), "reason", "too_large");
  }

  /** Only a replica that runs a job reports it, so one that is switched off raises no alert. */
  public void watch(Jobs jobs) {
    for (String job : jobs.names()) {
      GaugeStore.JOBS
          .help()
          .forEach(
              (gauge, help) ->
                  meters.gauge(gauge, help, () -> shared.value(gauge + job), "name", job));
    }
  }

  public void watch(AtlasFeed feed) {
    watch(feed.jobs());
    shared.add(GaugeStore.ATLAS);
    meters.total("skep.atlas.messages", "Messages acknowledged", feed::sentMessages);
    meters.total("skep.atlas.failures", "Attempts that failed", feed::failedSends);
  }

  /** The keys become labels, so they must come from the settings and not from callers. */
  public void watchStores(Map<String, StoreHealth> stores) {
    stores.forEach(
        (store, health) -> {
          meters.gauge(
              "skep.storage.unreachable",
              "Stores that give no answer",
              health::unreachableStores,
              "store",
              store);
          meters.gauge(
              "skep.storage.slow", "Stores that answer slowly", health::slowStores, "store", store);
          meters.gauge(
              "skep.storage.waiting",
              "Threads that wait for storage",
              health::waitingThreads,
              "store",
              store);
          meters.total(
              "skep.storage.failures",
              "Requests that failed, timed out or were turned away",
              health::failures,
              "store",
              store);
        });
  }

  /** Registers the loads' meters, and returns the observer of their attempts. */
  public Consumer<EndedAttempt> watchLoads() {
    return new LoadMetrics(meters)::ended;
  }

  /** The page, in Prometheus's text format. No thread waits while the database is asked. */
  public CompletableFuture<String> scrape(Executor executor) {
    return shared.refresh().thenApplyAsync(refreshed -> render(), executor);
  }

  @Override
  public synchronized void close() {
    shared.close();
    if (collections != null) {
      collections.close();
    }
  }

  /** The JVM's meters wait for the first scrape, since their management beans slow start-up. */
  private synchronized String render() {
    if (collections == null) {
      collections = new JvmGcMetrics();
      collections.bindTo(registry);
      new JvmMemoryMetrics().bindTo(registry);
      new JvmThreadMetrics().bindTo(registry);
      new FileDescriptorMetrics().bindTo(registry);
      new UptimeMetrics().bindTo(registry);
      meters.total("process.cpu.seconds", "CPU time of the process", Metrics::cpuSeconds);
    }
    return registry.scrape();
  }

  private static double cpuSeconds() {
    return ProcessHandle.current()
        .info()
        .totalCpuDuration()
        .map(time -> time.toMillis() / 1000.0)
        .orElse(Double.NaN);
  }

  private void watch(Postgres postgres) {
    meters.gauge("skep.pool.connections.busy", "Connections in use", () -> postgres.use().busy());
    meters.gauge("skep.pool.connections.idle", "Connections at rest", () -> postgres.use().idle());
    meters.gauge("skep.pool.connections.max", "Most connections", () -> postgres.use().most());
    meters.gauge(
        "skep.pool.waiting", "Threads that wait for a connection", () -> postgres.use().waiting());
    meters.total(
        "skep.pool.timeouts",
        "Waits that ended without a connection",
        () -> postgres.use().timeouts());
  }

  private void watch(WaitQueues queues) {
    for (WaitQueues.Kind kind : WaitQueues.Kind.values()) {
      String word = kind.name().toLowerCase(Locale.ROOT);
      meters.gauge(
          "skep.waits.active",
          "Calls and loads that wait",
          () -> queues.waiting(kind),
          "for",
          word);
      meters.total(
          "skep.waits.refused",
          "Waits that ended in a refusal",
          () -> queues.refusals(kind),
          "for",
          word);
    }
    meters.total(
        "skep.calls.abandoned",
        "Calls that were ended because their clients had gone",
        RunningCall::abandonedCalls);
  }

  private void watch(Tables tables) {
    meters.total(
        "skep.table.cache.hits",
        "Look-ups that found the current version",
        () -> tables.cacheUse().hits());
    meters.total(
        "skep.table.cache.misses",
        "Look-ups that had to fetch the table",
        () -> tables.cacheUse().misses());
    meters.gauge("skep.table.cache.bytes", "Heap taken, roughly", () -> tables.cacheUse().bytes());
  }
}

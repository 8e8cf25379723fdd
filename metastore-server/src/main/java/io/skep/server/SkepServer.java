package io.skep.server;

import io.skep.atlas.bridge.AtlasFeed;
import io.skep.copy.job.Loads;
import io.skep.copy.pipeline.LoadSettings;
import io.skep.copy.source.Sources;
import io.skep.core.Metastore;
import io.skep.core.model.Setting;
import io.skep.core.model.Settings;
import io.skep.core.postgres.DatabaseSettings;
import io.skep.core.postgres.LockLimits;
import io.skep.core.postgres.Postgres;
import io.skep.core.storage.StorageSettings;
import io.skep.iceberg.IcebergTables;
import io.skep.iceberg.rest.RestCatalog;
import io.skep.infoschema.query.InformationSchema;
import io.skep.infoschema.query.QueryRunner;
import io.skep.infoschema.query.ReaderLogins;
import io.skep.schema.DatabaseAddress;
import io.skep.schema.Migrator;
import io.skep.schema.Primary;
import io.skep.schema.SchemaCheck;
import io.skep.schema.SetupException;
import io.skep.schema.local.PrivatePostgres;
import io.skep.server.audit.CallLog;
import io.skep.server.config.ServerConfig;
import io.skep.server.http.HttpServer;
import io.skep.server.metrics.Metrics;
import io.skep.server.ports.ServerSettings;
import io.skep.server.security.Logins;
import io.skep.server.statement.JobParser;
import io.skep.server.statement.SqlExecutor;
import io.skep.server.thrift.handler.Handlers;
import io.skep.server.thrift.transport.DispatchTable;
import io.skep.server.thrift.transport.ThriftServer;
import io.skep.upkeep.health.HealthChecks;
import io.skep.upkeep.job.TableJobs;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts the server's parts in order, and stops them in reverse: calls first, the database last.
 */
public final class SkepServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SkepServer.class);

  /** How long start-up waits for a database that is silent, or is not the primary. */
  private static final Duration FAIL_OVER_WAIT = Duration.ofMinutes(1);

  public record Endpoints(InetSocketAddress thrift, InetSocketAddress http) {}

  private interface Listener<T> {
    T open(InetSocketAddress address) throws IOException;
  }

  private final ServerConfig config;
  private final Settings settings;
  private final CallLog log;
  private final Logins logins;
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile Supplier<Optional<String>> whyNotReady = () -> Optional.of("starting");

  public SkepServer(ServerConfig config) {
    this.config = config;
    this.settings = config.settings();
    this.log = new CallLog(settings);
    this.logins = new Logins(settings, log::refusedLogin);
  }

  /**
   * Returns once calls are served. {@link #close} may be called meanwhile, and must be called even
   * if this fails.
   */
  public Endpoints start() {
    Optional<DatabaseAddress> given = config.database();
    // Bind the ports first, so that a port in use fails before the database is started.
    ThriftServer thrift =
        listen(ServerSettings.THRIFT_PORT, "--thrift-port", at -> ThriftServer.bind(at, settings));
    HttpServer http = listenForHttp();

    given.ifPresent(this::checkSchema);
    createDataDirectory();
    DatabaseAddress database = given.orElseGet(this::startPrivateDatabase);
    Metastore metastore = openMetastore(database);
    metastore.start();
    Metrics metrics = serveMetrics(http, database, metastore);
    AtlasFeed.start(metastore.postgres, metastore.tables, metastore.memory, settings)
        .ifPresent(feed -> metrics.watch(own(feed)));
    IcebergTables tables = new IcebergTables(metastore);
    TableJobs jobs = startLoadsAndJobs(metastore, tables, metrics);
    jobs.loads().pipes().start(logins.groupDirectories());
    metrics.watch(jobs.loads().jobs());
    InformationSchema views = openViews(database, metastore);
    SqlExecutor executor = own(new SqlExecutor(metastore, views, tables, jobs.loads(), jobs, log));
    logins.keepTokensIn(metastore.postgres);
    DispatchTable calls = Handlers.dispatchTable(metastore, settings, logins);
    calls.observe(log::ended);
    calls.observe(metrics.watch(thrift));
    own(() -> drain(thrift, http));
    RestCatalog iceberg = new RestCatalog(metastore, tables);
    metastore.jobs.onOneReplica(
        "expire-idempotency-keys", Duration.ofMinutes(10), iceberg::expireIdempotencyKeys);
    metrics.watch(metastore.jobs);
    http.serve(
        executor,
        views,
        jobs.loads(),
        iceberg,
        thrift.start(calls, logins, metastore.memory),
        settings,
        metastore.memory,
        log);
    becomeReady(metastore.postgres, settings.get(ServerSettings.SHUTDOWN_DELAY));
    return new Endpoints(address(thrift.port()), address(http.port()));
  }

  /**
   * As {@link #start}, for a replica that only runs loads, and returns its HTTP address. It leaves
   * the default catalog and the metastore's jobs to the servers.
   */
  public InetSocketAddress startWorker() {
    DatabaseAddress database =
        config
            .database()
            .orElseThrow(
                () ->
                    new SetupException(
                        "A worker needs --database-url: the PostgreSQL that its servers use."));
    if (settings.get(LoadSettings.LOAD_CONCURRENCY) == 0) {
      throw new SetupException(
          "A worker with %s=0 would run nothing.".formatted(LoadSettings.LOAD_CONCURRENCY.key()));
    }
    HttpServer http = listenForHttp();
    http.serveNothingElse();
    checkSchema(database);
    createDataDirectory();
    Metastore metastore = openMetastore(database);
    Metrics metrics = serveMetrics(http, database, metastore);
    metrics.watch(
        startLoadsAndJobs(metastore, new IcebergTables(metastore), metrics).loads().jobs());
    // No load balancer has to notice that a worker is leaving.
    becomeReady(metastore.postgres, Duration.ZERO);
    return address(http.port());
  }

  public void awaitClose() throws InterruptedException {
    closed.await();
  }

  /** Fails readiness, serves on for the shutdown delay, lets calls finish, and hands loads over. */
  @Override
  public synchronized void close() {
    whyNotReady = () -> Optional.of("stopping");
    while (!parts.isEmpty()) {
      AutoCloseable part = parts.pop();
      try {
        part.close();
      } catch (Exception e) {
        LOG.warn("{} did not stop cleanly", part.getClass().getSimpleName(), e);
      }
    }
    closed.countDown();
  }

  private synchronized <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    requireOpen();
    return part;
  }

  private void requireOpen() {
    if (closed.getCount() == 0) {
      throw new SetupException("Stopped before start-up had finished.");
    }
  }

  private void checkSchema(DatabaseAddress database) {
    Set<String> logged = new HashSet<>();
    SchemaCheck.awaitCompatible(
        database,
        FAIL_OVER_WAIT,
        failure -> {
          if (logged.add(String.valueOf(failure.getMessage()))) {
            LOG.warn("Waiting for the primary. {}", failure.getMessage());
          }
          starting(
              failure.getCause() instanceof Primary.Refusal refusal
                  ? "starting, and the database is " + refusal.kind()
                  : "starting");
        });
    starting("starting");
  }

  private synchronized void starting(String state) {
    requireOpen();
    whyNotReady = () -> Optional.of(state);
  }

  private synchronized void becomeReady(Postgres postgres, Duration shutdownDelay) {
    own(() -> Thread.sleep(shutdownDelay.toMillis()));
    whyNotReady = postgres::whyNotReady;
  }

  /** Stops both ports taking calls, then waits for running calls within one shared timeout. */
  private void drain(ThriftServer thrift, HttpServer http) throws InterruptedException {
    long started = System.nanoTime();
    http.refuseNewCalls();
    thrift.close();
    http.awaitCalls(
        settings.get(ServerSettings.SHUTDOWN_TIMEOUT).minusNanos(System.nanoTime() - started));
  }

  private HttpServer listenForHttp() {
    return listen(
        ServerSettings.HTTP_PORT,
        "--http-port",
        at -> HttpServer.start(at, settings, logins, () -> whyNotReady.get()));
  }

  private Metastore openMetastore(DatabaseAddress database) {
    logins.logInToHadoop();
    int poolSize = settings.get(DatabaseSettings.DATABASE_POOL_SIZE);
    Postgres postgres = own(new Postgres(database, poolSize, LockLimits.of(settings)));
    return own(new Metastore(postgres, settings));
  }

  private InformationSchema openViews(DatabaseAddress database, Metastore metastore) {
    return new InformationSchema(
        metastore.postgres,
        metastore.access,
        metastore.eventLog,
        metastore.pendingSchemas,
        metastore.pendingConstraints,
        own(new QueryRunner(database, metastore.postgres, settings)));
  }

  private Metrics serveMetrics(HttpServer http, DatabaseAddress database, Metastore metastore) {
    Metrics metrics = own(new Metrics(database, metastore.postgres, metastore.tables));
    metrics.watch(metastore.memory);
    metrics.watchStores(metastore.warehouse.health());
    http.serveMetrics(metrics::scrape, metrics.watch(http));
    return metrics;
  }

  private TableJobs startLoadsAndJobs(Metastore metastore, IcebergTables tables, Metrics metrics) {
    Path scratch = Path.of(settings.get(StorageSettings.DATA_DIR), "loads");
    Sources sources = own(new Sources(settings));
    metrics.watchStores(sources.health());
    Loads loads = own(new Loads(metastore, tables, sources, scratch));
    loads.defineTablesWith(SqlExecutor.tableDefiner(metastore, tables));
    loads.observe(log::ended);
    loads.observe(metrics.watchLoads());
    loads.start();
    TableJobs jobs =
        new TableJobs(metastore, loads, new JobParser(metastore, tables, loads)::parse);
    jobs.start();
    new HealthChecks(settings, metastore.postgres, metastore.warehouse, metastore.tables, jobs)
        .start();
    return jobs;
  }

  private DatabaseAddress startPrivateDatabase() {
    DatabaseAddress database =
        own(PrivatePostgres.start(
                config.privateDatabaseHome(),
                settings.get(DatabaseSettings.DATABASE_POOL_SIZE),
                settings.get(DatabaseSettings.PRIVATE_DATABASE_PORT)))
            .address();
    if (SchemaCheck.needsMigration(database)) {
      int applied = new Migrator(database).migrate().size();
      LOG.info("Applied {} migrations to the private PostgreSQL.", applied);
    }
    new ReaderLogins(database, settings).install();
    return database;
  }

  private void createDataDirectory() {
    Path directory = Path.of(settings.get(StorageSettings.DATA_DIR));
    try {
      if (!Files.isDirectory(directory)) {
        Files.createDirectories(directory);
      }
      if (!Files.isWritable(directory)) {
        throw new AccessDeniedException(directory.toString());
      }
    } catch (IOException e) {
      throw SetupException.of("Cannot use the data directory (see --data-dir)", e);
    }
  }

  private <T extends AutoCloseable> T listen(
      Setting<Integer> port, String flag, Listener<T> listener) {
    InetSocketAddress address = address(settings.get(port));
    try {
      return own(listener.open(address));
    } catch (IOException e) {
      String reason = (e.getCause() == null ? e : e.getCause()).getMessage();
      throw new SetupException(
          "Cannot listen on port %d of %s: %s. Choose another %s or --bind."
              .formatted(address.getPort(), address.getHostString(), reason, flag),
          e);
    }
  }

  private InetSocketAddress address(int port) {
    InetSocketAddress address = new InetSocketAddress(settings.get(ServerSettings.BIND), port);
    if (address.isUnresolved()) {
      throw new SetupException("The --bind address " + address.getHostString() + " is unknown.");
    }
    return address;
  }
}

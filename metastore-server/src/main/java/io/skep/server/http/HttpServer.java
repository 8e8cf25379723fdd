package io.skep.server.http;

import io.skep.copy.job.Loads;
import io.skep.core.memory.MemoryBudget;
import io.skep.core.model.Caller;
import io.skep.core.model.RunningCall;
import io.skep.core.model.Settings;
import io.skep.core.storage.StorageSettings;
import io.skep.iceberg.rest.RestCatalog;
import io.skep.infoschema.query.InformationSchema;
import io.skep.server.audit.AuditEntry;
import io.skep.server.audit.CallLog;
import io.skep.server.ports.ServerSettings;
import io.skep.server.security.Identity;
import io.skep.server.security.Logins;
import io.skep.server.statement.SqlExecutor;
import io.skep.server.thrift.transport.Outcome;
import io.skep.server.thrift.transport.SingleCalls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/** The HTTP port. */
public final class HttpServer implements AutoCloseable {
  private static final int MAX_THREADS = 100 + RunningCall.MOST_PAUSED;
  private static final int MIN_THREADS = 3;

  /** A search query travels in the URL. */
  private static final int MAX_HEADER_BYTES = 64 << 10;

  /**
   * A request that has been answered.
   *
   * @param route one of a fixed set of patterns, never the path as it was sent
   */
  public record Exchange(String route, String address, int status, long nanos) {
    public boolean failed() {
      return status >= HttpStatus.BAD_REQUEST_400;
    }
  }

  @FunctionalInterface
  public interface Scraper {
    CompletableFuture<String> scrape(Executor executor);
  }

  private final ServerConnector connector;
  private final Router router;
  private final MetricsHandler metrics;

  private HttpServer(ServerConnector connector, Router router, MetricsHandler metrics) {
    this.connector = connector;
    this.router = router;
    this.metrics = metrics;
  }

  /** Until {@link #serve} is called, only the health routes answer. */
  public static HttpServer start(
      InetSocketAddress address,
      Settings settings,
      Logins logins,
      Supplier<Optional<String>> whyNotReady)
      throws IOException {
    QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS, MIN_THREADS);
    threads.setName("http");
    Server jetty = new Server(threads);
    HttpConfiguration protocol = new HttpConfiguration();
    protocol.setSendServerVersion(false);
    // Iceberg's paths hold escaped names. This is safe, since files are served only from a list.
    protocol.setUriCompliance(
        UriCompliance.DEFAULT.with(
            "names",
            UriCompliance.Violation.AMBIGUOUS_PATH_SEPARATOR,
            UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING,
            UriCompliance.Violation.SUSPICIOUS_PATH_CHARACTERS));
    protocol.setRequestHeaderSize(MAX_HEADER_BYTES);
    ServerConnector connector =
        new ServerConnector(jetty, 1, 1, Protocols.of(protocol, logins.tls()));
    connector.setHost(address.getAddress().getHostAddress());
    connector.setPort(address.getPort());
    connector.open();
    jetty.addConnector(connector);
    RequestFilter gate = new RequestFilter(settings, logins);
    Router router = new Router(gate);
    MetricsHandler metrics =
        new MetricsHandler(
            settings.get(ServerSettings.OPEN_METRICS) ? gate::stopWithoutLogin : gate::stop);
    jetty.setHandler(new Handler.Sequence(new HealthHandler(whyNotReady), metrics, router));
    LifeCycle.start(jetty);
    return new HttpServer(connector, router, metrics);
  }

  public void serveMetrics(Scraper scraper, Consumer<Exchange> observer) {
    metrics.open(scraper);
    router.observe(observer);
  }

  public void serve(
      SqlExecutor executor,
      InformationSchema views,
      Loads loads,
      RestCatalog iceberg,
      SingleCalls thrift,
      Settings settings,
      MemoryBudget budget,
      CallLog log) {
    List<String> thriftPaths = ThriftRoute.paths(settings);
    router.observe(
        exchange -> {
          // These routes log their own calls, in more detail.
          if (!List.of(SqlRoute.PATH, RejectedRoute.PATH, IcebergRoutes.PATH)
                  .contains(exchange.route())
              && !thriftPaths.contains(exchange.route())) {
            log.write(
                new AuditEntry("http", Caller.ANONYMOUS, null, exchange.address())
                    .is(exchange.route(), false)
                    .ended(new Outcome(String.valueOf(exchange.status()), null)),
                exchange.nanos());
          }
        });
    CallMemory memory = new CallMemory(budget, StorageSettings.scratchDirectory(settings));
    List<Route> routes = routes(executor, views, loads, log, memory.scratch());
    routes.addAll(new IcebergRoutes(iceberg, log).all());
    thriftPaths.forEach(path -> routes.add(ThriftRoute.of(path, thrift)));
    router.open(routes.stream().map(memory::around).toList());
  }

  /** Refuses everything but health checks and metrics from now on. */
  public void refuseNewCalls() {
    router.open(List.of());
  }

  public void awaitCalls(Duration limit) throws InterruptedException {
    router.awaitCalls(limit);
  }

  /** For a worker, which serves only health checks and metrics. */
  public void serveNothingElse() {
    HttpReply refusal =
        HttpReply.error(
            HttpStatus.NOT_FOUND_404, "This is a worker. It has only /health/* and /metrics.");
    router.open(
        List.of(
            Route.get("/*", request -> refusal), new Route("POST", "/*", any -> refusal.now())));
  }

  static List<Route> routes(
      SqlExecutor executor, InformationSchema views, Loads loads, CallLog log, Path scratch) {
    List<Route> routes = new ArrayList<>(StaticRoutes.all());
    routes.add(SqlRoute.of(executor, scratch));
    routes.add(RejectedRoute.of(loads, log, scratch));
    routes.add(Route.get("/api/v1/me", HttpServer::whoAmI));
    routes.addAll(CatalogRoutes.of(views, scratch));
    return routes;
  }

  private static HttpReply whoAmI(Request request) {
    record Me(@Nullable String user, List<String> groups, boolean canSignOut) {}
    Identity identity = HttpLogins.senderOf(request).identity();
    return HttpReply.json(
        HttpStatus.OK_200,
        identity == null
            ? new Me(null, List.of(), false)
            : new Me(identity.user(), identity.caller().groups(), HttpLogins.hasCookie(request)));
  }

  /** This machine's name. */
  public static String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "localhost";
    }
  }

  public int port() {
    return connector.getLocalPort();
  }

  public int connections() {
    return connector.getConnectedEndPoints().size();
  }

  public int runningCalls() {
    return router.runningCalls();
  }

  @Override
  public void close() {
    LifeCycle.stop(connector.getServer());
  }
}

package io.skep.server.http;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.function.Supplier;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** The HTTP port. */
public final class HttpServer implements AutoCloseable {
  private static final int MAX_THREADS = 32;
  private static final int MIN_THREADS = 3;

  private final Server jetty;
  private final int port;

  private HttpServer(Server jetty, int port) {
    this.jetty = jetty;
    this.port = port;
  }

  public static HttpServer start(InetSocketAddress address, Supplier<Optional<String>> whyNotReady)
      throws IOException {
    QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS, MIN_THREADS);
    threads.setName("http");
    Server jetty = new Server(threads);
    HttpConfiguration protocol = new HttpConfiguration();
    protocol.setSendServerVersion(false);
    ServerConnector connector =
        new ServerConnector(jetty, 1, 1, new HttpConnectionFactory(protocol));
    connector.setHost(address.getAddress().getHostAddress());
    connector.setPort(address.getPort());
    connector.open();
    jetty.addConnector(connector);
    jetty.setHandler(new HealthHandler(whyNotReady));
    LifeCycle.start(jetty);
    return new HttpServer(jetty, connector.getLocalPort());
  }

  public int port() {
    return port;
  }

  @Override
  public void close() {
    LifeCycle.stop(jetty);
  }
}

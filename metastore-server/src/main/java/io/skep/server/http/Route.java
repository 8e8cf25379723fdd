package io.skep.server.http;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.server.Request;

/**
 * @param path exact, or a prefix if it ends in {@code *}
 */
record Route(String method, String path, Action action) {
  /** A reply that is not complete on return keeps neither a thread nor a place among the calls. */
  @FunctionalInterface
  interface Action {
    CompletableFuture<HttpReply> run(Request request) throws IOException;
  }

  @FunctionalInterface
  interface Lookup {
    HttpReply run(Request request) throws IOException;
  }

  static Route get(String path, Lookup lookup) {
    return new Route("GET", path, request -> lookup.run(request).now());
  }

  boolean matches(String requested) {
    return path.endsWith("*")
        ? requested.startsWith(path.substring(0, path.length() - 1))
        : requested.equals(path);
  }
}

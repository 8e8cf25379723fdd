package io.skep.server.http;

import java.io.IOException;
import org.eclipse.jetty.server.Request;

/**
 * @param path exact, or a prefix if it ends in {@code *}
 */
record Route(String method, String path, Action action) {
  @FunctionalInterface
  interface Action {
    HttpReply run(Request request) throws IOException;
  }

  boolean matches(String requested) {
    return path.endsWith("*")
        ? requested.startsWith(path.substring(0, path.length() - 1))
        : requested.equals(path);
  }
}

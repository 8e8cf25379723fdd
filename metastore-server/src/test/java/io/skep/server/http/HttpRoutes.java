package io.skep.server.http;

import java.util.Map;
import java.util.stream.Collectors;

/** Shows the routes to the tests of other packages. */
public final class HttpRoutes {
  private HttpRoutes() {}

  public static Map<String, String> methodsByPath() {
    return HttpServer.routes(null, null, null, null, null).stream()
        .collect(Collectors.toMap(Route::name, Route::method));
  }
}

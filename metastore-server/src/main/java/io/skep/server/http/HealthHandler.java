package io.skep.server.http;

import java.util.Optional;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Answers {@code /health/live} and {@code /health/ready} in one line of text. */
final class HealthHandler extends Handler.Abstract {
  private static final String LIVE = "/health/live";
  private static final String READY = "/health/ready";

  private record Answer(int status, String text) {}

  private final Supplier<Optional<String>> whyNotReady;

  HealthHandler(Supplier<Optional<String>> whyNotReady) {
    this.whyNotReady = whyNotReady;
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    String path = Request.getPathInContext(request);
    if (!LIVE.equals(path) && !READY.equals(path)) {
      return false;
    }
    Answer answer = answer(request.getMethod(), path);
    response.setStatus(answer.status());
    if (answer.status() == HttpStatus.METHOD_NOT_ALLOWED_405) {
      response.getHeaders().put(HttpHeader.ALLOW, "GET, HEAD");
    }
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, "text/plain; charset=utf-8");
    response.getHeaders().put(HttpHeader.CACHE_CONTROL, "no-store");
    Content.Sink.write(response, true, answer.text() + "\n", callback);
    return true;
  }

  private Answer answer(String method, String path) {
    if (!HttpMethod.GET.is(method) && !HttpMethod.HEAD.is(method)) {
      return new Answer(HttpStatus.METHOD_NOT_ALLOWED_405, "use GET");
    }
    if (LIVE.equals(path)) {
      return new Answer(HttpStatus.OK_200, "live");
    }
    return whyNotReady
        .get()
        .map(reason -> new Answer(HttpStatus.SERVICE_UNAVAILABLE_503, "not ready: " + reason))
        .orElse(new Answer(HttpStatus.OK_200, "ready"));
  }
}

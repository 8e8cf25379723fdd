package io.skep.server.sqlclient;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import io.skep.common.Json;
import io.skep.schema.SetupException;
import io.skep.sql.Script;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Sends statements to a server's SQL interface. */
public final class SqlClient {
  private static final Duration CONNECT_WAIT = Duration.ofSeconds(10);
  private static final int OK = 200;
  private static final int ACCEPTED = 202;
  private static final int UNAUTHORIZED = 401;

  /**
   * @param loading whether the result is only the state of a load that is under way
   */
  record Reply(JsonNode result, boolean loading) {}

  /** Keeps every digit of a number. */
  private static final ObjectMapper JSON =
      Json.builder(limits -> limits.maxNumberLength(Integer.MAX_VALUE))
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private final HttpClient http;
  private final Function<String, Optional<String>> authorization;
  private final boolean claimsUser;
  private final URI endpoint;

  /**
   * @param authorization gives the header for a host, if there is a login
   * @param claimsUser whether to name this process's user when there is no such header
   */
  public SqlClient(
      String server,
      Supplier<SSLContext> tls,
      Function<String, Optional<String>> authorization,
      boolean claimsUser) {
    if (!server.matches("https?://[\\w.\\-\\[\\]:]+(/[\\w./~-]*)?")) {
      throw new SetupException(
          "--server must be the URL of Skep's HTTP port, such as http://127.0.0.1:9084.");
    }
    this.endpoint = URI.create(server.replaceFirst("/*$", "/api/v1/sql"));
    HttpClient.Builder client =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(CONNECT_WAIT);
    this.http = (server.startsWith("https:") ? client.sslContext(tls.get()) : client).build();
    this.authorization = authorization;
    this.claimsUser = claimsUser;
  }

  /**
   * Returns the reply's JSON. An error is thrown as a {@link SetupException}, whose line and column
   * are those in the whole script.
   */
  public JsonNode run(Script.Part statement) throws InterruptedException {
    return run(statement, true).result();
  }

  Reply run(Script.Part statement, boolean mayWait) throws InterruptedException {
    HttpResponse<byte[]> response = send(statement.text(), mayWait);
    JsonNode body = parse(response);
    boolean loading = response.statusCode() == ACCEPTED;
    if ((loading || response.statusCode() == OK) && body.has("rows")) {
      return new Reply(body, loading);
    }
    throw refusal(response, body, statement);
  }

  /** Writes the records that a load kept. Returns how many more it rejected. */
  public long downloadRejected(UUID load, OutputStream out)
      throws IOException, InterruptedException {
    HttpResponse<byte[]> response =
        send(() -> HttpRequest.newBuilder(endpoint.resolve("loads/" + load + "/rejected")));
    if (response.statusCode() != OK) {
      throw refusal(response, parse(response), new Script.Part("", 1, 1));
    }
    long notKept =
        response
            .headers()
            .firstValueAsLong("Skep-Records-Not-Kept")
            .orElseThrow(() -> notSkep(response));
    out.write(response.body());
    out.flush();
    return notKept;
  }

  private SetupException refusal(HttpResponse<?> response, JsonNode body, Script.Part statement) {
    JsonNode error = body.path("error");
    if (!error.has("message")) {
      return notSkep(response);
    }
    String message = error.path("message").asText();
    if (response.statusCode() == UNAUTHORIZED) {
      message += " See `skep sql --help`.";
    } else if (error.has("line")) {
      int line = error.path("line").asInt();
      int column = error.path("column").asInt() + (line == 1 ? statement.column() - 1 : 0);
      message =
          message.replaceFirst(
              "^line \\d+, column \\d+",
              "line " + (line + statement.line() - 1) + ", column " + column);
    } else if (statement.line() > 1) {
      message = "line " + statement.line() + ": " + message;
    }
    return new SetupException(message);
  }

  private HttpResponse<byte[]> send(String sql, boolean mayWait) throws InterruptedException {
    return send(
        () -> {
          HttpRequest.Builder request =
              HttpRequest.newBuilder(endpoint)
                  .header("Content-Type", "application/sql")
                  .POST(HttpRequest.BodyPublishers.ofString(sql));
          return mayWait ? request : request.header("Prefer", "respond-async");
        });
  }

  /** A server's address may prove unusable only when the request is made. */
  private HttpResponse<byte[]> send(Supplier<HttpRequest.Builder> maker)
      throws InterruptedException {
    try {
      HttpRequest.Builder request = maker.get();
      Optional<String> login = authorization.apply(endpoint.getHost());
      login.ifPresent(header -> request.header("Authorization", header));
      if (login.isEmpty() && claimsUser) {
        request.header(
            "X-Actor-Username", System.getProperty("user.name").replaceAll("[^ -~]", "?"));
      }
      return http.send(request.build(), BodyHandlers.ofByteArray());
    } catch (ConnectException | HttpConnectTimeoutException | IllegalArgumentException e) {
      throw new SetupException(
          "Cannot reach Skep at %s. Start `skep serve`, or give another --server."
              .formatted(endpoint),
          e);
    } catch (SSLHandshakeException e) {
      throw new SetupException(
          "TLS with %s failed: %s. If its authority is your own, give --ca."
              .formatted(endpoint, ExceptionUtils.getRootCause(e).getMessage()),
          e);
    } catch (IOException e) {
      throw new SetupException(
          "The connection to %s broke, and the statement may or may not have run: %s"
              .formatted(endpoint, e.getMessage()),
          e);
    }
  }

  private JsonNode parse(HttpResponse<byte[]> response) {
    try {
      return JSON.readTree(response.body());
    } catch (IOException e) {
      throw notSkep(response);
    }
  }

  private SetupException notSkep(HttpResponse<?> response) {
    return new SetupException(
        "%s answered with status %d, and not as Skep does."
            .formatted(endpoint, response.statusCode()));
  }
}

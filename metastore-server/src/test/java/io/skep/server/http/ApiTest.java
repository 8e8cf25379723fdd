package io.skep.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import io.skep.core.Replica;
import io.skep.core.postgres.DatabaseSettings;
import io.skep.server.ServerPerClass;
import io.skep.server.TestServer;
import io.skep.server.ports.ServerSettings;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApiTest extends ServerPerClass {
  @Test
  void documentDescribesExactlyTheRoutes() {
    List<String> documented = new ArrayList<>();
    document()
        .path("paths")
        .properties()
        .forEach(
            path ->
                path.getValue()
                    .fieldNames()
                    .forEachRemaining(
                        method ->
                            documented.add(method.toUpperCase(Locale.ROOT) + " " + path.getKey())));

    assertThat(documented)
        .containsExactlyInAnyOrderElementsOf(
            HttpServer.routes(null, null, null, null, null).stream()
                .filter(route -> route.name().startsWith("/api/"))
                .map(route -> route.method() + " " + route.name())
                .toList());
    assertThat(document().at("/components/parameters").fieldNames())
        .toIterable()
        .containsExactlyInAnyOrderElementsOf(CatalogRoutes.PARAMETERS);
  }

  @Test
  void repliesFitTheDocument() throws TException {
    sql("CREATE TABLE $.t (a INT NOT NULL)");
    Table view = Replica.table("v", "a:int");
    view.setDbName(db);
    view.setTableType("VIRTUAL_VIEW");
    view.setViewOriginalText("SELECT 1");
    server.thrift().create_table(view);

    for (String name : List.of("catalogs", "schemata", "tables", "views", "table-schemata")) {
      JsonNode reply = get("/api/v1/" + name);
      assertThat(reply.path("items")).isNotEmpty();
      assertFits(
          reply,
          "/paths/~1api~1v1~1" + name + "/get/responses/200/content/application~1json/schema");
    }
    assertFits(sql("SELECT 1"), "/components/schemas/Result");
    assertFits(
        TestServer.json(TestServer.send(server.statement("SHOW"))), "/components/schemas/Error");
  }

  @Test
  void pagesFollowTheirTokens() throws IOException {
    List.of("a", "b", "c_1", "cx1").forEach(name -> sql("CREATE TABLE $." + name + " (x INT)"));
    String query =
        """
        {"and": {"clauses": [{"equals": {"field": "SEARCH_SCHEMA", "stringValue": "%s"}},
          {"or": {"clauses": [{"like": {"field": "SEARCH_NAME", "pattern": "C!_%%", "escape": "!", "caseInsensitive": true}},
            {"like": {"field": "SEARCH_NAME", "pattern": "_"}}]}}]}}
        """
            .formatted(db);
    String path = "/api/v1/tables?pageSize=2&query=" + URLEncoder.encode(query, UTF_8);

    JsonNode first = get(path);
    JsonNode second = get(path + "&pageToken=" + first.path("nextPageToken").asText());

    assertThat(first.findValuesAsText("tableName")).containsExactly("a", "b");
    assertThat(second.findValuesAsText("tableName")).containsExactly("c_1");
    assertThat(second.path("nextPageToken").isNull()).isTrue();
    assertFits(new ObjectMapper().readTree(query), "/components/schemas/SearchQuery");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          pageSize  # 0                                                   # pageSize must be
          pageToken # !                                                   # pageToken
          limit     # 5                                                   # limit is unknown
          query     # {                                                   # not valid JSON
          query     # {"not": {}}                                         # exactly one of
          query     # {"equals": {"field": "NAME", "stringValue": ""}}    # NAME is not one of
          query     # {"like": {"field": "SEARCH_NAME", "patern": ""}}    # patern is not one of
          query     # {"like": {"field": "SEARCH_NAME", "pattern": "\\\\"}} # ends in its escape
          """)
  void badParameterIsNamed(String name, String value, String words) {
    HttpResponse<String> reply =
        TestServer.send(
            server.request("/api/v1/tables?" + name + "=" + URLEncoder.encode(value, UTF_8)));

    assertThat(reply.statusCode()).isEqualTo(400);
    assertThat(reply.body()).contains(words);
  }

  @Test
  void badRequestRunsNothing() {
    String create = "CREATE TABLE " + db + ".t (x INT)";

    assertThat(status(server.statement(create).setHeader("Content-Type", "text/plain")))
        .isEqualTo(415);
    assertThat(status(server.statement(create).header("Origin", "http://127.0.0.1:1")))
        .isEqualTo(403);
    assertThat(status(server.statement(create).header("Origin", "null"))).isEqualTo(403);
    assertThat(status(server.statement(create + " ".repeat(1 << 20)))).isEqualTo(413);
    assertThat(
            status(
                server.statement("").POST(BodyPublishers.ofString(create + " -- é", ISO_8859_1))))
        .isEqualTo(400);
    assertThat(status(server.request("/api/v1/sql"))).isEqualTo(405);
    assertThat(status(server.request("/console/..%2Flogback.xml"))).isBetween(400, 404);
    assertThat(status(server.request("/api/v1/tables?query=%FF"))).isEqualTo(400);

    assertThat(server.rows("SHOW TABLES IN " + db)).isEmpty();
    assertThat(status(server.statement(create).header("Origin", server.httpUrl()))).isEqualTo(200);
  }

  @Test
  void browserNeedsAHostNameThatIsKnown() throws IOException {
    try (TestServer named =
        new TestServer(
            directory,
            Map.of(
                DatabaseSettings.DATABASE_URL,
                server.databaseUrl(),
                ServerSettings.HTTP_HOSTS,
                "a.test, Skep.test"))) {
      assertThat(postAs(named, "stranger.test"))
          .startsWith("HTTP/1.1 403")
          .contains("skep.http.hosts");
      assertThat(postAs(named, "skep.test")).startsWith("HTTP/1.1 200");
      assertThat(postAs(named, "localhost:8")).startsWith("HTTP/1.1 200");
    }
  }

  /** Java's HTTP client will not send a Host of its caller's choice. */
  private static String postAs(TestServer target, String host) throws IOException {
    try (Socket socket = new Socket("127.0.0.1", URI.create(target.httpUrl()).getPort())) {
      String request =
          "POST /api/v1/sql HTTP/1.1\nHost: %1$s\nOrigin: http://%1$s\nContent-Type: application/sql\nContent-Length: 8\nConnection: close\n\nSELECT 1";
      socket.getOutputStream().write(request.formatted(host).replace("\n", "\r\n").getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  /** With every object closed, so that a field which the document lacks is a failure. */
  private static void assertFits(JsonNode value, String pointer) {
    ObjectNode schema = (ObjectNode) document();
    schema.findParents("properties").forEach(ApiTest::close);
    schema.put("$ref", "#" + pointer);
    assertThat(
            JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
                .getSchema(schema)
                .validate(value))
        .isEmpty();
  }

  private static void close(JsonNode object) {
    ((ObjectNode) object).put("additionalProperties", false);
    object.path("properties").findParents("properties").forEach(ApiTest::close);
  }

  private static JsonNode document() {
    return get("/api/v1/openapi.json");
  }

  private static JsonNode get(String path) {
    HttpResponse<String> reply = TestServer.send(server.request(path));
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    return TestServer.json(reply);
  }

  private static int status(HttpRequest.Builder request) {
    return TestServer.send(request).statusCode();
  }
}

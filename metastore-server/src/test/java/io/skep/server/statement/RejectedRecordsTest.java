package io.skep.server.statement;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.skep.server.ServerPerClass;
import io.skep.server.TestServer;
import io.skep.server.sqlclient.SqlClient;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Rejected records and RETRY LOAD, as a user meets them. */
@Timeout(120)
class RejectedRecordsTest extends ServerPerClass {
  private final String copy =
      "COPY INTO $.t FROM '@landing/%s' (ON_ERROR 'continue')".formatted(db);

  @Test
  void retryReadsTheFileAsTheFirstLoadDid() throws IOException {
    sql(
        "CREATE TABLE $.t (n INT, price DECIMAL(9, 3), day DATE, shop STRING, CONSTRAINT small CHECK (n < 10))");
    server.land(
        db + "/shop=a/x.csv",
        "n;price;day\n1;2,5;31/01/2026\n50;1,234;02/03/2026\n3;-;31/01/2026\n");
    JsonNode result = sql(copy);
    String first = result.at("/rows/0/4").asText();
    assertThat(result.at("/rows/0/6").asText())
        .contains("/api/v1/loads/" + first + "/rejected", "RETRY LOAD '" + first + "'");
    assertThat(
            rows(
                "SELECT line_number, record FROM rejected_records WHERE table_schema = '$' ORDER BY 1"))
        .containsExactly("3|50;1,234;02/03/2026", "4|3;-;31/01/2026");

    String second = sql("RETRY LOAD '" + first + "' (NULL_IF ('-'))").at("/rows/0/4").asText();
    sql("ALTER TABLE $.t DROP CONSTRAINT small");
    sql("ALTER TABLE $.t RENAME TO $.u");
    sql("retry load '" + second + "';");

    assertThat(rows("SELECT * FROM $.u"))
        .containsExactlyInAnyOrder(
            "1|2.5|2026-01-31|a", "3|null|2026-01-31|a", "50|1.234|2026-03-02|a");
    assertThat(
            rows(
                "SELECT retried_load_id, kept_records FROM loads WHERE load_id = '" + second + "'"))
        .containsExactly(first + "|1");
    assertThat(refusal("RETRY LOAD '" + first + "' (FORCE true)")).contains("FORCE does not apply");
    assertThat(refusal("RETRY LOAD 'last'")).contains("is not a load's id");
  }

  @Test
  void retryMayEvolveTheTableAndTakesAPipesFile() throws Exception {
    sql("CREATE TABLE $.t (n INT)");
    server.land(db + "/a.csv", "n\n1\n5000000000\n");
    server.land(db + "/b.csv", "n\nx\n");
    sql(
        "CREATE PIPE $.p EVERY 1 SECOND SETTLE 0 SECONDS AS COPY INTO $.t FROM '@landing/"
            + db
            + "'");
    String query = "SELECT load_id FROM loads WHERE table_schema = '$' AND files_failed = 2";
    while (rows(query).isEmpty()) {
      Thread.sleep(50);
    }

    assertThat(rows("RETRY LOAD '" + rows(query).get(0) + "' (ON_COLUMN_MISMATCH 'evolve')").get(0))
        .startsWith("2|1|1|1|");
    sql("DROP PIPE $.p");
    assertThat(rows("SELECT n FROM $.t")).containsExactly("1", "5000000000");
  }

  @Test
  void pathThatNamesOtherRecordsLoadsNone() throws IOException {
    sql("CREATE TABLE $.t (n INT)");
    server.land(
        db + "/a.json", "{\"a\": [{\"n\": 1}, {\"n\": \"x\"}], \"b\": [{\"n\": 2}, {\"n\": 3}]}");
    String load = sql(copy.replace(")", ", RECORD_PATH 'a')")).at("/rows/0/4").asText();

    assertThat(rows("SELECT record FROM rejected_records WHERE load_id = '" + load + "'"))
        .containsExactly("{\"n\": \"x\"}");
    assertThat(rows("RETRY LOAD '" + load + "' (RECORD_PATH 'b')").get(0)).startsWith("0|");
    assertThat(rows("RETRY LOAD '" + load + "' (NULL_IF ('x'))").get(0)).startsWith("1|0|");
  }

  @Test
  void downloadCanBeMendedAndLoaded() throws Exception {
    sql("CREATE TABLE $.t (n INT PRIMARY KEY ENABLE, s STRING)");
    server.land(db + "/a.csv", "n,s\n1,a\n1,\"b\"\"\n\"\n");
    server.land(db + "/b.csv", "n,s\n2,a\nthree,\0x\n");
    String load = sql(copy).at("/rows/0/4").asText();

    HttpResponse<String> file =
        TestServer.send(server.request("/api/v1/loads/" + load + "/rejected"));

    assertThat(file.body()).isEqualTo("n,s\n1,\"b\"\"\n\"\nthree,\0x\n");
    assertThat(file.headers().firstValue("Skep-Records-Not-Kept")).hasValue("0");
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    new SqlClient(server.httpUrl(), () -> null, host -> Optional.empty(), false)
        .downloadRejected(UUID.fromString(load), printed);
    assertThat(printed.toString(UTF_8)).isEqualTo(file.body());
    server.land(db + "/c.csv", file.body().replace("1,", "4,").replace("three,\0", "3,c"));
    String mended = sql(copy).at("/rows/0/4").asText();
    assertThat(rows("SELECT n FROM $.t")).containsExactlyInAnyOrder("1", "2", "3", "4");
    assertThat(TestServer.send(server.request("/api/v1/loads/" + mended + "/rejected")).body())
        .contains("has kept no rejected records");
  }

  @Test
  void recordsThatCannotShareAFileComeInAnArchive() throws Exception {
    sql("CREATE TABLE $.t (n INT, day INT)");
    server.land(db + "/day=1/a.csv", "n\n1\nx\n");
    server.land(db + "/day=2/a.csv", "n\ny\n");
    server.land(db + "/day=2/b.json", "[{\"n\": true}]");
    String load = sql(copy).at("/rows/0/4").asText();

    List<String> entries = new ArrayList<>();
    HttpResponse<InputStream> reply =
        HttpClient.newHttpClient()
            .send(
                server.request("/api/v1/loads/" + load + "/rejected").build(),
                HttpResponse.BodyHandlers.ofInputStream());
    try (ZipInputStream zip = new ZipInputStream(reply.body())) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        entries.add(entry.getName() + " " + new String(zip.readAllBytes(), UTF_8));
      }
    }

    assertThat(entries)
        .containsExactly(
            db + "/day=1/a.csv n\nx\n",
            db + "/day=2/a.csv n\ny\n",
            db + "/day=2/b.json.jsonl {\"n\": true}\n");
  }
}

package io.skep.server.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.skep.core.Replica;
import io.skep.schema.TestPostgres;
import io.skep.server.TestServer;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import org.apache.hadoop.hive.metastore.api.NotificationEvent;
import org.apache.hadoop.hive.metastore.api.NotificationEventRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Every name and value that the reader must not see contains the word hidden. */
class VisibilityTest extends SecuredTest {
  private static final String LOAD =
      "COPY INTO %s FROM '@landing/%s.csv' FILE_FORMAT 'csv' (EXTRACT_HEADER 'true', ON_ERROR 'continue')";

  private User reader;

  @BeforeEach
  void fill() throws Exception {
    server.land("hidden.csv", "hidden_id\n1\nhidden value\n");
    server.land("shown.csv", "id\n1\nshown value\n");
    admin.run(
        "CREATE DATABASE hidden",
        "CREATE TABLE hidden.t (hidden_id INT)",
        "CREATE TABLE sales.shown (id INT PRIMARY KEY)",
        "CREATE TABLE sales.hidden (hidden_id INT NOT NULL CHECK (hidden_id > 0) REFERENCES sales.shown (id))",
        "GRANT SELECT ON sales.hidden TO other",
        "GRANT SELECT ON sales.shown TO reader",
        LOAD.formatted("sales.hidden", "hidden"),
        LOAD.formatted("sales.shown", "shown"));
    Table parted = Replica.partitioned("hidden_days", "day:string");
    admin.thrift().create_table(parted);
    admin.thrift().add_partition(Replica.partition(admin.table("sales", "hidden_days"), "hidden"));
    reader = user("reader");
  }

  @Test
  void rejectedRecordsAreForThoseWhoSeeTheLoadAndARetryNeedsWhatALoadNeeds() {
    String query = "SELECT load_id FROM loads WHERE table_name = '%s'";
    String shown = admin.rows(query.formatted("shown")).get(0);
    String hidden = admin.rows(query.formatted("hidden")).get(0);
    String download = "/api/v1/loads/%s/rejected";

    assertThat(reader.rows("SELECT record FROM rejected_records")).containsExactly("shown value");
    assertThat(reader.send(server.request(download.formatted(shown))).body())
        .isEqualTo("id\nshown value\n");
    assertThat(reader.send(server.request(download.formatted(hidden))).statusCode()).isEqualTo(403);

    IntSupplier retry =
        () -> reader.send(server.statement("RETRY LOAD '" + shown + "'")).statusCode();
    assertThat(retry.getAsInt()).isEqualTo(403);
    admin.run("GRANT INSERT ON sales.shown TO reader");
    assertThat(retry.getAsInt()).isEqualTo(403);
    admin.run("GRANT USAGE ON SOURCE landing TO reader");
    assertThat(retry.getAsInt()).isEqualTo(200);
    String evolving = "RETRY LOAD '" + shown + "' (ON_COLUMN_MISMATCH 'evolve')";
    assertThat(reader.send(server.statement(evolving)).statusCode()).isEqualTo(403);
  }

  @Test
  void everyViewShowsOnlyWhatTheCallerMaySee() {
    List<String> views = reader.rows("SHOW TABLES IN information_schema");
    List<String> holdingSecrets = new ArrayList<>();
    for (String view : views) {
      String all = "SELECT * FROM information_schema." + view;
      if (admin.rows(all).toString().contains("hidden")) {
        holdingSecrets.add(view);
      }

      assertThat(reader.rows(all).toString()).as(view).doesNotContain("hidden");
      assertThat(TestServer.json(reader.send(server.statement(all))).path("columns"))
          .as("R__8_visible_views.sql must change with " + view)
          .isEqualTo(TestServer.json(admin.send(server.statement(all))).path("columns"));
    }
    assertThat(holdingSecrets).hasSizeGreaterThan(12);
    assertThat(admin.rows("SELECT job_name FROM jobs")).contains("file-intents");
    assertThat(reader.rows("SELECT job_name FROM jobs")).isEmpty();
    assertThat(reader.rows("SELECT table_name, column_name FROM columns"))
        .containsExactly("shown|id");
    assertThat(reader.rows("SELECT value FROM load_errors")).containsExactly("shown value");
    assertThat(reader.rows("SELECT event_type FROM events WHERE table_name = 'shown'"))
        .contains("CREATE_TABLE");
  }

  @Test
  void noQueryGetsAroundTheFilter() {
    for (String query :
        List.of(
            "SELECT * FROM skep_info.tables",
            "SELECT * FROM skep.tables",
            "SELECT * FROM skep.viewers",
            "SELECT count(*) FROM columns WHERE CAST(CASE WHEN column_name LIKE 'hid%' THEN column_name ELSE '1' END AS int) = 1",
            "SELECT * FROM tables WHERE set_config('search_path', 'skep_info', true) <> ''")) {
      assertThat(reader.send(server.statement(query)).body()).as(query).doesNotContain("hidden");
    }
    assertThat(TestPostgres.value(server.databaseUrl(), "SELECT count(*) FROM skep_visible.tables"))
        .isEqualTo("0");
    assertThat(TestPostgres.value(server.databaseUrl(), "SELECT count(*) FROM skep.viewers"))
        .isEqualTo("0");
  }

  @Test
  void listingsLeaveOutTheRestEvenAfterAnAdministratorHasFilledTheCache() throws Exception {
    assertThat(admin.thrift().get_all_tables("sales")).hasSize(3);
    assertThat(admin.thrift().get_table_meta("*", "*", List.of())).hasSize(4);

    assertThat(reader.thrift().get_all_tables("sales")).containsExactly("shown");
    assertThat(reader.thrift().get_table_meta("*", "*", List.of()))
        .extracting("tableName")
        .containsExactly("shown");
    assertThat(reader.thrift().get_all_databases()).containsExactly("default", "sales");
    assertThat(reader.rows("SHOW DATABASES"))
        .containsExactly("default", "information_schema", "sales");
    assertThat(reader.rows("SHOW TABLES IN sales")).containsExactly("shown");
    for (String route : List.of("schemata", "tables", "views", "table-schemata")) {
      HttpResponse<String> page = reader.send(server.request("/api/v1/" + route));
      assertThat(page.statusCode()).isEqualTo(200);
      assertThat(page.body()).as(route).doesNotContain("hidden");
    }
    assertThat(reader.send(server.request("/api/v1/tables")).body()).contains("shown");
    for (String statement :
        List.of(
            "DESCRIBE sales.hidden", "SHOW CREATE TABLE sales.hidden", "SHOW TABLES IN hidden")) {
      assertThat(reader.denial(statement)).contains("reader needs");
    }
  }

  @Test
  void hiddenEventsKeepTheirPlacesAsBlanks() throws Exception {
    NotificationEventRequest all = new NotificationEventRequest(0);
    NotificationEventRequest named = new NotificationEventRequest(0);
    named.setDbName("hidden");

    List<NotificationEvent> seen = reader.thrift().get_next_notification(all).getEvents();

    assertThat(seen).hasSameSizeAs(admin.thrift().get_next_notification(all).getEvents());
    assertThat(seen.toString()).doesNotContain("hidden").contains("HIDDEN", "tableName:shown");
    assertThat(reader.thrift().get_next_notification(named).getEvents()).isEmpty();
  }

  @Test
  void reusedNameDoesNotShowItsEarlierOwnersPast() throws Exception {
    admin.run("DROP TABLE sales.hidden", "GRANT CREATE ON DATABASE sales TO reader");
    TestPostgres.execute(
        server.databaseUrl(),
        "UPDATE skep.events SET recorded_at = recorded_at - interval '1 minute'");

    reader.run("CREATE TABLE sales.hidden (id INT)");

    assertThat(reader.rows("SELECT value FROM load_errors")).containsExactly("shown value");
    assertThat(reader.rows("SELECT event_type FROM events WHERE table_name = 'hidden'"))
        .containsExactly("CREATE_TABLE");
    assertThat(reader.thrift().get_next_notification(new NotificationEventRequest(0)).toString())
        .doesNotContain("hidden_id");
  }
}

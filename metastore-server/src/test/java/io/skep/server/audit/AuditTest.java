package io.skep.server.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.core.Replica;
import io.skep.core.event.EventSettings;
import io.skep.schema.TestPostgres;
import io.skep.server.HeldTable;
import io.skep.server.RecordedLog;
import io.skep.server.TestServer;
import io.skep.server.iceberg.RestCalls;
import io.skep.server.log.LineKind;
import io.skep.server.log.LogSettings;
import io.skep.sql.grammar.StatementParser;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.HiveObjectPrivilege;
import org.apache.hadoop.hive.metastore.api.HiveObjectRef;
import org.apache.hadoop.hive.metastore.api.HiveObjectType;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.hadoop.hive.metastore.api.PrivilegeBag;
import org.apache.hadoop.hive.metastore.api.PrivilegeGrantInfo;
import org.apache.hadoop.hive.metastore.api.Role;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Client;
import org.apache.thrift.TException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class AuditTest {
  private static final String MAYA = "|user=maya|from=127.0.0.1|via=";

  private final RecordedLog audit = new RecordedLog(LineKind.AUDIT_LOGGER);
  @TempDir Path directory;
  private TestServer server;

  @AfterEach
  void stop() {
    server.close();
    audit.close();
  }

  @Test
  void thriftChangesSayWhoDidWhatToWhichObject() throws TException {
    server = new TestServer(directory, Map.of(EventSettings.EVENTS_ENABLED, "false"));
    Client client = server.thrift();
    client.set_ugi("maya", List.of());
    Database sales = new Database("Sales", null, null, Map.of("password", "sesame"));
    client.create_database(sales);
    assertThatThrownBy(() -> client.create_database(sales))
        .isInstanceOf(AlreadyExistsException.class);
    client.create_table(Replica.partitioned("orders", "year:int", "month:int"));
    Table orders = Replica.partitioned("orders", "year:int", "month:int");
    client.add_partitions(
        IntStream.rangeClosed(1, 52)
            .mapToObj(i -> Replica.partition(orders, "1", "" + i))
            .toList());
    client.rename_partition(
        "sales", "orders", List.of("1", "1"), Replica.partition(orders, "2", "1"));
    client.drop_partition_by_name("@hive#sales", "orders", "year=1/month=2", true);
    client.get_all_tables("sales");
    orders.setTableName("sold");
    client.alter_table("@hive#sales", "orders", orders);
    client.create_role(new Role("Buyers", 0, "maya"));
    client.grant_role("Buyers", "bo", PrincipalType.USER, "maya", PrincipalType.USER, true);
    client.grant_privileges(
        new PrivilegeBag(
            List.of(
                new HiveObjectPrivilege(
                    new HiveObjectRef(HiveObjectType.TABLE, "sales", "sold", null, null),
                    "Buyers",
                    PrincipalType.ROLE,
                    new PrivilegeGrantInfo("SELECT", 0, "maya", PrincipalType.USER, false),
                    null))));
    client.drop_table("sales", "sold", false);

    List<String> lines = audit.take();
    assertThat(lines).allMatch(line -> line.endsWith(MAYA + "thrift"));
    assertThat(lines.stream().map(AuditTest::brief))
        .containsExactly(
            "create_database|hive.sales|ok",
            "create_database|hive.sales|already_exists",
            "create_table|hive.sales.orders|ok",
            "add_partitions|hive.sales.orders|partition=1/1, ..., 1/50 and 2 more|ok",
            "rename_partition|hive.sales.orders|partition=1/1|to=2/1|ok",
            "drop_partition_by_name|hive.sales.orders|partition=year=1/month=2|delete_data=true|ok",
            "alter_table|hive.sales.orders|to=hive.sales.sold|ok",
            "create_role|role:Buyers|ok",
            "grant_role|role:Buyers|principal=user:bo|grant_option=true|ok",
            "grant_privileges|hive.sales.sold|privilege=SELECT on hive.sales.sold for role:Buyers|ok",
            "drop_table|hive.sales.sold|delete_data=false|ok");
  }

  @Test
  void everyStatementThatChangesHasALineAndSoHasItsLoad() throws Exception {
    server = new TestServer(directory, Map.of(EventSettings.EVENTS_ENABLED, "false"));
    server.land("good.csv", "id\n1\n2\n");
    server.land("bad.csv", "id\nbee\n");

    assertThat(lines("CREATE DATABASE Shop")).containsExactly("create_database|hive.shop|ok");
    assertThat(lines("CREATE TABLE shop.t (id INT) TBLPROPERTIES ('key'='sesame')"))
        .containsExactly("create_table|hive.shop.t|ok");
    assertThat(lines("ALTER TABLE shop.t ADD CONSTRAINT up CHECK (id > 0)"))
        .containsExactly("add_constraint|hive.shop.t|constraint=up|ok");
    assertThat(lines("ALTER TABLE shop.t CHANGE id id INT DEFAULT 1"))
        .containsExactly("change_column|hive.shop.t|column=id|ok");
    assertThat(lines("ALTER TABLE shop.t DROP CONSTRAINT up"))
        .containsExactly("drop_constraint|hive.shop.t|constraint=up|ok");
    assertThat(lines("COPY INTO shop.t FROM '@landing/good.csv'"))
        .containsExactlyInAnyOrder(
            "copy_into|hive.shop.t|source=@landing/good.csv|load|ok",
            "load|hive.shop.t|load|files=1|rows=2|ok");
    assertThat(lines("COPY INTO shop.t FROM '@landing/bad.csv'"))
        .containsExactlyInAnyOrder(
            "copy_into|hive.shop.t|source=@landing/bad.csv|load|ok",
            "load|hive.shop.t|load|failed");
    String load =
        server.rows("SELECT load_id FROM information_schema.loads WHERE records = 2").get(0);
    assertThat(lines("CANCEL LOAD '" + load + "'"))
        .containsExactly("cancel_load|load|state=succeeded|ok");
    assertThat(lines("RETRY LOAD '" + load + "'"))
        .containsExactlyInAnyOrder(
            "retry_load|retried=" + load + "|load|ok", "load|hive.shop.t|load|files=0|rows=0|ok");
    assertThat(lines("UNDO LOAD '" + load + "'"))
        .containsExactly(
            "undo_load|undone=" + load + "|load|ok",
            "load|hive.shop.t|load|files=0|rows=0|removed=2|ok");
    assertThat(lines("CREATE PIPE shop.p AS COPY INTO shop.t FROM '@landing/none'"))
        .containsExactly("create_pipe|hive.shop.p|to=hive.shop.t|source=@landing/none|ok");
    assertThat(lines("ALTER PIPE shop.p PAUSE")).containsExactly("pause_pipe|hive.shop.p|ok");
    assertThat(lines("DROP PIPE shop.p")).containsExactly("drop_pipe|hive.shop.p|ok");
    assertThat(lines("CREATE TABLE shop.made AS SELECT * FROM '@landing/good.csv'"))
        .containsExactlyInAnyOrder(
            "create_table_as|hive.shop.made|source=@landing/good.csv|load|ok",
            "load|hive.shop.made|load|files=1|rows=2|ok");
    Stream.of(
            "SHOW PIPES",
            "COPY INTO shop.t FROM '@landing/bad.csv' (VALIDATE true)",
            "SHOW LOAD '" + load + "'",
            "WAIT FOR LOAD '" + load + "'",
            "SHOW DATABASES",
            "SHOW TABLES IN shop",
            "SHOW CREATE TABLE shop.t",
            "SHOW SOURCES",
            "LIST '@landing'",
            "DESCRIBE '@landing/good.csv'",
            "SHOW GRANTS ON DATABASE shop",
            "SHOW ROLES",
            "DESCRIBE shop.t",
            "SELECT 1",
            "no statement at all")
        .forEach(read -> assertThat(lines(read)).as(read).isEmpty());
    for (String change :
        List.of(
            "CREATE ROLE buyers",
            "GRANT ROLE buyers TO bo",
            "GRANT SELECT ON shop.t TO ROLE buyers",
            "ALTER TABLE shop.t SET OWNER bo")) {
      assertThat(lines(change)).singleElement().asString().endsWith("statement=" + change + "|ok");
    }
    assertThat(lines("ALTER TABLE shop.gone COMPACT 'major'"))
        .containsExactly("compact|hive.shop.gone|not_found");
    assertDropsHaveLines();

    assertThat(StatementParser.class.getClasses())
        .as("the kinds of statement; add a new one above")
        .filteredOn(kind -> kind.getSuperclass() == StatementParser.StatementContext.class)
        .hasSize(38);
  }

  private void assertDropsHaveLines() {
    assertThat(lines("DROP TABLE a.b.c.d")).containsExactly("drop_table|a.b.c.d|bad_request");
    assertThat(lines("DROP TABLE shop.t PURGE"))
        .containsExactly("drop_table|hive.shop.t|purge=true|ok");
    assertThat(lines("UNDROP TABLE shop.t AS u"))
        .containsExactly("undrop_table|hive.shop.t|to=u|refused");
    assertThat(lines("PURGE DROPPED TABLE shop.t"))
        .containsExactly("purge_dropped_table|hive.shop.t|ok");
    assertThat(lines("PURGE DROPPED DATABASE gone ID 7"))
        .containsExactly("purge_dropped_database|hive.gone|id=7|not_found");
    assertThat(lines("UNDROP DATABASE gone"))
        .containsExactly("undrop_database|hive.gone|not_found");
    assertThat(lines("DROP DATABASE gone"))
        .containsExactly("drop_database|hive.gone|cascade=false|not_found");
  }

  /** TableStatementAccessTest has the lines of the statements that alter a table. */
  @Test
  void aTableJobHasALineAndSoHasItsAttempt() {
    server = new TestServer(directory);
    server.sql("CREATE TABLE t (id INT)");
    audit.take();

    assertThat(lines("OPTIMIZE TABLE t"))
        .containsExactlyInAnyOrder(
            "optimize|hive.default.t|job|ok", "job|hive.default.t|job|operation=OPTIMIZE|ok");
    String job = server.rows("SELECT job_id FROM table_jobs").get(0);
    assertThat(lines("CANCEL JOB '" + job + "'"))
        .containsExactly("cancel_job|job|state=succeeded|ok");
    Stream.of(
            "VACUUM TABLE t EXPIRE SNAPSHOTS DRY RUN", "SHOW JOB '" + job + "'", "SHOW SNAPSHOTS t")
        .forEach(read -> assertThat(lines(read)).as(read).isEmpty());
  }

  @Test
  void aRestChangeThatEndsInAnInternalErrorHasALine() {
    server = new TestServer(directory);
    server.sql("CREATE DATABASE shop");
    // No release writes this owner type, so reading the row throws what no caller expects.
    TestPostgres.execute(
        server.databaseUrl(),
        "UPDATE skep.databases SET owner_type = 'DAMAGED' WHERE name = 'shop'");
    audit.take();

    HttpResponse<String> reply =
        new RestCalls(server, "X-Actor-Username", "maya")
            .send("POST", "namespaces/shop/properties", "{'updates':{'team':'sales'}}");

    assertThat(reply.statusCode()).isEqualTo(500);
    assertThat(audit.take())
        .singleElement()
        .asString()
        .startsWith("action=update_namespace|")
        .endsWith("|outcome=internal_error" + MAYA + "iceberg");
  }

  @Test
  void slowCallsAreLoggedEvenWithoutTheAudit() throws Exception {
    server =
        new TestServer(
            directory, Map.of(LogSettings.LOG_AUDIT, "false", LogSettings.LOG_SLOW_CALL, "1ms"));
    server.sql("CREATE DATABASE shop");
    Client client = server.thrift();
    try (RecordedLog slow = new RecordedLog("io.skep.slow")) {
      List<FutureTask<?>> calls =
          List.of(
              new FutureTask<>(() -> client.get_database("shop")),
              new FutureTask<>(() -> server.sql("SHOW DATABASES")),
              new FutureTask<>(() -> TestServer.send(server.request("/api/v1/schemata"))));
      try (HeldTable held = new HeldTable(server.databaseUrl(), "skep.databases")) {
        calls.forEach(call -> new Thread(call).start());
        held.awaitWaiters(calls.size());
        Thread.sleep(2);
      }
      for (FutureTask<?> call : calls) {
        call.get();
      }

      assertThat(slow.take().stream().map(line -> line.replaceFirst("\\|millis=[1-9]\\d*$", "")))
          .containsExactlyInAnyOrder(
              "action=get_database|object=hive.shop|outcome=ok|user=|from=127.0.0.1|via=thrift",
              "action=show_databases|outcome=ok|user=|from=127.0.0.1|via=sql",
              "action=/api/v1/schemata|outcome=200|user=|from=127.0.0.1|via=http");
    }
    assertThat(audit.take()).isEmpty();
  }

  private List<String> lines(String statement) {
    TestServer.send(server.statement(statement).header("X-Actor-Username", "maya"));
    List<String> lines = audit.take();
    assertThat(lines)
        .allMatch(it -> it.endsWith(MAYA + "sql") || it.matches(".*maya\\|via=(load|job)"));
    return lines.stream().map(AuditTest::brief).toList();
  }

  private static String brief(String line) {
    return line.replaceFirst("\\|user=.*", "")
        .replaceAll("\\b(action|object|outcome)=", "")
        .replaceFirst("(load|job)=[0-9a-f-]{36}", "$1")
        .replaceFirst(", .*, ", ", ..., ");
  }
}

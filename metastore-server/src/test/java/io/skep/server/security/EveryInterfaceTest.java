package io.skep.server.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.skep.core.Replica;
import io.skep.schema.TestPostgres;
import io.skep.server.TestServer;
import io.skep.server.http.HttpRoutes;
import io.skep.server.thrift.handler.ThriftRules;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.hadoop.hive.metastore.api.AddPackageRequest;
import org.apache.hadoop.hive.metastore.api.CompactionRequest;
import org.apache.hadoop.hive.metastore.api.CompactionType;
import org.apache.hadoop.hive.metastore.api.Function;
import org.apache.hadoop.hive.metastore.api.FunctionType;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.apache.hadoop.hive.metastore.api.OpenTxnRequest;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.hadoop.hive.metastore.api.ScheduledQuery;
import org.apache.hadoop.hive.metastore.api.ScheduledQueryKey;
import org.apache.hadoop.hive.metastore.api.ScheduledQueryMaintenanceRequest;
import org.apache.hadoop.hive.metastore.api.ScheduledQueryMaintenanceRequestType;
import org.apache.hadoop.hive.metastore.api.StoredProcedure;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TBase;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.transport.TMemoryBuffer;
import org.junit.jupiter.api.Test;

/**
 * A user with no rights tries every method and route on objects whose contents say "classified".
 */
class EveryInterfaceTest extends SecuredTest {
  private static final String SECRET = "classified";

  @Test
  void everyServedMethodHasARuleAndKeepsToIt() throws Exception {
    AimedArguments aimed = fill();
    String before = state();
    Map<String, String> rules = ThriftRules.ofServedMethods(server.databaseUrl());
    Map<String, String> faults = new TreeMap<>();

    for (Map.Entry<String, String> rule : rules.entrySet()) {
      byte[] call = call(rule.getKey(), aimed);
      String reply = post(stranger, call);
      boolean refuses = !Set.of("ANYONE", "FILTERS", "DELEGATES").contains(rule.getValue());
      boolean listsNames =
          rule.getValue().equals("FILTERS") && reply.matches("(?s).*(sales|orders).*");
      if (reply.contains(SECRET) || listsNames || refuses != reply.contains(User.DENIED)) {
        faults.put(rule.getKey(), rule.getValue() + ": " + reply.replaceAll("[^ -~]", ""));
      }
    }

    assertThat(faults).isEmpty();
    assertThat(rules).hasSizeGreaterThan(200);
    assertThat(state()).isEqualTo(before);
    assertThat(post(owner, call("get_table_req", aimed))).contains(SECRET);
    assertThat(post(owner, call("get_tables", aimed))).contains("orders");
  }

  @Test
  void everyRouteNeedsALoginAndShowsAStrangerNothing() throws Exception {
    fill();
    Map<String, String> routes = HttpRoutes.methodsByPath();

    routes.forEach(
        (path, method) -> {
          HttpRequest.Builder request =
              server
                  .request(
                      path.replace("*", "main.js").replace("{id}", UUID.randomUUID().toString()))
                  .header("Content-Type", "application/sql")
                  .method(
                      method,
                      HttpRequest.BodyPublishers.ofString(
                          method.equals("GET") ? "" : "SELECT * FROM tables"));

          assertThat(TestServer.send(request).statusCode()).as(path).isEqualTo(401);
          HttpResponse<String> reply = stranger.send(request);
          assertThat(reply.statusCode()).as(path).isEqualTo(path.contains("{id}") ? 404 : 200);
          assertThat(reply.body()).as(path).doesNotContain(SECRET, "\"orders\"");
        });
    assertThat(routes).hasSizeGreaterThan(8);
  }

  private AimedArguments fill() throws Exception {
    createOrders();
    owner.alter("sales", "orders", table -> table.putToParameters("comment", SECRET));
    owner.run(
        "ALTER TABLE sales.orders ADD CONSTRAINT classified PRIMARY KEY (id)",
        "GRANT SELECT ON sales.orders TO classified");
    owner
        .thrift()
        .create_function(
            new Function(
                "f",
                "sales",
                SECRET,
                "owner",
                PrincipalType.USER,
                0,
                FunctionType.JAVA,
                List.of()));
    LockComponent component = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, "sales");
    component.setTablename("orders");
    long lock =
        owner.thrift().lock(new LockRequest(List.of(component), "owner", SECRET)).getLockid();
    long transaction =
        owner.thrift().open_txns(new OpenTxnRequest(1, "owner", SECRET)).getTxn_ids().get(0);
    owner
        .thrift()
        .create_stored_procedure(new StoredProcedure("1", "sales", "hive", "owner", SECRET));
    owner
        .thrift()
        .add_package(new AddPackageRequest("hive", "sales", "1", "owner", SECRET, SECRET));
    owner.thrift().compact2(new CompactionRequest("sales", "orders", CompactionType.MAJOR));
    ScheduledQuery query = new ScheduledQuery(new ScheduledQueryKey("1", "1"));
    query.setSchedule("0 0 0 1 1 ? 2090");
    query.setUser("owner");
    query.setQuery(SECRET);
    owner
        .thrift()
        .scheduled_query_maintenance(
            new ScheduledQueryMaintenanceRequest(
                ScheduledQueryMaintenanceRequestType.CREATE, query));
    Table table = owner.table("sales", "orders");
    table.getParameters().remove("comment");
    return new AimedArguments(table, Replica.partition(table, "1"), lock, transaction);
  }

  private String state() {
    return TestPostgres.value(
            server.databaseUrl(),
            """
        SELECT string_agg(query_to_xml('SELECT t::text FROM skep.' || tablename || ' t', false, false, '')::text, '' ORDER BY tablename)
        FROM pg_tables WHERE schemaname = 'skep' AND tablename !~ '^(event|transaction)'
        """)
        + TestPostgres.value(server.databaseUrl(), "SELECT count(*) FROM skep.events")
        + TestPostgres.value(
            server.databaseUrl(),
            "SELECT json_agg(t) FROM skep.transactions t WHERE user_name = 'owner'");
  }

  private static byte[] call(String method, AimedArguments aimed) throws Exception {
    // Hive 4.1 has no classes for the first kinds, whose fields are those of these stand-ins.
    String like =
        switch (method) {
          case "get_table", "get_indexes", "get_index_names", "get_index_by_name" -> "get_fields";
          case "get_table_objects_by_name" -> "set_ugi";
          default -> method;
        };
    TBase<?, ?> arguments =
        like.equals("set_ugi")
            ? new ThriftHiveMetastore.set_ugi_args("sales", List.of("orders"))
            : aimed.of(argumentsClass(like));
    TMemoryBuffer buffer = new TMemoryBuffer(256);
    TProtocol out = new TBinaryProtocol(buffer);
    out.writeMessageBegin(new TMessage(method, TMessageType.CALL, 1));
    (method.equals("set_ugi") ? aimed.of(argumentsClass(method)) : arguments).write(out);
    return Arrays.copyOf(buffer.getArray(), buffer.length());
  }

  private static Class<?> argumentsClass(String method) throws ClassNotFoundException {
    try {
      return Class.forName(ThriftHiveMetastore.class.getName() + "$" + method + "_args");
    } catch (ClassNotFoundException e) {
      return Class.forName("com.facebook.fb303.FacebookService$" + method + "_args");
    }
  }

  private String post(User user, byte[] call) {
    return user.send(
            server.request("/metastore").POST(HttpRequest.BodyPublishers.ofByteArray(call)))
        .body();
  }
}

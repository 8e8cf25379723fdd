package io.skep.server.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.core.Replica;
import io.skep.server.http.HttpRoutes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.hive.metastore.api.AbortCompactionRequest;
import org.apache.hadoop.hive.metastore.api.AllTableConstraintsRequest;
import org.apache.hadoop.hive.metastore.api.CommitTxnKeyValue;
import org.apache.hadoop.hive.metastore.api.CommitTxnRequest;
import org.apache.hadoop.hive.metastore.api.CompactionRequest;
import org.apache.hadoop.hive.metastore.api.CompactionType;
import org.apache.hadoop.hive.metastore.api.CreationMetadata;
import org.apache.hadoop.hive.metastore.api.DropConstraintRequest;
import org.apache.hadoop.hive.metastore.api.ForeignKeysRequest;
import org.apache.hadoop.hive.metastore.api.GetTablesRequest;
import org.apache.hadoop.hive.metastore.api.NotificationEventRequest;
import org.apache.hadoop.hive.metastore.api.OpenTxnRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Client;
import org.apache.hadoop.hive.metastore.api.UpdateTransactionalStatsRequest;
import org.apache.thrift.TException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The stranger has every privilege on sales.orders, which foreign keys and materialized views tie
 * to tables that it may not see. Their names, and those of their columns and keys, hold "zzhidden".
 */
class HiddenTableTest extends SecuredTest {
  private static final String HIDDEN = "zzhidden";

  private String load;

  @BeforeEach
  void fill() throws Exception {
    server.land("a.csv", "zzhidden_id\n1\n");
    admin.run(
        "CREATE DATABASE zzhidden",
        "CREATE TABLE zzhidden.zzhidden_parent (zzhidden_id INT CONSTRAINT zzhidden_key PRIMARY KEY)",
        "CREATE TABLE sales.customers (id INT CONSTRAINT customer PRIMARY KEY)",
        """
        CREATE TABLE sales.orders (
          id INT CONSTRAINT own PRIMARY KEY,
          a INT CONSTRAINT outward REFERENCES zzhidden.zzhidden_parent,
          b INT CONSTRAINT shown REFERENCES sales.customers)""",
        "CREATE TABLE sales.zzhidden_child (zzhidden_id INT CONSTRAINT zzhidden_link REFERENCES sales.orders)",
        "CREATE TABLE sales.zzhidden_one (zzhidden_id INT CONSTRAINT twice REFERENCES sales.orders)",
        "CREATE TABLE sales.zzhidden_two (zzhidden_id INT CONSTRAINT twice REFERENCES sales.orders)",
        "COPY INTO sales.zzhidden_child FROM '@landing/a.csv'");
    createView("summary", "zzhidden.zzhidden_parent");
    createView("zzhidden_view", "sales.customers");
    admin.run(
        "GRANT ALL ON sales.orders TO stranger",
        "GRANT ALL ON sales.customers TO stranger",
        "GRANT SELECT ON sales.summary TO stranger",
        "GRANT CREATE ON DATABASE sales TO stranger");
    load = admin.rows("SELECT load_id FROM loads").get(0);
  }

  @Test
  void noReplyNamesThem() throws Exception {
    // The administrator goes first, and so fills the caches.
    Map<String, String> everything = replies(admin);
    Map<String, String> replies = replies(stranger);

    assertThat(everything.values()).filteredOn(it -> it.contains(HIDDEN)).hasSizeGreaterThan(25);
    assertThat(replies)
        .allSatisfy((call, reply) -> assertThat(reply).as(call).doesNotContain(HIDDEN));
    for (String view :
        List.of("table_constraints", "key_column_usage", "referential_constraints")) {
      assertThat(replies.get("SELECT * FROM " + view)).contains("shown").doesNotContain("outward");
    }
    for (String call :
        List.of("SHOW CREATE TABLE sales.orders", "constraints", "foreign keys", "events")) {
      assertThat(replies.get(call)).as(call).contains("customers").doesNotContain("outward");
    }
    for (String verb : List.of("SHOW", "WAIT FOR", "CANCEL", "UNDO")) {
      assertThat(stranger.denial(verb + " LOAD '" + load + "'"))
          .endsWith("the table of load " + load);
    }
    assertThatThrownBy(
            () ->
                stranger
                    .thrift()
                    .drop_constraint(new DropConstraintRequest("sales", "orders", "twice")))
        .hasMessageContaining("does not exist")
        .hasMessageNotContaining(HIDDEN);
    assertThat(answer(stranger, "DROP TABLE sales.customers"))
        .contains("a view that you may not see")
        .doesNotContain(HIDDEN);
    assertThat(answer(admin, "DROP TABLE sales.customers")).contains("sales.zzhidden_view");
    assertThat(answer(stranger, "DROP TABLE sales.orders"))
        .contains("Dropped")
        .doesNotContain(HIDDEN);
    admin.run("DROP TABLE sales.zzhidden_child");
    assertThat(answer(stranger, "UNDROP TABLE sales.orders"))
        .contains("of another table is not back")
        .doesNotContain(HIDDEN);
  }

  @Test
  void refusalOfACallThatGivesAnIdDoesNotNameThem() throws Exception {
    admin.thrift().create_table(Replica.table("zzhidden_rows", "id:int"));
    long table = admin.table("sales", "zzhidden_rows").getId();
    long compaction =
        admin
            .thrift()
            .compact2(new CompactionRequest("sales", "zzhidden_rows", CompactionType.MAJOR))
            .getId();
    Client thrift = stranger.thrift();
    CommitTxnRequest commit =
        new CommitTxnRequest(
            thrift.open_txns(new OpenTxnRequest(1, "stranger", "here")).getTxn_ids().get(0));
    commit.setKeyValue(new CommitTxnKeyValue(table, "_meta.offset", "7"));

    User.assertDenied(() -> thrift.commit_txn(commit), "on the table with the id " + table);
    User.assertDenied(
        () ->
            thrift.update_transaction_statistics(
                new UpdateTransactionalStatsRequest(table, 1, 0, 0)),
        "on the table with the id " + table);
    User.assertDenied(
        () -> thrift.abort_Compactions(new AbortCompactionRequest(List.of(compaction))),
        "on the table of compaction " + compaction);
  }

  private Map<String, String> replies(User user) throws TException {
    Map<String, String> replies = new TreeMap<>();
    List<String> statements =
        new ArrayList<>(
            List.of(
                "SHOW DATABASES",
                "SHOW TABLES IN sales",
                "SHOW GRANTS",
                "DESCRIBE sales.orders",
                "SHOW CREATE TABLE sales.orders",
                "SHOW CREATE TABLE sales.summary"));
    user.rows("SHOW TABLES IN information_schema")
        .forEach(view -> statements.add("SELECT * FROM " + view));
    statements.forEach(sql -> replies.put(sql, user.rows(sql).toString()));
    List<String> paths =
        new ArrayList<>(
            List.of(
                "/iceberg/v1/namespaces",
                "/iceberg/v1/namespaces/sales/tables",
                "/iceberg/v1/namespaces/sales/tables/orders"));
    HttpRoutes.methodsByPath()
        .forEach(
            (path, method) -> {
              if (method.equals("GET") && !path.contains("*") && !path.contains("{")) {
                paths.add(path);
              }
            });
    paths.forEach(path -> replies.put(path, user.send(server.request(path)).body()));

    Client thrift = user.thrift();
    GetTablesRequest all = new GetTablesRequest("sales");
    all.setTablesPattern("*");
    replies.put(
        "constraints",
        thrift
            .get_all_table_constraints(new AllTableConstraintsRequest("sales", "orders", "hive"))
            .toString());
    replies.put(
        "foreign keys",
        thrift.get_foreign_keys(new ForeignKeysRequest(null, null, "sales", "orders")).toString());
    replies.put(
        "keys that lead here",
        thrift.get_foreign_keys(new ForeignKeysRequest("sales", "orders", null, null)).toString());
    replies.put("events", thrift.get_next_notification(new NotificationEventRequest(0)).toString());
    replies.put("view", user.table("sales", "summary").toString());
    replies.put("tables", thrift.get_table_objects_by_name_req(all).toString());
    replies.put("rewrites", thrift.get_all_materialized_view_objects_for_rewriting().toString());
    return replies;
  }

  private String answer(User user, String sql) {
    return user.send(server.statement(sql)).body();
  }

  private void createView(String name, String source) throws TException {
    Table view = Replica.table(name, "n:int");
    view.setTableType("MATERIALIZED_VIEW");
    view.setRewriteEnabled(true);
    view.setCreationMetadata(new CreationMetadata("hive", "sales", name, Set.of(source)));
    admin.thrift().create_table(view);
  }
}

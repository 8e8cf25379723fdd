package io.skep.server.security;

import static io.skep.server.security.User.assertDenied;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.core.Replica;
import io.skep.server.TestServer;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.UnlockRequest;
import org.junit.jupiter.api.Test;

class PermissionsTest extends SecuredTest {
  @Test
  void nothingIsAllowedUntilItIsGrantedAndADenialIsAudited() throws Exception {
    createOrders();

    try (LogLines log = new LogLines()) {
      assertDenied(
          () -> stranger.table("sales", "orders"),
          "stranger needs a privilege on the table hive.sales.orders");
      assertThat(log.await())
          .singleElement()
          .asString()
          .contains("denial", "get_table_req", "stranger needs a privilege");
    }
    try (LogLines log = new LogLines()) {
      assertThat(stranger.denial("CREATE DATABASE mine"))
          .endsWith("stranger needs CREATE on the server");
      assertThat(log.await())
          .singleElement()
          .asString()
          .contains("denial", "create_database", "needs CREATE");
    }
    assertThat(stranger.denial("CREATE TABLE default.t (id INT)"))
        .endsWith("CREATE on the database hive.default");
    assertThat(stranger.thrift().get_database("default").getName()).isEqualTo("default");
    assertThatThrownBy(() -> stranger.table("sales", "missing"))
        .isInstanceOf(NoSuchObjectException.class);
  }

  @Test
  void grantAndRevokeShowAtOnceOnAnotherReplica() throws Exception {
    createOrders();
    try (TestServer other =
        TestServer.with(
            directory, issuer.settings(), Map.of("skep.database.url", server.databaseUrl()))) {
      User reader = new User(other, issuer.token("ann", "analysts"));
      admin.run(
          "CREATE ROLE outer_role",
          "CREATE ROLE inner_role",
          "GRANT outer_role TO ROLE inner_role");
      Map<String, String> steps = new LinkedHashMap<>();
      steps.put(
          "GRANT SELECT ON sales.orders TO ann",
          "REVOKE SELECT ON TABLE sales.orders FROM USER 'ann'");
      steps.put(
          "GRANT SELECT ON DATABASE sales TO GROUP analysts",
          "REVOKE SELECT ON SCHEMA sales FROM GROUP analysts");
      steps.put(
          "GRANT ALL PRIVILEGES ON SERVER TO PUBLIC", "REVOKE ALL ON SERVER FROM ROLE public");
      steps.put("GRANT ROLE admin TO ann", "REVOKE ROLE admin FROM ann");
      steps.put(
          "ALTER TABLE sales.orders SET OWNER GROUP analysts",
          "ALTER TABLE sales.orders SET OWNER owner");
      steps.put("ALTER DATABASE sales SET OWNER ann", "ALTER DATABASE sales SET OWNER owner");
      admin.run("GRANT SELECT ON sales.orders TO ROLE outer_role");
      steps.put("GRANT inner_role TO GROUP analysts", "DROP ROLE inner_role");

      for (Map.Entry<String, String> step : steps.entrySet()) {
        assertDenied(() -> reader.table("sales", "orders"), "ann needs");
        admin.run(step.getKey());
        assertThat(reader.table("sales", "orders").getTableName())
            .as(step.getKey())
            .isEqualTo("orders");
        admin.run(step.getValue());
      }
      assertDenied(() -> reader.table("sales", "orders"), "ann needs");
    }
  }

  @Test
  void writerMayAddRowsAndChangeNothingElse() throws Exception {
    Path rows = createOrders();
    owner.run("GRANT INSERT ON sales.orders TO writer");
    User writer = user("writer");

    writer.thrift().add_partition(Replica.partition(writer.table("sales", "orders"), "2"));
    writer.alter("sales", "orders", table -> table.putToParameters("numRows", "2"));

    assertDenied(
        () -> writer.alter("sales", "orders", table -> table.putToParameters("comment", "mine")),
        "ALTER");
    assertDenied(
        () -> writer.alter("sales", "orders", table -> table.getSd().getCols().get(0).setName("x")),
        "ALTER");
    assertDenied(
        () -> writer.alter("sales", "orders", table -> table.setOwner("writer")), "ownership of");
    assertDenied(
        () -> writer.thrift().drop_partition("sales", "orders", List.of("1"), true), "DELETE");
    assertThat(writer.denial("DROP TABLE sales.orders"))
        .endsWith("DROP on the table hive.sales.orders");
    assertThat(writer.denial("GRANT INSERT ON sales.orders TO stranger"))
        .contains("INSERT with the grant option");
    assertThat(rows).exists();
  }

  @Test
  void tableCannotBeTakenByMovingItToOnesOwnDatabase() throws Exception {
    createOrders();
    admin.run("GRANT CREATE ON SERVER TO stranger", "GRANT ALTER ON sales.orders TO stranger");
    stranger.run("CREATE DATABASE den");

    assertDenied(
        () -> stranger.alter("sales", "orders", table -> table.setDbName("den")), "ownership of");
    assertThat(stranger.denial("CREATE TABLE sales.t (id INT)")).contains("CREATE on the database");
  }

  @Test
  void creatorIsTheOwnerWhomeverItNames() throws Exception {
    Table table = Replica.table("t", "id:int");
    table.setOwner("boss");
    owner.run("GRANT CREATE ON DATABASE sales TO maker");

    user("maker").thrift().create_table(table);

    assertThat(admin.table("sales", "t").getOwner()).isEqualTo("maker");
    owner.run("DROP TABLE sales.t");
  }

  @Test
  void grantOptionPassesOnOnePrivilegeAndTakesBackOnlyItsOwn() throws Exception {
    createOrders();
    owner.run(
        "GRANT SELECT ON sales.orders TO ann WITH GRANT OPTION",
        "GRANT SELECT ON sales.orders TO bob");
    admin.run(
        "CREATE ROLE team",
        "GRANT team TO ann WITH ADMIN OPTION",
        "GRANT USAGE ON SOURCE landing TO ROLE team");
    User ann = user("ann");

    ann.run("GRANT SELECT ON sales.orders TO cy", "GRANT team TO cy");

    assertThat(ann.denial("GRANT INSERT ON sales.orders TO cy")).contains("grant option");
    assertThat(ann.denial("REVOKE SELECT ON sales.orders FROM bob")).contains("ownership");
    assertThat(ann.denial("GRANT admin TO ann")).contains("admin option");
    assertThat(user("cy").rows("SHOW GRANTS FOR cy"))
        .containsExactly(
            "TABLE|hive.sales.orders|SELECT|USER|cy|NO|ann", "ROLE|team|MEMBER|USER|cy|NO|ann");
    assertThat(user("cy").rows("SHOW GRANTS ON SOURCE landing"))
        .containsExactly("SOURCE|landing|USAGE|ROLE|team|NO|boss");
    assertThat(stranger.rows("SHOW GRANTS")).isEmpty();
    ann.run("REVOKE SELECT ON sales.orders FROM cy");
    assertThat(owner.rows("SHOW GRANTS ON sales.orders")).hasSize(2);
  }

  @Test
  void loadNeedsInsertAndItsSource() throws Exception {
    server.land("ids.csv", "id\n1\n");
    owner.run("CREATE TABLE sales.ids (id INT)");
    String copy =
        "COPY INTO sales.ids FROM '@landing/ids.csv' FILE_FORMAT 'csv' (EXTRACT_HEADER 'true')";
    User loader = user("loader");

    assertThat(loader.denial(copy)).endsWith("INSERT on the table hive.sales.ids");
    owner.run("GRANT INSERT ON sales.ids TO loader");
    assertThat(loader.denial(copy)).endsWith("USAGE on the source landing");
    assertThat(owner.denial("GRANT USAGE ON SOURCE landing TO loader")).endsWith("the role admin");
    assertThat(loader.rows("SHOW SOURCES")).isEmpty();
    admin.run("GRANT USAGE ON SOURCE landing TO loader");
    loader.run(copy);

    String id = owner.rows("SELECT load_id FROM information_schema.loads WHERE records = 1").get(0);
    assertThat(loader.rows("SHOW LOAD '" + id + "'")).hasSize(1);
    for (String verb : List.of("SHOW", "WAIT FOR", "CANCEL")) {
      assertThat(stranger.denial(verb + " LOAD '" + id + "'")).contains("stranger needs");
    }
    String undo = "UNDO LOAD '" + id + "'";
    assertThat(loader.denial(undo)).endsWith("DELETE on the table hive.sales.ids");
    owner.run("GRANT DELETE ON sales.ids TO loader");
    assertThat(loader.rows(undo).get(0)).startsWith("1|");
  }

  @Test
  void upkeepNeedsAlterAndItsJobsAreHiddenFromStrangers() {
    owner.run("CREATE TABLE sales.tidy (id INT)", "GRANT INSERT ON sales.tidy TO loader");
    User loader = user("loader");
    List<String> statements =
        List.of(
            "OPTIMIZE TABLE sales.tidy",
            "VACUUM TABLE sales.tidy EXPIRE SNAPSHOTS",
            "VACUUM TABLE sales.tidy REMOVE ORPHAN FILES DRY RUN");
    statements.forEach(
        it -> assertThat(loader.denial(it)).endsWith("ALTER on the table hive.sales.tidy"));

    owner.run("GRANT ALTER ON sales.tidy TO loader");
    statements.forEach(loader::run);

    List<String> jobs = loader.rows("SELECT job_id FROM table_jobs");
    assertThat(jobs).hasSize(3);
    assertThat(loader.rows("SELECT table_name FROM table_health")).containsExactly("tidy");
    assertThat(stranger.rows("SELECT 1 FROM table_jobs UNION SELECT 2 FROM table_health"))
        .isEmpty();
    for (String verb : List.of("SHOW", "WAIT FOR", "CANCEL")) {
      assertThat(stranger.denial(verb + " JOB '" + jobs.get(0) + "'")).contains("stranger needs");
    }
  }

  @Test
  void lockBelongsToItsLogin() throws Exception {
    createOrders();
    LockComponent component = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, "sales");
    component.setTablename("orders");
    LockRequest request = new LockRequest(List.of(component), "stranger", "host");
    long id = owner.thrift().lock(request).getLockid();

    assertDenied(() -> stranger.thrift().lock(request), "INSERT, UPDATE or DELETE");
    assertDenied(() -> stranger.thrift().unlock(new UnlockRequest(id)), "the holder");
    assertThat(stranger.thrift().show_locks(new ShowLocksRequest()).getLocks()).isEmpty();
    assertThat(owner.thrift().show_locks(new ShowLocksRequest()).getLocks())
        .extracting("user")
        .containsExactly("owner");
    admin.thrift().unlock(new UnlockRequest(id));
    assertThat(owner.thrift().show_locks(new ShowLocksRequest()).getLocks()).isEmpty();
  }
}

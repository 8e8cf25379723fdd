package io.skep.server.security;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class TableStatementAccessTest extends SecuredTest {
  /** What the statement needs, and its action in the audit log. */
  private record Rule(String sql, String privilege, String action) {}

  @Test
  void eachStatementNeedsItsPrivilegeAndIsAudited() throws Exception {
    owner.run("CREATE TABLE sales.t (a INT PRIMARY KEY, b INT)");
    server.land("a.csv", "a\n1\n");
    admin.run("COPY INTO sales.t FROM '@landing/a.csv'");
    String snapshot = owner.rows("SHOW SNAPSHOTS sales.t").get(0).split("\\|", -1)[1];
    assertThat(stranger.denial("SHOW SNAPSHOTS sales.t")).contains("a privilege");
    owner.run("GRANT INSERT ON sales.t TO stranger");

    for (Rule rule :
        List.of(
            new Rule("ALTER TABLE sales.t ADD COLUMN c INT DEFAULT 1", "ALTER", "add_columns"),
            new Rule("ALTER TABLE sales.t RENAME COLUMN c TO d", "ALTER", "rename_column"),
            new Rule("ALTER TABLE sales.t ALTER d DROP DEFAULT", "ALTER", "change_column"),
            new Rule("ALTER TABLE sales.t DROP COLUMN d", "ALTER", "drop_columns"),
            new Rule("ALTER TABLE sales.t ADD PARTITION FIELD b", "ALTER", "change_partitioning"),
            new Rule("ALTER TABLE sales.t WRITE ORDERED BY b", "ALTER", "set_sort_order"),
            new Rule(
                "ALTER TABLE sales.t SET TBLPROPERTIES ('k' = 'hunter2')",
                "ALTER",
                "set_properties"),
            new Rule("ALTER TABLE sales.t UNSET TBLPROPERTIES ('k')", "ALTER", "unset_properties"),
            new Rule("COMMENT ON TABLE sales.t IS 'hunter2'", "ALTER", "comment"),
            new Rule("TRUNCATE TABLE sales.t", "DELETE", "truncate_table"),
            new Rule("ROLLBACK TABLE sales.t TO SNAPSHOT " + snapshot, "DELETE", "rollback_table"),
            new Rule("SELECT count(*) FROM sales.t", "SELECT", "select"),
            new Rule("SELECT * FROM sales.t", "SELECT", "select"))) {
      try (LogLines log = new LogLines()) {
        assertThat(stranger.denial(rule.sql()))
            .endsWith(rule.privilege() + " on the table hive.sales.t");
        assertThat(log.await().toString())
            .contains(rule.action(), "hive.sales.t")
            .doesNotContain("hunter2");
      }
      owner.run("GRANT " + rule.privilege() + " ON sales.t TO stranger");
      stranger.run(rule.sql());
      owner.run("REVOKE " + rule.privilege() + " ON sales.t FROM stranger");
    }

    owner.run(
        "GRANT ALTER, DELETE ON sales.t TO stranger",
        "CREATE TABLE sales.hidden (a INT REFERENCES t ENABLE)");
    admin.run("COPY INTO sales.hidden FROM '@landing/a.csv'");
    assertThat(stranger.denial("ALTER TABLE sales.t RENAME TO u")).contains("CREATE");
    assertThat(stranger.denial("ALTER DATABASE sales SET DBPROPERTIES ('k' = 'v')"))
        .contains("ALTER");
    for (String sql : List.of("TRUNCATE sales.t", "ALTER TABLE sales.t DROP COLUMN a")) {
      assertThat(stranger.send(server.statement(sql)).body())
          .contains("another table")
          .doesNotContain("hidden");
    }
  }
}

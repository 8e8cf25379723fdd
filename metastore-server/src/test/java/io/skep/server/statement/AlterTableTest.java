package io.skep.server.statement;

import static org.assertj.core.api.Assertions.assertThat;

import io.skep.core.Replica;
import io.skep.server.iceberg.RestClients;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.apache.thrift.TException;
import org.junit.jupiter.api.Test;

/** The forms of ALTER that leave the columns alone. */
class AlterTableTest extends LakeTest {
  @Test
  void partitioningChangesForLaterLoads() throws IOException {
    sql("CREATE TABLE $.t (id INT, at TIMESTAMP, kind STRING) PARTITIONED BY (kind)");
    load("id,at,kind\n1,2026-01-01 00:00:00,a");

    alter(
        "RENAME COLUMN kind TO sort",
        "ADD PARTITION FIELD months(at)",
        "ADD PARTITION FIELD bucket(4, id) AS shard",
        "REPLACE PARTITION FIELD at_month WITH day(at)",
        "DROP PARTITION FIELD shard");
    load("id,at,sort\n2,2026-02-03 00:00:00,b");
    alter("DROP PARTITION FIELD sort");

    assertThat(rows("SHOW CREATE TABLE $.t").get(0)).contains("PARTITIONED BY (day(at))");
    assertThat(dataFiles()).anyMatch(file -> file.location().contains("at_day=2026-02-03"));
    assertThat(rows("SELECT id, sort FROM $.t")).containsExactlyInAnyOrder("1|a", "2|b");
    assertThat(refusal("ALTER TABLE $.t DROP PARTITION FIELD id")).contains("It has day(at)");
    assertThat(refusal("ALTER TABLE $.t ADD PARTITION FIELD day(id)")).contains("int");
    assertThat(refusal("ALTER TABLE $.t ADD PARTITION FIELD day(at)")).contains("duplicate");
    assertThat(refusal("ALTER TABLE $.t ADD PARTITION FIELD week(at)")).contains("transforms are");
  }

  @Test
  void sortOrderIsSetInSparksWordsAndDremios() {
    sql("CREATE TABLE $.t (a INT, b STRING, l ARRAY<INT>)");

    assertThat(refusal("ALTER TABLE $.t WRITE ORDERED BY l.element")).contains("inside a list");
    alter("WRITE ORDERED BY a DESC, truncate(2, b) NULLS LAST");
    assertThat(iceberg().sortOrder().fields())
        .map(String::valueOf)
        .containsExactly("identity(1) DESC NULLS LAST", "truncate[2](2) ASC NULLS LAST");
    assertThat(iceberg().properties()).containsEntry("write.distribution-mode", "range");
    alter("WRITE UNORDERED");
    assertThat(iceberg().sortOrder().isUnsorted()).isTrue();
    alter("LOCALSORT BY (b)");
    assertThat(iceberg().sortOrder().fields()).hasToString("[identity(2) ASC NULLS FIRST]");
    assertThat(iceberg().properties()).containsEntry("write.distribution-mode", "none");
  }

  @Test
  void propertiesReachTheMetadataFileAndTheParameters() throws TException {
    sql("CREATE TABLE $.t (a INT) TBLPROPERTIES ('old' = '1')");
    Table table = table("t");
    table.putToParameters("skep.drop.protected", "true");
    server.thrift().alter_table(db, "t", table);

    alter(
        "SET TBLPROPERTIES ('team' = 'web', 'format-version' = 3, 'external.table.purge' = 'false')",
        "UNSET TBLPROPERTIES IF EXISTS ('old', 'skep.drop.protected', 'missing')");
    sql("COMMENT ON TABLE $.t IS 'Orders'");

    assertThat(TableUtil.formatVersion(iceberg())).isEqualTo(3);
    assertThat(iceberg().properties())
        .containsAllEntriesOf(Map.of("team", "web", "comment", "Orders", "gc.enabled", "false"))
        .doesNotContainKey("old");
    assertThat(table("t").getParameters())
        .containsAllEntriesOf(
            Map.of("team", "web", "comment", "Orders", "external.table.purge", "false"))
        .doesNotContainKeys("old", "skep.drop.protected", "format-version", "gc.enabled");
    alter("SET TBLPROPERTIES ('gc.enabled' = 'true')");
    assertThat(table("t").getParameters()).containsEntry("external.table.purge", "true");
  }

  @Test
  void propertiesThatWouldBreakATableAreRefused() throws TException {
    sql("CREATE TABLE $.t (a INT)");
    Table before = table("t");

    for (String name :
        List.of(
            "metadata_location",
            "TABLE_TYPE",
            " table_type",
            "EXTERNAL",
            "current-schema",
            "transactional",
            "owner",
            "encryption.key-id",
            "skep.last-load-snapshot",
            "schema.name-mapping.default")) {
      assertThat(refusal("ALTER TABLE $.t SET TBLPROPERTIES ('a' = 'b', '" + name + "' = 'false')"))
          .contains(name);
      assertThat(refusal("ALTER TABLE $.t UNSET TBLPROPERTIES ('" + name + "')")).contains(name);
    }
    Map.of(
            "'commit.retry.num-retries' = 'many'", "a number",
            "'gc.enabled' = 'yes'", "true, false",
            "'write.parquet.compression-codec' = 'zip'", "zstd",
            "'write.metadata.metrics.column.b' = 'full'", "column b",
            "'skep.pointer.guard' = 'false'", "late commit",
            "'format-version' = 1", "downgrade",
            "'format-version' = 4", "newest is 3")
        .forEach(
            (property, words) ->
                assertThat(refusal("ALTER TABLE $.t SET TBLPROPERTIES (" + property + ")"))
                    .contains(words));

    assertThat(table("t")).isEqualTo(before);
  }

  @Test
  void hiveTableTakesPropertiesAndANameButNothingThatNeedsIceberg() throws TException {
    Table plain = Replica.partitioned("t", "day:string");
    plain.setDbName(db);
    server.thrift().create_table(plain);

    alter(
        "SET TBLPROPERTIES ('EXTERNAL' = 'TRUE', 'a' = '1', 'b' = '2')",
        "UNSET TBLPROPERTIES ('a')");
    assertThat(refusal("ALTER TABLE $.t SET TBLPROPERTIES ('table_type' = 'ICEBERG')"))
        .contains("table_type");
    for (String statement :
        List.of(
            "ALTER TABLE $.t ADD COLUMN x INT",
            "ALTER TABLE $.t WRITE UNORDERED",
            "TRUNCATE $.t",
            "SHOW SNAPSHOTS $.t",
            "SELECT * FROM $.t")) {
      assertThat(refusal(statement)).contains("not an Iceberg table");
    }
    alter("RENAME TO u");

    assertThat(table("u").getTableType()).isEqualTo("EXTERNAL_TABLE");
    assertThat(table("u").getParameters()).containsEntry("b", "2").doesNotContainKey("a");
  }

  @Test
  void icebergViewTakesProperties() throws Exception {
    try (RESTCatalog catalog = RestClients.connect(server, "views", Map.of())) {
      TableIdentifier name = TableIdentifier.of(db, "t");
      catalog
          .buildView(name)
          .withSchema(
              new org.apache.iceberg.Schema(
                  Types.NestedField.optional(1, "a", Types.IntegerType.get())))
          .withDefaultNamespace(name.namespace())
          .withQuery("spark", "SELECT 1")
          .create();

      alter("SET TBLPROPERTIES ('a' = '1', 'b' = '2')", "UNSET TBLPROPERTIES ('a')");

      assertThat(catalog.loadView(name).properties())
          .containsEntry("b", "2")
          .doesNotContainKey("a");
    }
  }

  @Test
  void trinosViewKeepsItsMarks() throws TException {
    Table view = Replica.partitioned("t", "day:string");
    view.setDbName(db);
    view.setTableType("VIRTUAL_VIEW");
    view.setParameters(Map.of("presto_view", "true", "comment", "Presto View"));
    server.thrift().create_table(view);

    assertThat(refusal("COMMENT ON TABLE $.t IS 'Mine'")).contains("Trino");
  }

  @Test
  void databaseTakesPropertiesAndAComment() throws TException {
    sql("ALTER DATABASE " + db + " SET DBPROPERTIES ('a' = '1', 'b' = '2')");
    sql("ALTER SCHEMA " + db + " UNSET PROPERTIES ('a')");
    sql("COMMENT ON DATABASE " + db + " IS 'Sales'");

    assertThat(server.thrift().get_database(db))
        .extracting("parameters", "description")
        .containsExactly(Map.of("b", "2"), "Sales");
  }

  @Test
  void renamedTableKeepsItsRowsConstraintsAndLoadHistory() throws IOException {
    sql("CREATE TABLE $.t (a INT CHECK (a > 0))");
    sql("CREATE TABLE $.taken (a INT)");
    String copy = copy("t", "a\n1");
    sql(copy);

    assertThat(refusal("ALTER TABLE $.t RENAME TO taken")).contains("already exists");
    assertThat(refusal("ALTER TABLE $.t RENAME TO nowhere.t")).contains("nowhere");
    alter("RENAME TO u");

    assertThat(rows(copy.replace("$.t", "$.u")).get(0)).startsWith("0|");
    assertThat(refusal(copy("u", "a\n0"))).contains("a > 0");
    assertThat(rows("SELECT * FROM $.u")).containsExactly("1");
  }

  private Table table(String name) throws TException {
    return server.thrift().get_table_req(new GetTableRequest(db, name)).getTable();
  }
}

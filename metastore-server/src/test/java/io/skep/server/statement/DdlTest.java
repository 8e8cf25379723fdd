package io.skep.server.statement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.skep.core.Replica;
import io.skep.server.ServerPerClass;
import io.skep.server.TestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.AllTableConstraintsRequest;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.thrift.TException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DdlTest extends ServerPerClass {
  private static final String EVERYTHING =
      """
      CREATE TABLE $.orders (
        id BIGINT NOT NULL COMMENT 'it\\'s the key',
        `order date` DATE,
        customer INT REFERENCES customers,
        total DECIMAL(12, 2) DEFAULT 0 CONSTRAINT positive CHECK (total >= 0),
        placed TIMESTAMP WITH TIME ZONE NOT NULL DISABLE,
        token UUID, digest FIXED(16), opens TIME,
        lines ARRAY<STRUCT<sku: STRING NOT NULL, tags: MAP<STRING, INT>>>,
        CONSTRAINT orders_pk PRIMARY KEY (id) DISABLE NOVALIDATE RELY,
        UNIQUE (token, digest),
        CONSTRAINT sane CHECK (`order date` > DATE '2000-01-01' OR total < 5))
      COMMENT 'Orders'
      PARTITIONED BY (month(placed), bucket(8, id), truncate(customer, 10), `order date`)
      TBLPROPERTIES ('format-version' = 2, 'team' = 'web')
      """;

  @Test
  void createdTableIsIcebergAndItsConstraintsReachThrift() throws Exception {
    sql("CREATE TABLE $.customers (id INT PRIMARY KEY)");

    sql(EVERYTHING);

    TableMetadata metadata = metadata("orders");
    assertThat(metadata.schema().columns())
        .map(field -> field.name() + (field.isRequired() ? "!" : ""))
        .containsExactly(
            "id!",
            "order date",
            "customer",
            "total",
            "placed",
            "token",
            "digest",
            "opens",
            "lines");
    assertThat(metadata.schema().findField("id").doc()).isEqualTo("it's the key");
    assertThat(metadata.schema().findField("lines.element.sku").isRequired()).isTrue();
    assertThat(metadata.spec().fields())
        .map(field -> field.transform().toString())
        .containsExactly("month", "bucket[8]", "truncate[10]", "identity");
    assertThat(metadata.properties())
        .containsEntry("team", "web")
        .containsEntry("comment", "Orders");
    SQLAllTableConstraints all = constraints("orders");
    assertThat(all.getNotNullConstraints())
        .extracting("column_name", "enable_cstr", "validate_cstr", "rely_cstr")
        .containsExactlyInAnyOrder(
            tuple("id", true, false, false), tuple("placed", false, false, false));
    assertThat(all.getPrimaryKeys())
        .extracting("pk_name", "enable_cstr", "rely_cstr")
        .containsExactly(tuple("orders_pk", false, true));
    assertThat(all.getUniqueConstraints())
        .extracting("column_name")
        .containsExactly("token", "digest");
    assertThat(all.getForeignKeys())
        .extracting("pktable_name", "pkcolumn_name")
        .containsExactly(tuple("customers", "id"));
    assertThat(all.getDefaultConstraints()).extracting("default_value").containsExactly("0");
    assertThat(all.getCheckConstraints())
        .extracting("check_expression")
        .containsExactlyInAnyOrder("total >= 0", "`order date` > DATE '2000-01-01' OR total < 5");
  }

  @Test
  void shownStatementCreatesTheSameTable() {
    sql("CREATE TABLE $.customers (id INT PRIMARY KEY)");
    sql(EVERYTHING);
    String shown = rows("SHOW CREATE TABLE $.orders").get(0);
    List<String> described = rows("DESCRIBE $.orders");

    sql("DROP TABLE $.orders");
    sql(shown);

    assertThat(rows("SHOW CREATE TABLE $.orders")).containsExactly(shown);
    assertThat(rows("DESC $.orders"))
        .isEqualTo(described)
        .contains("total|decimal(12,2)|YES|0|NO|null");
    assertThat(shown)
        .contains("bucket(8, id)", "CONSTRAINT orders_pk PRIMARY KEY (id) DISABLE NOVALIDATE RELY");
  }

  @Test
  void hiveTableIsShownInHivesSyntaxWithoutItsSecrets() throws Exception {
    Table table = hiveTable();
    table.putToParameters("jdbc.password", "hunter2");
    table.getSd().getSerdeInfo().putToParameters("field.delim", "\u0001");
    server.thrift().create_table(table);

    assertThat(rows("SHOW CREATE TABLE $.plain").get(0))
        .contains(
            "PARTITIONED BY (day string)",
            "ROW FORMAT SERDE 'serde'",
            "'field.delim' = '\\u0001'",
            "'jdbc.password' = '****'")
        .doesNotContain("hunter2");
  }

  @Test
  void laterNotNullLeavesTheIcebergSchemaAlone() throws Exception {
    sql("CREATE TABLE $.t (a INT, b INT)");
    Table before = table("t");

    sql("ALTER TABLE $.t ADD CONSTRAINT a_set NOT NULL (a)");
    sql("ALTER TABLE $.t CHANGE COLUMN b b INT CONSTRAINT b_set NOT NULL ENABLE NOVALIDATE");

    assertThat(table("t")).isEqualTo(before);
    assertThat(rows("DESCRIBE $.t"))
        .containsExactly("a|int|NO|null|NO|null", "b|int|NO|null|NO|null");
    sql("ALTER TABLE $.t DROP CONSTRAINT a_set");
    assertThat(constraints("t").getNotNullConstraints())
        .extracting("nn_name")
        .containsExactly("b_set");
  }

  @Test
  void constraintsGoOnAHiveTable() throws Exception {
    server.thrift().create_table(hiveTable());

    sql("ALTER TABLE $.plain ADD CONSTRAINT k UNIQUE (id, day) RELY");
    sql("ALTER TABLE $.plain ADD CONSTRAINT d DEFAULT current_date FOR day");

    assertThat(constraints("plain").getUniqueConstraints())
        .extracting("column_name")
        .containsExactly("id", "day");
    assertThat(constraints("plain").getDefaultConstraints())
        .extracting("dc_name", "column_name")
        .containsExactly(tuple("d", "day"));
    assertThat(refusal("ALTER TABLE $.plain DROP CONSTRAINT nope")).contains("nope");
    assertThat(rows("ALTER TABLE $.plain DROP CONSTRAINT IF EXISTS nope").get(0))
        .contains("Nothing changed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          (x INT,, y INT)                                 # expected CHECK, CONSTRAINT
          (x INTT)                                        # no type named intt
          (x INT, X INT)                                  # column x is given twice
          (x DECIMAL(39))                                 # from 1 to 38
          (x INT) PARTITIONED BY (y)                      # no column y
          (x INT) PARTITIONED BY (day(x))                 # cannot partition by day(x)
          (x INT) PARTITIONED BY (bucket(0, x))           # cannot partition by bucket(0, x)
          (x INT, PRIMARY KEY (y))                        # no column y
          (x INT CHECK (y > 0))                           # no column y
          (x INT DEFAULT x)                               # cannot name a column
          (x INT NOT NULL VALIDATE NOVALIDATE)            # contradicts
          (x INT NOT NULL ENABLE DISABLE)                 # contradicts
          (x INT PRIMARY KEY, y INT PRIMARY KEY)          # Primary key already exists
          (x INT REFERENCES nowhere (id))                 # nowhere
          (x VARIANT)                                     # variant
          (x INT) USING delta                             # only Iceberg
          (x INT) TBLPROPERTIES ('metadata_location'='x') # metadata_location
          (x INT) TBLPROPERTIES ('format-version'='x')    # Iceberg refuses
          (x INT) TBLPROPERTIES ('transactional'='true')  # ACID
          (x INT) COMMENT 'open                           # never closed
          """)
  void refusedCreateLeavesNothing(String definition, String words) {
    assertThat(refusal("CREATE TABLE $.t " + definition)).contains(words);

    assertThat(server.rows("SHOW TABLES IN " + db)).isEmpty();
    assertThat(directory.resolve("warehouse/" + db + ".db")).isEmptyDirectory();
  }

  @Test
  void oneOfManyRivalsCreatesTheTable() throws Exception {
    List<Integer> statuses =
        IntStream.range(0, 8)
            .mapToObj(
                i ->
                    CompletableFuture.supplyAsync(
                        () ->
                            TestServer.send(server.statement("CREATE TABLE " + db + ".t (x INT)")),
                        task -> new Thread(task).start()))
            .toList()
            .stream()
            .map(reply -> reply.join().statusCode())
            .toList();

    assertThat(statuses).containsOnly(200, 409).containsOnlyOnce(200);
    assertThat(directory.resolve("warehouse/" + db + ".db").toFile().list()).hasSize(1);
    assertThat(metadata("t").schema().columns()).hasSize(1);
  }

  @Test
  void dropDeletesOnlyFilesThatTheTableOwns() throws Exception {
    Path elsewhere = directory.resolve("elsewhere");
    sql("CREATE TABLE $.owned (x INT)");
    sql("CREATE TABLE $.outside (x INT) LOCATION '" + elsewhere + "'");
    Path owned = Replica.path(table("owned").getSd().getLocation());

    sql("DROP TABLE $.owned PURGE");

    assertThat(sql("DROP TABLE $.outside").path("notices").toString()).contains("files remain");
    assertThat(owned).doesNotExist();
    assertThat(elsewhere.resolve("metadata")).isNotEmptyDirectory();
    assertThat(refusal("DROP TABLE $.owned")).contains("owned");
    sql("DROP TABLE IF EXISTS $.owned");
  }

  @Test
  void databasesAreCreatedListedAndDropped() throws Exception {
    TestServer.send(
        server
            .statement("CREATE SCHEMA `Sales & Co` COMMENT 'x' WITH DBPROPERTIES ('a' = 'b')")
            .header("X-Actor-Username", "ada"));
    sql("CREATE DATABASE IF NOT EXISTS `sales & co`");
    sql("CREATE TABLE `sales & co`.t (x VARCHAR(3))");

    assertThat(server.thrift().get_database("sales & co"))
        .extracting("ownerName", "parameters")
        .containsExactly("ada", Map.of("a", "b"));
    assertThat(rows("SHOW DATABASES LIKE 'SALES%|info*'"))
        .containsExactly("information_schema", "sales & co");
    assertThat(rows("SHOW TABLES FROM information_schema 'key_%'"))
        .containsExactly("key_column_usage");
    assertThat(rows("DESCRIBE information_schema.views").get(3)).startsWith("view_definition|text");
    assertThat(refusal("DROP DATABASE `sales & co`")).contains("not empty");
    sql("DROP DATABASE `sales & co` CASCADE;");
    assertThat(refusal("SHOW TABLES IN `sales & co`")).contains("sales & co");
    assertThat(refusal("CREATE TABLE nowhere.t (x INT)")).contains("nowhere");
    assertThat(refusal("DESCRIBE $.nothing")).contains("nothing");
    assertThat(refusal("CREATE DATABASE information_schema")).contains("read-only");
  }

  private Table hiveTable() {
    Table table = Replica.partitioned("plain", "day:string");
    table.setDbName(db);
    return table;
  }

  private Table table(String name) throws TException {
    return server.thrift().get_table_req(new GetTableRequest(db, name)).getTable();
  }

  private SQLAllTableConstraints constraints(String name) throws TException {
    return server
        .thrift()
        .get_all_table_constraints(new AllTableConstraintsRequest(db, name, "hive"))
        .getAllTableConstraints();
  }

  private TableMetadata metadata(String name) throws Exception {
    String pointer = table(name).getParameters().get("metadata_location");
    return TableMetadataParser.fromJson(Files.readString(Replica.path(pointer)));
  }
}

package io.skep.server.console;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.AddForeignKeyRequest;
import org.apache.hadoop.hive.metastore.api.AddPrimaryKeyRequest;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.SQLForeignKey;
import org.apache.hadoop.hive.metastore.api.SQLPrimaryKey;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;

/** What the console's tests look at. They only read it. */
final class SampleLake {
  static final String MARKUP = "<img src=x onerror=alert(1)><b>'\"&amp;";
  static final int CLICK_PARTITIONS = 60;

  private final ThriftHiveMetastore.Iface client;

  private SampleLake(ThriftHiveMetastore.Iface client) {
    this.client = client;
  }

  static void create(ThriftHiveMetastore.Iface client) throws TException {
    SampleLake lake = new SampleLake(client);
    lake.createShop();
    lake.createClicks();
    lake.createOddities();
  }

  /** Has a composite key, a self-reference, a cycle, and a key into another database. */
  private void createShop() throws TException {
    client.create_database(new Database("shop", null, null, null));
    client.create_database(new Database("geo", null, null, null));
    createKeyed("geo", "countries", List.of("code"));
    createKeyed("shop", "customers", List.of("id"), "referrer", "country", "last_order");
    createKeyed("shop", "orders", List.of("id"), "customer_id");
    createKeyed("shop", "order_lines", List.of("order_id", "line"));
    createKeyed("shop", "refunds", List.of("id"), "order_id", "line");
    reference("customers", List.of("referrer"), "shop", "customers", List.of("id"));
    reference("customers", List.of("country"), "geo", "countries", List.of("code"));
    reference("customers", List.of("last_order"), "shop", "orders", List.of("id"));
    reference("orders", List.of("customer_id"), "shop", "customers", List.of("id"));
    reference("order_lines", List.of("order_id"), "shop", "orders", List.of("id"));
    List<String> line = List.of("order_id", "line");
    reference("refunds", line, "shop", "order_lines", line);
  }

  private void createClicks() throws TException {
    Table clicks = table("shop", "clicks", List.of("url"));
    clicks.addToPartitionKeys(new FieldSchema("hour", "int", null));
    client.create_table(clicks);
    client.add_partitions(
        IntStream.range(100, 100 + CLICK_PARTITIONS)
            .mapToObj(hour -> partition(clicks, String.valueOf(hour)))
            .toList());
  }

  private void createOddities() throws TException {
    Database odd = new Database("odd", MARKUP, null, null);
    odd.setOwnerName(MARKUP);
    client.create_database(odd);

    Table markup = table("odd", MARKUP, List.of(MARKUP, "parent"));
    markup.getSd().getCols().get(0).setComment(MARKUP);
    markup.setOwner(MARKUP);
    markup.setParameters(Map.of("comment", MARKUP, MARKUP, MARKUP));
    client.create_table(markup);
    addPrimaryKey("odd", MARKUP, List.of(MARKUP));
    addForeignKey("odd", MARKUP, List.of("parent"), "odd", MARKUP, List.of(MARKUP));

    List<String> names = List.of("100%", "1000", "a_b", "axb", "it's", "back\\slash");
    client.create_table(table("odd", "symbols", names));

    Table broken = table("odd", "broken", List.of());
    broken.getSd().addToCols(new FieldSchema("col", "array<string>", null));
    broken.setParameters(
        Map.of("spark.sql.sources.provider", "parquet", "spark.sql.sources.schema", "{not json"));
    client.create_table(broken);
  }

  private void createKeyed(String database, String name, List<String> key, String... others)
      throws TException {
    List<String> columns = new ArrayList<>(key);
    columns.addAll(List.of(others));
    client.create_table(table(database, name, columns));
    addPrimaryKey(database, name, key);
  }

  private void addPrimaryKey(String database, String table, List<String> columns)
      throws TException {
    AddPrimaryKeyRequest request = new AddPrimaryKeyRequest();
    for (int i = 0; i < columns.size(); i++) {
      request.addToPrimaryKeyCols(
          new SQLPrimaryKey(
              database, table, columns.get(i), i + 1, table + "_pk", false, false, true));
    }
    client.add_primary_key(request);
  }

  private void reference(
      String table, List<String> columns, String parentDatabase, String parent, List<String> key)
      throws TException {
    addForeignKey("shop", table, columns, parentDatabase, parent, key);
  }

  private void addForeignKey(
      String database,
      String table,
      List<String> columns,
      String parentDatabase,
      String parent,
      List<String> key)
      throws TException {
    AddForeignKeyRequest request = new AddForeignKeyRequest();
    for (int i = 0; i < columns.size(); i++) {
      SQLForeignKey part = new SQLForeignKey();
      part.setFk_name(table + "_to_" + parent);
      part.setKey_seq(i + 1);
      part.setFktable_db(database);
      part.setFktable_name(table);
      part.setFkcolumn_name(columns.get(i));
      part.setPktable_db(parentDatabase);
      part.setPktable_name(parent);
      part.setPkcolumn_name(key.get(i));
      request.addToForeignKeyCols(part);
    }
    client.add_foreign_key(request);
  }

  private static Table table(String database, String name, List<String> columns) {
    Table table = new Table();
    table.setDbName(database);
    table.setTableName(name);
    table.setSd(new StorageDescriptor());
    table.getSd().setSerdeInfo(new SerDeInfo());
    columns.forEach(column -> table.getSd().addToCols(new FieldSchema(column, "bigint", null)));
    return table;
  }

  private static Partition partition(Table table, String value) {
    Partition partition = new Partition();
    partition.setDbName(table.getDbName());
    partition.setTableName(table.getTableName());
    partition.setValues(List.of(value));
    partition.setSd(table.getSd());
    return partition;
  }
}

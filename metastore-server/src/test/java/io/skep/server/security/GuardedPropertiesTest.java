package io.skep.server.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.core.Replica;
import io.skep.core.catalog.table.PointerGuard;
import io.skep.server.iceberg.RestCalls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.thrift.TException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The writer has only INSERT on the Iceberg table orders, which is protected from drops. */
class GuardedPropertiesTest extends SecuredTest {
  private static final String POINTER = "metadata_location";
  private static final String PROTECTED = "skep.drop.protected";
  private static final String ORDERS = "namespaces/sales/tables/orders";
  private static final String NEEDS_ALTER = "writer needs ALTER on the table hive.sales.orders";
  private static final List<String> GUARDED =
      List.of(
          PROTECTED,
          "skep.pointer.guard",
          "skep.registered.metadata",
          "auto.purge",
          "AUTO.PURGE",
          "skip.trash",
          "external.table.purge",
          "gc.enabled",
          "history.expire.max-snapshot-age-ms",
          "write.metadata.delete-after-commit.enabled",
          "write.metadata.previous-versions-max",
          "write.data.path",
          "write.location-provider.impl",
          "partition.retention.period",
          "discover.partitions",
          "NO_CLEANUP",
          "owner");

  private User writer;

  @BeforeEach
  void createTable() {
    owner.run(
        "CREATE TABLE sales.orders (id BIGINT) TBLPROPERTIES ('skep.drop.protected' = 'true')",
        "GRANT INSERT ON sales.orders TO writer");
    writer = user("writer");
  }

  @Test
  void writerChangesNoneThroughAnyInterface() throws Exception {
    Table before = orders();

    for (String name : GUARDED) {
      User.assertDenied(
          () -> writer.alter("sales", "orders", it -> it.putToParameters(name, "1")), NEEDS_ALTER);
      User.assertDenied(
          () -> send(next(it -> it.setProperties(Map.of(name, "1")))), "to change " + name);
      assertThat(rest(writer).send("POST", ORDERS, RestCalls.change("orders", name, "")).body())
          .contains(NEEDS_ALTER, name);
    }
    for (String name : List.of(PROTECTED, "EXTERNAL", "external.table.purge")) {
      User.assertDenied(
          () -> writer.alter("sales", "orders", it -> it.getParameters().remove(name)),
          NEEDS_ALTER);
    }
    User.assertDenied(
        () ->
            writer.alter("sales", "orders", it -> it.putToParameters("table_type", "ICEBERG-VIEW")),
        NEEDS_ALTER);
    User.assertDenied(() -> send(next(it -> it.removeProperties(Set.of(PROTECTED)))), PROTECTED);
    User.assertDenied(() -> send(next(it -> it.setLocation("file:" + directory))), "its location");
    String removal =
        "{'updates':[{'action':'remove-properties','removals':['" + PROTECTED + "']}]}";
    assertThat(rest(writer).send("POST", ORDERS, removal).body()).contains(NEEDS_ALTER);

    assertThat(orders()).isEqualTo(before);
    owner.run("GRANT ALTER ON sales.orders TO writer");
    rest(writer).ok("POST", ORDERS, removal);
    assertThat(orders().getParameters()).doesNotContainKey(PROTECTED);
  }

  @Test
  void writerCannotGoBackToAnEarlierFileOrBringInAnother() throws Exception {
    String first = orders().getParameters().get(POINTER);
    Table stale = next(it -> it.setProperties(Map.of("note", "late")));
    rest(owner)
        .ok("POST", ORDERS, RestCalls.change("orders", "history.expire.min-snapshots-to-keep", ""));
    Table before = orders();
    Path copy =
        Files.copy(
            Replica.path(before.getParameters().get(POINTER)),
            directory.resolve("a.metadata.json"));
    Table damaged = next(it -> it);
    Files.writeString(Replica.path(damaged.getParameters().get(POINTER)), "{\"properties\":");
    Table removed = pointedAt(first);
    removed.getParameters().remove(POINTER);
    EnvironmentContext deliberate = new EnvironmentContext(Map.of(PointerGuard.DELIBERATE, "true"));

    assertThatThrownBy(() -> send(stale)).hasMessageContaining("The table has been modified");
    User.assertDenied(() -> send(pointedAt(first)), "history.expire.min-snapshots-to-keep");
    for (Table sent : List.of(pointedAt("file:" + copy), damaged, removed)) {
      User.assertDenied(() -> send(sent), "to change " + POINTER);
    }
    User.assertDenied(
        () ->
            writer
                .thrift()
                .alter_table_with_environment_context(
                    "sales", "orders", next(it -> it), deliberate),
        "to change " + POINTER);
    String register = "{'name':'orders','overwrite':true,'metadata-location':'" + first + "'}";
    assertThat(rest(writer).send("POST", "namespaces/sales/register", register).body())
        .contains(NEEDS_ALTER);
    assertThat(orders()).isEqualTo(before);
  }

  @Test
  void ordinaryWritesPassAndChangeNone() throws Exception {
    // As Trino does, the owner sets properties in the file alone.
    Map<String, String> inFile =
        Map.of("write.metadata.previous-versions-max", "5", "auto.purge", "true");
    owner.thrift().alter_table("sales", "orders", next(it -> it.setProperties(inFile)));
    // As Iceberg's Hive catalog does, the writer copies all of them.
    Table commit = next(it -> it.setProperties(Map.of("note", "1")));
    inFile.forEach(commit::putToParameters);
    commit.putToParameters("note", "1");
    commit.putToParameters("table_type", "iceberg");

    send(commit);

    assertThat(orders().getParameters())
        .containsEntry(POINTER, commit.getParameters().get(POINTER))
        .containsEntry("note", "1")
        .containsEntry(PROTECTED, "true")
        .containsEntry("write.metadata.previous-versions-max", "25")
        .doesNotContainKey("auto.purge");
    server.land("a.csv", "id\n1\n");
    admin.run("GRANT USAGE ON SOURCE landing TO writer");
    assertThat(writer.rows("COPY INTO sales.orders FROM '@landing/a.csv'").get(0)).startsWith("1|");
    rest(writer).ok("POST", ORDERS, RestCalls.change("orders", "other", ""));
    send(next(it -> it));
  }

  @Test
  void writerChangesNoneOfAHiveTableOrItsPartitions() throws Exception {
    owner.thrift().create_table(Replica.partitioned("days", "day:string"));
    owner.run("GRANT INSERT ON sales.days TO writer");
    Partition day =
        writer.thrift().add_partition(Replica.partition(owner.table("sales", "days"), "1"));

    day.putToParameters("numRows", "7");
    writer.thrift().alter_partition("sales", "days", day);
    day.putToParameters("no_cleanup", "true");

    User.assertDenied(() -> writer.thrift().alter_partition("sales", "days", day), "no_cleanup");
    User.assertDenied(
        () -> writer.alter("sales", "days", it -> it.putToParameters("auto.purge", "true")),
        "ALTER");
    owner.thrift().alter_partition("sales", "days", day);
  }

  private Table orders() throws TException {
    return owner.table("sales", "orders");
  }

  /** Writes the next metadata file, and returns the table with only its pointers changed. */
  private Table next(UnaryOperator<TableMetadata.Builder> change) throws TException, IOException {
    Path current = Replica.path(orders().getParameters().get(POINTER));
    TableMetadata base =
        TableMetadataParser.fromJson(current.toString(), Files.readString(current));
    Path file = current.resolveSibling("00009-" + UUID.randomUUID() + ".metadata.json");
    Files.writeString(
        file, TableMetadataParser.toJson(change.apply(TableMetadata.buildFrom(base)).build()));
    return pointedAt("file:" + file);
  }

  private Table pointedAt(String pointer) throws TException {
    Table table = orders();
    table.putToParameters("previous_metadata_location", table.getParameters().get(POINTER));
    table.putToParameters(POINTER, pointer);
    return table;
  }

  private void send(Table table) throws TException {
    writer.thrift().alter_table("sales", "orders", table);
  }

  private RestCalls rest(User user) {
    return new RestCalls(server, "Authorization", "Bearer " + user.token());
  }
}

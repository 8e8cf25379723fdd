package io.skep.server.convert;

import static io.skep.server.cli.SkepProcess.await;
import static io.skep.server.convert.DataFiles.orc;
import static io.skep.server.convert.DataFiles.parquet;
import static io.skep.server.convert.DataFiles.row;
import static org.apache.iceberg.FileFormat.ORC;
import static org.apache.iceberg.FileFormat.PARQUET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.server.HeldTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hive.metastore.api.AddCheckConstraintRequest;
import org.apache.hadoop.hive.metastore.api.FireEventRequest;
import org.apache.hadoop.hive.metastore.api.FireEventRequestData;
import org.apache.hadoop.hive.metastore.api.InsertEventRequestData;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.SQLCheckConstraint;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Client;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The switch to Iceberg and back, beside other writers and other tables. */
@Timeout(120)
class SwitchTest extends HiveTables {
  private static final String INT = "optional int32 n;";

  @Test
  void theTableStaysItselfThereAndBack() throws Exception {
    Table table = define(PARQUET, "n int", "p string");
    table.putToParameters("comment", "kept");
    client.create_table(table);
    parquet(addPartition(PARQUET, "a").resolve("f"), INT, row(1));
    orc(addPartition(client, ORC, home.resolveSibling("far"), "b").resolve("f"), "n:int", row(2));
    sql("ALTER TABLE $.t ADD CONSTRAINT positive CHECK (n > 0)");
    sql("GRANT SELECT ON TABLE $.t TO USER bob");
    Table hive = stored();
    List<Partition> partitions = client.get_partitions(db, "t", (short) -1);
    List<String> files = tree();
    List<String> identity = identity();
    long event = client.get_current_notificationEventId().getEventId();

    assertThat(rows(CONVERT + " DRY RUN").get(0))
        .startsWith("2|2|")
        .contains("Nothing was changed");
    assertThat(tree()).isEqualTo(files);
    sql(CONVERT);

    assertThat(read()).containsExactly("1, a", "2, b");
    assertThat(stored().getId()).isEqualTo(hive.getId());
    assertThat(stored().getOwner()).isEqualTo("ann");
    assertThat(iceberg().properties())
        .containsEntry("comment", "kept")
        .doesNotContainKey("write.metadata.path");
    assertThat(identity()).isEqualTo(identity);
    assertThat(refusal(CONVERT)).contains("already");
    sql(CONVERT_BACK + " DRY RUN");
    assertThat(rows(CONVERT_BACK).get(0)).startsWith("2|");

    Table back = stored();
    back.putToParameters(
        "transient_lastDdlTime", hive.getParameters().get("transient_lastDdlTime"));
    assertThat(back).isEqualTo(hive);
    assertThat(client.get_partitions(db, "t", (short) -1)).isEqualTo(partitions);
    assertThat(tree()).isEqualTo(files);
    assertThat(identity()).isEqualTo(identity);
    assertThat(
            rows("SELECT event_type FROM events WHERE event_id > " + event + " ORDER BY event_id"))
        .containsExactly(
            "DROP_PARTITION", "ALTER_TABLE", "ALTER_TABLE", "ADD_PARTITION", "ADD_PARTITION");
  }

  @Test
  void aWrittenTableCannotGoBackAndItsConstraintsHold() throws Exception {
    create(PARQUET, "n int", "");
    parquet(home.resolve("f"), INT, row(1));
    SQLCheckConstraint claimed =
        new SQLCheckConstraint("hive", db, "t", "n", "n > 0", "positive", true, true, false);
    client.add_check_constraint(new AddCheckConstraintRequest(List.of(claimed)));
    sql(CONVERT);
    assertThat(rows("SELECT validate FROM table_constraints WHERE table_schema = '$'"))
        .containsExactly("NO");
    server.land(db + "/bad.csv", "n\n-1\n");
    server.land(db + "/good.csv", "n\n2\n");

    assertThat(refusal("COPY INTO $.t FROM '@landing/" + db + "/bad.csv'")).contains("positive");
    sql("COPY INTO $.t FROM '@landing/" + db + "/good.csv'");

    assertThat(read()).containsExactly("1", "2");
    assertThat(refusal(CONVERT_BACK)).contains("has been written");
    sql("CREATE TABLE $.born (n INT)");
    assertThat(refusal("ALTER TABLE $.born CONVERT TO HIVE")).contains("no Hive form");
  }

  @Test
  void anExternalTablesFilesOutliveAPurge() throws Exception {
    create(PARQUET, "n int", "");
    Path file = parquet(home.resolve("f"), INT, row(1));
    sql(CONVERT);

    assertThat(iceberg().properties()).containsEntry("gc.enabled", "false");
    sql("DROP TABLE $.t PURGE");
    assertThat(file).exists();
  }

  @Test
  void aManagedTableKeepsOwningItsFilesAndCanBeUndropped() throws Exception {
    Table table = define(PARQUET, "n int", "p int");
    table.setParameters(Map.of());
    client.create_table(table);
    Path file = parquet(addPartition(PARQUET, "1").resolve("f"), INT, row(1));
    sql(CONVERT);
    sql("DROP TABLE $.t");
    sql("UNDROP TABLE $.t");
    assertThat(read()).containsExactly("1, 1");

    sql(CONVERT_BACK);
    assertThat(stored().getTableType()).isEqualTo("MANAGED_TABLE");
    sql(CONVERT);
    sql("DROP TABLE $.t PURGE");
    await(() -> !Files.exists(file));
  }

  @Test
  void aPartitionElsewhereStaysProtected() throws Exception {
    Table other = define(PARQUET, "n int", "");
    other.setTableName("other");
    other.setParameters(Map.of());
    other.getSd().setLocation("file:" + home.resolveSibling("other"));
    client.create_table(other);
    create(PARQUET, "n int", "p int");
    parquet(
        addPartition(client, PARQUET, home.resolveSibling("other/inside"), "1").resolve("f"),
        INT,
        row(1));
    sql(CONVERT);

    sql("DROP TABLE $.other");
    assertThat(read()).containsExactly("1, 1");
  }

  @Test
  void aWriterThatHoldsTheLockOrIsStagingIsWaitedFor() throws Exception {
    create(PARQUET, "n int", "");
    Path staged = parquet(home.resolve("_temporary/0/g"), INT, row(2));
    AutoCloseable lock = server.lock(db, "t");
    String job = submit();
    parquet(home.resolve("f"), INT, row(1));
    Thread.sleep(200);
    lock.close();
    Thread.sleep(500);
    assertThat(stored().getParameters()).doesNotContainKey("table_type");

    Files.move(staged, home.resolve("g"));
    Files.delete(staged.getParent());
    Files.delete(home.resolve("_temporary"));
    sql("WAIT FOR JOB '" + job + "'");
    assertThat(read()).containsExactly("1", "2");
  }

  @Test
  void aFileThatComesDuringTheSwitchIsIncluded() throws Exception {
    create(PARQUET, "n int", "p int");
    Path partition = parquet(addPartition(PARQUET, "1").resolve("f"), INT, row(1)).getParent();
    String job;
    try (HeldTable held = new HeldTable(server.databaseUrl(), "skep.converted_partitions")) {
      job = submit();
      held.awaitWaiters(1);
      parquet(partition.resolve("g"), INT, row(2));
    }
    sql("WAIT FOR JOB '" + job + "'");

    assertThat(read()).containsExactly("1, 1", "2, 1");
    assertThat(home.resolve("metadata").toFile().list()).hasSize(1);
  }

  @Test
  void aCancelledConversionLeavesNothing() throws Exception {
    create(PARQUET, "n int", "");
    parquet(home.resolve("f"), INT, row(1));
    Table before = stored();
    try (HeldTable held = new HeldTable(server.databaseUrl(), "skep.converted_partitions")) {
      String job = submit();
      held.awaitWaiters(1);
      sql("CANCEL JOB '" + job + "'");
    }

    await(() -> home.toFile().list().length == 1);
    assertThat(stored()).isEqualTo(before);
  }

  @Test
  void everyPartitionThatWasAcknowledgedIsIncluded() throws Exception {
    create(PARQUET, "n int", "p int");
    Path sample = parquet(home.resolveSibling("sample"), INT, row(1));
    Client writer = server.thrift();
    AtomicInteger added = new AtomicInteger();
    FutureTask<Object> writing =
        new FutureTask<>(
            () -> {
              while (true) {
                Files.copy(
                    sample, Files.createDirectory(home.resolve("p=" + added.get())).resolve("f"));
                addPartition(writer, PARQUET, null, "" + added.get());
                added.incrementAndGet();
                Thread.sleep(5);
              }
            });
    new Thread(writing).start();
    await(() -> added.get() > 3);

    sql(CONVERT);

    assertThatThrownBy(writing::get).hasMessageContaining("takes no Hive partitions");
    assertThat(iceberg().currentSnapshot().summary())
        .containsEntry("total-records", "" + added.get());
  }

  @Test
  void aLateWriterIsToldAndItsRowsCanBeRecovered() throws Exception {
    create(PARQUET, "n int", "");
    Files.setLastModifiedTime(parquet(home.resolve("f"), INT, row(1)), FileTime.fromMillis(1_000));
    Table stale = stored();
    sql(CONVERT);
    client.alter_table(db, "t", stored());
    parquet(home.resolve("late"), INT, row(2));

    FireEventRequest insert =
        new FireEventRequest(
            true, FireEventRequestData.insertData(new InsertEventRequestData(List.of())));
    insert.setDbName(db);
    insert.setTableName("t");
    assertThatThrownBy(() -> client.alter_table(db, "t", stale))
        .hasMessageContaining("has been modified");
    assertThatThrownBy(() -> client.alter_table(db, "t", stored()))
        .hasMessageContaining("/late since");
    assertThatThrownBy(() -> client.fire_listener_event(insert))
        .hasMessageContaining("/late since");

    sql(CONVERT_BACK);
    sql(CONVERT);
    assertThat(read()).containsExactly("1", "2");
  }

  private String submit() {
    return rows(CONVERT + " NOWAIT").get(0).split("\\|", -1)[0];
  }

  private List<String> identity() {
    List<String> facts =
        new ArrayList<>(
            rows("SELECT constraint_name FROM table_constraints WHERE table_schema = '$'"));
    facts.addAll(
        rows("SELECT grantee, privilege_type FROM table_privileges WHERE table_schema = '$'"));
    assertThat(facts).contains("positive", "bob|SELECT");
    return facts;
  }
}

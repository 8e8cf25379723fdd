package io.skep.copy.job;

import static io.skep.core.Replica.CALLER;
import static io.skep.core.Replica.SALES;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.copy.queue.LoadStatus;
import io.skep.iceberg.NewTable;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.hadoop.hive.metastore.api.SQLForeignKey;
import org.apache.hadoop.hive.metastore.api.SQLPrimaryKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;

/** Loads into tables with enabled keys, where they meet other writers. */
class KeyedLoadTest extends LoadTest {
  private static final String CONTINUE = COPY + " (ON_ERROR 'continue')";

  @Test
  void rivalsOnTwoReplicasLoadEachKeyOnce() {
    createTable();
    addPrimaryKey("t", true);
    Loads other = anotherReplica();
    upload("a.csv", 1, 2);
    upload("b.csv", 2, 3);
    upload("c.csv", 4);
    upload("d.csv", 5, 3, 1);
    long lock = engine().lock();
    UUID first = submitBehindLock(loads, of("a.csv"));
    UUID clashing = submitBehindLock(other, of("b.csv") + " (ON_ERROR 'continue')");
    UUID apart = submitBehindLock(other, of("c.csv"));
    UUID aborting = submitBehindLock(loads, of("d.csv"));
    unlock(lock);

    assertThat(counts(succeeded(finish(first)))).isEqualTo("2 0 1 0");
    assertThat(counts(succeeded(finish(clashing)))).isEqualTo("1 1 1 0");
    assertThat(counts(succeeded(finish(apart)))).isEqualTo("1 0 1 0");
    assertThat(finish(aborting).problem().message())
        .startsWith("@in/d.csv, line ")
        .contains("PRIMARY KEY constraint pk, since the table already has this key");
    assertThat(ids()).containsExactly(1, 2, 3, 4);
    assertNoOrphans();
  }

  @Test
  void enginesRowThatLandsFirstWins() {
    createTable();
    addPrimaryKey("t", true);
    append(1);
    long withOne = table().currentSnapshot().snapshotId();
    table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    upload("a.csv", 1, 2);
    EngineOperations engine = engine();
    long lock = engine.lock();
    UUID id = submitBehindLock(loads, CONTINUE);
    engine.swap(
        TableMetadata.buildFrom(engine.current()).setBranchSnapshot(withOne, "main").build());
    unlock(lock);

    assertThat(counts(succeeded(finish(id)))).isEqualTo("1 1 1 0");
    assertThat(ids()).containsExactly(1, 2);
  }

  @Test
  void parentThatLosesAKeyMeanwhileRejectsItsChild() {
    createParentAndChild();
    tableName = "p";
    append(1);
    long onlyOne = table().currentSnapshot().snapshotId();
    append(2);
    upload("a.csv", 1, 2);
    EngineOperations parent = engine();
    long lock = parent.lock();
    UUID id = submitBehindLock(loads, CONTINUE);
    parent.swap(
        TableMetadata.buildFrom(parent.current()).setBranchSnapshot(onlyOne, "main").build());
    unlock(lock);
    tableName = "t";

    assertThat(counts(succeeded(finish(id)))).isEqualTo("1 1 1 0");
    assertThat(loads.errors(id).get(0).error().describe("a.csv"))
        .isEqualTo(
            "a.csv, line 3, column id, value '2': it violates the FOREIGN KEY constraint fk, since"
                + " hive.sales.p has no such key");
    assertThat(ids()).containsExactly(1);
  }

  @Test
  void undoLeavesNoChildWithoutItsParent() {
    createParentAndChild();
    upload("a.csv", 1);
    upload("b.csv", 2);
    UUID needed = run(of("a.csv").replace("sales.t", "sales.p")).id();
    UUID spare = run(of("b.csv").replace("sales.t", "sales.p")).id();
    UUID child = run(of("a.csv")).id();

    assertThat(undo(needed).problem().message()).contains("the foreign key fk of hive.sales.t");
    succeeded(undo(spare));
    succeeded(undo(child));
    succeeded(undo(needed));
    tableName = "p";
    assertThat(ids()).isEmpty();
  }

  @Test
  void smallLoadOpensOnlyTheFilesWhoseBoundsCouldMatch() {
    createTable();
    addPrimaryKey("t", true);
    append(10);
    append(5_000);
    append(9_000);
    Table table = table();
    table
        .newScan()
        .filter(Expressions.equal("id", 5_000))
        .planFiles()
        .forEach(task -> table.io().deleteFile(task.file().location()));

    // They are more than Iceberg evaluates in one list, and lie on both sides of the lost file.
    upload(
        "a.csv", IntStream.concat(IntStream.range(0, 300), IntStream.of(9_000)).boxed().toArray());
    assertThat(counts(copy(CONTINUE))).isEqualTo("299 2 1 0");
    upload("b.csv", 5_000);
    assertThat(run(CONTINUE).state()).isEqualTo(LoadStatus.State.FAILED);
  }

  private static String of(String file) {
    return COPY.replace("@in", "@in/" + file);
  }

  private void createParentAndChild() {
    createTable();
    tables.create(
        CALLER,
        new NewTable(
            SALES.table("p"),
            SCHEMA,
            PartitionSpec.unpartitioned(),
            null,
            true,
            Map.of(),
            new SQLAllTableConstraints()));
    addPrimaryKey("p", false);
    SQLAllTableConstraints added = new SQLAllTableConstraints();
    added.addToForeignKeys(
        new SQLForeignKey(
            "sales", "p", "id", "sales", "t", "id", 1, 0, 0, "fk", null, true, false, false));
    metastore.core().constraints.add(CALLER, added);
  }

  private void addPrimaryKey(String table, boolean enabled) {
    SQLAllTableConstraints added = new SQLAllTableConstraints();
    added.addToPrimaryKeys(new SQLPrimaryKey("sales", table, "id", 1, "pk", enabled, false, false));
    metastore.core().constraints.add(CALLER, added);
  }
}

package io.skep.copy.job;

import static io.skep.core.Replica.CALLER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.copy.queue.LoadStatus;
import io.skep.schema.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RetryTest extends RetryLoadTest {
  @BeforeEach
  void createStrictTable() {
    createTable();
    allow("id < 10");
  }

  @Test
  void eachRecordIsLoadedOnceWhicheverLoadOfTheChainIsNamed() {
    upload("a.csv", 1, 15, 25, 35);
    UUID first = loaded(CONTINUE);

    assertThat(counts(succeeded(retry(first)))).isEqualTo("0 3 0 1");
    allow("id < 20");
    assertThat(counts(succeeded(retry(first, "(VALIDATE true)")))).isEqualTo("1 2 1 0");
    LoadStatus second = retry(first);
    assertThat(counts(succeeded(second))).isEqualTo("1 2 1 0");
    assertThat(new String(download(second.id()), UTF_8)).isEqualTo("id,name\n25,n25\n35,n35\n");
    allow("id < 30");
    assertThat(retry(first, "(ON_ERROR 'abort')").problem().message()).contains("a.csv, line 5");
    assertThat(counts(succeeded(retry(first)))).isEqualTo("1 1 1 0");
    allow("id < 40");
    assertThat(counts(succeeded(retry(second.id())))).isEqualTo("1 0 1 0");

    assertThat(succeeded(retry(first)).notes().get(0)).endsWith("has left nothing to retry.");
    assertThat(counts(copy(COPY))).isEqualTo("0 0 0 1");
    assertThat(ids()).containsExactly(1, 15, 25, 35);
    assertNoOrphans();
  }

  @Test
  void rivalsOnTwoReplicasLoadEachRecordOnce() {
    upload("a.csv", 1, 15);
    upload("b.csv", 16);
    UUID first = loaded(CONTINUE);
    allow("id < 20");
    Loads other = anotherReplica();

    long lock = engine().lock();
    List<UUID> rivals =
        List.of(
            behindLock(() -> submitRetry(loads, first, "")),
            behindLock(() -> submitRetry(other, first, "")),
            submitBehindLock(other, COPY));
    unlock(lock);

    assertThat(rivals.stream().mapToLong(id -> succeeded(finish(id)).records()).sum()).isEqualTo(2);
    assertThat(ids()).containsExactly(1, 15, 16);
    assertNoOrphans();
  }

  @Test
  void undoAndRetryThatRaceLeaveNoFileHalfLoaded() {
    upload("a.csv", 1, 15);
    UUID first = loaded(CONTINUE);
    allow("id < 20");

    long lock = engine().lock();
    UUID undo = behindLock(() -> loads.submitUndo(CALLER, first));
    UUID late = behindLock(() -> submitRetry(loads, first, ""));
    unlock(lock);

    succeeded(finish(undo));
    assertThat(finish(late).problem().message()).contains("has been undone or rolled back");
    UUID second = loaded(COPY);
    assertThat(succeeded(retry(first)).notes().toString()).contains("by load " + second);
    assertThat(ids()).containsExactly(1, 15);
  }

  @Test
  void retryIsTakenBackBeforeItsLoad() {
    upload("a.csv", 1, 15);
    UUID first = loaded(CONTINUE);
    long before = table().currentSnapshot().snapshotId();
    allow("id < 20");
    UUID second = retry(first).id();

    assertThat(undo(first).problem().message()).contains("First run UNDO LOAD '" + second + "'");
    assertThat(succeeded(undo(second)).notes().get(0)).contains("RETRY LOAD '" + first + "'");
    assertThat(counts(copy(COPY))).isEqualTo("0 0 0 1");
    assertThat(succeeded(retry(first)).records()).isEqualTo(1);
    table().manageSnapshots().rollbackTo(before).commit();
    UUID third = retry(first).id();
    assertThat(ids()).containsExactly(1, 15);

    succeeded(undo(third));
    succeeded(undo(first));
    assertThat(counts(copy(COPY))).isEqualTo("2 0 1 0");
  }

  @Test
  void retryThatPostgresHasLostIsRecoveredFromTheTable() {
    upload("a.csv", 1, 15, 25);
    UUID first = loaded(CONTINUE);
    allow("id < 20");
    TestPostgres.execute(
        metastore.url(),
        """
        DELETE FROM skep.load_checkpoints;
        DELETE FROM skep.load_commits WHERE load_id = '%1$s';
        DELETE FROM skep.loads WHERE id = '%1$s'
        """
            .formatted(retry(first).id()));

    allow("id < 30");
    assertThat(counts(succeeded(retry(first)))).isEqualTo("1 0 1 0");
    assertThat(ids()).containsExactly(1, 15, 25);
  }

  @Test
  void laterLoadOfTheFileTakesItsRecordsOver() {
    upload("a.csv", 1, 15);
    UUID first = loaded(CONTINUE);
    allow("id < 20");
    UUID forced = loaded(COPY + " (FORCE true)");
    assertThat(counts(succeeded(retry(first)))).isEqualTo("0 0 0 1");

    succeeded(undo(forced));
    upload("a.csv", 2, 15);
    loaded(COPY + " (ON_CHANGED_FILE 'append')");
    assertThat(retry(first).problem().message()).contains("may hold the same records");
    assertThat(ids()).containsExactly(1, 2, 15);
  }

  @Test
  void fileMayHaveGrownMovedChangedOrGone() throws IOException {
    String padding = "0," + "x".repeat(1 << 20) + "\n";
    upload("gone.csv", 1, 11);
    upload("changed.csv", 2, 12);
    write("grown.csv", "id,name\n" + padding + "13,a\n");
    write("moved.csv", "id,name\n14,a\n" + padding);
    write("lost.csv", "id,name\n15,a\n" + padding);
    UUID first =
        loaded(
            "COPY INTO sales.t FROM (SELECT id, METADATA$FILENAME FROM '@in') (ON_ERROR 'continue')");
    Path in = temporary.resolve("in");
    remove("gone.csv");
    remove("lost.csv");
    write("grown.csv", "id,name\n" + padding + "13,a\n3,b\n16,b\n");
    Files.move(in.resolve("moved.csv"), in.resolve("new.csv"));
    UUID growth = loaded(CONTINUE);
    upload("changed.csv", 4, 17);
    allow("id < 20");

    LoadStatus second = retry(first);
    assertThat(counts(succeeded(second))).isEqualTo("4 0 4 1");
    assertThat(loads.errors(second.id()).get(0).error().reason()).startsWith("it is gone");
    assertThat(retry(second.id()).problem().message()).contains("@in/lost.csv: it is gone");
    write("lost.csv", "id,name\n15,a\n" + padding);
    assertThat(succeeded(retry(second.id())).records()).isEqualTo(1);
    assertThat(succeeded(retry(growth)).records()).isEqualTo(1);

    assertThat(counts(copy(COPY + " (ON_CHANGED_FILE 'skip')"))).isEqualTo("0 0 0 4");
    assertThat(ids()).containsExactly(0, 0, 0, 1, 2, 3, 11, 12, 13, 14, 15, 16);
    assertThat(IcebergGenerics.read(table()).where(Expressions.equal("id", 14)).build())
        .extracting(row -> row.getField("name"))
        .containsExactly("@in/moved.csv");
  }

  @Test
  void optionsThatCutTheFileDifferentlyLoadNothing() {
    write("a.csv", "id,name\n1,\"a\n2,b\"\n15,c\n");
    UUID first = loaded(COPY + " (ON_ERROR 'continue', QUOTE_CHAR '\"')");
    allow("id < 20");

    LoadStatus second = retry(first, "(QUOTE_CHAR '')");
    assertThat(loads.errors(second.id()).toString()).contains("cut into other records");
    assertThat(ids()).containsExactly(1);
    succeeded(retry(second.id(), "(QUOTE_CHAR '\"')"));
    assertThat(ids()).containsExactly(1, 15);
  }

  @Test
  void onlyALoadThatCommittedCanBeRetriedAndOnlyUntilItExpires() {
    upload("a.csv", 1, 15);
    UUID failed = run(COPY).id();
    UUID dry = loaded(COPY + " (VALIDATE true)");
    UUID first = loaded(CONTINUE);

    assertThatThrownBy(() -> retry(failed)).hasMessageContaining("did not succeed");
    assertThatThrownBy(() -> retry(dry)).hasMessageContaining("was a dry run");
    assertThatThrownBy(() -> retry(undo(first).id())).hasMessageContaining("UNDO LOAD");
    TestPostgres.execute(metastore.url(), "UPDATE skep.loads SET finished_at = '2000-01-01'");
    loads.expire();
    assertThatThrownBy(() -> retry(first)).hasMessageContaining("There is no load");
    assertThat(metastore.sql("SELECT count(*) FROM skep.load_rejected_records")).isEqualTo("0");
    assertThat(metastore.sql("SELECT count(*) FROM skep.load_rejected_files")).isEqualTo("0");
  }
}

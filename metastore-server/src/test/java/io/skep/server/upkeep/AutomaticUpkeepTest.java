package io.skep.server.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.skep.server.TestServer;
import io.skep.server.iceberg.RestClients;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class AutomaticUpkeepTest extends UpkeepTest {
  @BeforeAll
  protected static void startServer() {
    server = TestServer.with(directory, Map.of("skep.upkeep.period", "100ms"));
  }

  @Test
  void aNewTableIsLookedAfterOnceItsLoadsCanNoLongerBeUndone() throws Exception {
    sql("CREATE TABLE $.t (id BIGINT)");
    assertThat(row("SHOW CREATE TABLE $.t")).contains("'skep.upkeep'", "604800000");
    String last = "";
    for (int id = 0; id < 7; id++) {
      last = load(id);
    }
    awaitHealth(
        "has_automatic_upkeep, data_files, small_files, snapshots, last_upkeep", "YES|7|7|7|null");
    sql("UNDO LOAD '" + last + "'");

    sql("ALTER TABLE $.t SET TBLPROPERTIES ('skep.upkeep.undo.window' = '0')");
    awaitHealth(
        "data_files, snapshots, last_upkeep, last_upkeep_outcome",
        "1|9|OPTIMIZE|Rewrote 6 data files as 1.");

    sql("ALTER TABLE $.t SET TBLPROPERTIES ('history.expire.max-snapshot-age-ms' = '1')");
    awaitHealth("snapshots, last_upkeep, last_upkeep_state", "1|EXPIRE SNAPSHOTS|SUCCEEDED");
    Engine engine = open("t");
    assertThat(engine.stored("data")).hasSize(1);
    assertThat(engine.ids()).containsExactly(0L, 1L, 2L, 3L, 4L, 5L);
    assertThat(copy().at("/rows/0/0").asInt()).isEqualTo(1);
  }

  @Test
  void anEnginesTableIsOnlyMeasuredUntilItsDatabaseAsks() throws Exception {
    try (RESTCatalog rest = RestClients.connect(server, "rest", Map.of())) {
      rest.createTable(
          TableIdentifier.of(db, "t"),
          new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())));
    }
    Engine engine = open("t");
    for (long id = 0; id < 5; id++) {
      engine.append(id);
    }
    engine.deletePositions(engine.append(5, 6), 0);
    awaitHealth(
        "has_automatic_upkeep, data_files, delete_files, delete_records, metadata_bytes > 0",
        "NO|6|1|1|true");
    assertThat(rows("SELECT 1 FROM table_jobs WHERE table_schema = '$'")).isEmpty();

    sql("ALTER DATABASE " + db + " SET DBPROPERTIES ('skep.upkeep' = 'true')");

    awaitHealth("data_files, delete_files, last_upkeep", "1|0|EXPIRE SNAPSHOTS");
    assertThat(engine.ids()).containsExactly(0L, 1L, 2L, 3L, 4L, 6L);
    assertThat(engine.table().snapshots()).hasSize(8);
    assertThat(engine.table().properties())
        .containsEntry("write.metadata.delete-after-commit.enabled", "true");
  }

  @Test
  void filesThatWereAddedFromElsewhereAreNeverDeleted() throws Exception {
    Engine engine = create("(id BIGINT)");
    DataFile own = engine.append(1);
    Path outside = Files.copy(Engine.path(own.location()), directory.resolve(db + ".parquet"));
    DataFile added =
        DataFiles.builder(engine.table().spec()).copy(own).withPath("file:" + outside).build();
    engine.table().newAppend().appendFile(added).commit();
    engine.table().newDelete().deleteFile(own).deleteFile(added).commit();

    sql(
        "ALTER TABLE $.t SET TBLPROPERTIES ('skep.upkeep' = 'true', 'skep.upkeep.undo.window' = '0', 'history.expire.max-snapshot-age-ms' = '1')");

    awaitHealth("snapshots, last_upkeep_state", "1|SUCCEEDED");
    assertThat(engine.stored("data")).isEmpty();
    assertThat(outside).exists();
  }

  @Test
  void neitherARegisteredCopyNorATableWhoseFileSaysNoIsTouched() throws Exception {
    sql("CREATE TABLE $.t (id BIGINT)");
    Engine engine = open("t");
    try (RESTCatalog rest = RestClients.connect(server, "rest", Map.of())) {
      String pointer =
          ((HasTableOperations) engine.table()).operations().current().metadataFileLocation();
      rest.registerTable(TableIdentifier.of(db, "copy"), pointer);
    }
    engine.table().updateProperties().set("skep.upkeep", "false").commit();
    for (Engine writer : List.of(engine, open("copy"))) {
      for (long id = 0; id < 6; id++) {
        writer.append(id);
      }
    }

    String health =
        "SELECT data_files FROM table_health WHERE table_schema = '$' AND is_current = 'YES'";
    soon(() -> assertThat(rows(health)).containsExactly("6", "6"));
    assertThat(rows("SELECT 1 FROM table_jobs WHERE table_schema = '$'")).isEmpty();
  }

  @Test
  void aFailureShowsAndIsNotRepeatedAtOnce() throws Exception {
    Engine engine = create("(id BIGINT)");
    for (long id = 0; id < 4; id++) {
      engine.append(id);
    }
    Files.delete(Engine.path(engine.append(4).location()));

    sql(
        "ALTER TABLE $.t SET TBLPROPERTIES ('skep.upkeep' = 'true', 'skep.upkeep.undo.window' = '0')");

    String jobs =
        "SELECT operation, state, is_automatic FROM table_jobs WHERE table_schema = '$' ORDER BY submitted_at";
    soon(
        () ->
            assertThat(rows(jobs))
                .containsExactly("OPTIMIZE|FAILED|YES", "EXPIRE SNAPSHOTS|SUCCEEDED|YES"));
    awaitHealth("data_files", "5");
    assertThat(rows(jobs)).hasSize(2);
  }

  @Test
  void aDatabaseCanOptOutAndPropertiesAreChecked() {
    sql("ALTER DATABASE " + db + " SET DBPROPERTIES ('skep.upkeep' = 'false')");
    sql("CREATE TABLE $.t (id BIGINT)");

    assertThat(row("SHOW CREATE TABLE $.t")).doesNotContain("skep.upkeep", "delete-after-commit");
    assertThat(refusal("ALTER TABLE $.t SET TBLPROPERTIES ('skep.upkeep' = 'on')"))
        .contains("true or false");
    assertThat(refusal("CREATE TABLE $.u (id INT) TBLPROPERTIES ('skep.upkeep.undo' = '1h')"))
        .contains("no property");
  }

  private void awaitHealth(String columns, String expected) throws InterruptedException {
    String query =
        "SELECT %s FROM table_health WHERE table_schema = '$' AND is_current = 'YES'"
            .formatted(columns);
    soon(() -> assertThat(rows(query)).containsExactly(expected));
  }
}

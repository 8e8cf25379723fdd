package io.skep.server.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.skep.server.iceberg.RestClients;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class VacuumTest extends UpkeepTest {
  private static final String EXPIRE = "VACUUM TABLE $.t EXPIRE SNAPSHOTS";
  private static final String EXPIRE_ALL = EXPIRE + " OLDER_THAN '2999-01-01 00:00:00'";
  private static final String ORPHANS = "VACUUM TABLE $.t REMOVE ORPHAN FILES";

  @Test
  void expiryDeletesWhatOnlyOldSnapshotsHadAndLoadsStayLoaded() throws Exception {
    Engine engine = create("(id BIGINT)");
    for (int id = 0; id < 3; id++) {
      load(id);
    }
    sql("OPTIMIZE TABLE $.t");

    assertThat(row(EXPIRE)).endsWith("No snapshot is due to expire.");
    assertThat(row(EXPIRE_ALL + " RETAIN_LAST 2 DRY RUN")).startsWith("2|0|0|2|Would");
    assertThat(row(EXPIRE_ALL + " DRY RUN")).startsWith("3|3|3|3|Would");
    assertThat(engine.stored("data")).hasSize(4);
    assertThat(row(EXPIRE_ALL)).isEqualTo("3|3|3|3|Expired 3 snapshots and deleted 9 files.");

    assertThat(engine.stored("data")).hasSize(1);
    assertThat(copy().at("/rows/0/0").asInt()).isZero();
    assertThat(engine.ids()).containsExactly(0L, 1L, 2L);
  }

  @Test
  void branchesAndTagsKeepTheirFiles() throws Exception {
    Engine engine = create("(id BIGINT)");
    Table table = engine.table();
    List<Path> files = new ArrayList<>();
    for (long id = 0; id < 3; id++) {
      DataFile file = engine.append(id);
      files.add(Engine.path(file.location()));
      long snapshot = table.currentSnapshot().snapshotId();
      if (id == 0) {
        table.manageSnapshots().createTag("tag", snapshot).commit();
      } else if (id == 1) {
        table.manageSnapshots().createBranch("branch", snapshot).commit();
      }
      table.newDelete().deleteFile(file).commit();
    }
    age(engine);

    sql(EXPIRE_ALL);
    sql(ORPHANS);

    assertThat(engine.stored("data")).hasSameElementsAs(files.subList(0, 2));
    assertThat(table.newScan().useRef("tag").planFiles()).hasSize(1);
    assertThat(table.newScan().useRef("branch").planFiles()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anotherTableKeepsWhatItReaches(boolean dropped) throws Exception {
    Engine engine = create("(id BIGINT)");
    engine.append(1);
    engine.append(2);
    try (RESTCatalog rest = RestClients.connect(server, "rest", Map.of())) {
      rest.registerTable(TableIdentifier.of(db, "copy"), pointer(engine));
    }
    assertThat(refusal("VACUUM TABLE $.copy REMOVE ORPHAN FILES")).contains("another catalog");
    if (dropped) {
      sql("DROP TABLE $.copy");
    }
    sql("OPTIMIZE TABLE $.t");
    age(engine);

    assertThat(row(EXPIRE_ALL)).startsWith("2|0|0|0|").contains("Spared 6 files");
    assertThat(row(ORPHANS)).startsWith("0|");

    if (dropped) {
      sql("UNDROP TABLE $.copy");
    }
    assertThat(open("copy").ids()).containsExactly(1L, 2L);
  }

  @Test
  void theNextVacuumFinishesOneThatWasCutShort() throws Exception {
    Engine engine = create("(id BIGINT)");
    engine.append(1);
    engine.append(2);
    sql("OPTIMIZE TABLE $.t");
    engine.table().refresh();
    Path manifest =
        Engine.path(
            engine.table().currentSnapshot().allManifests(engine.table().io()).get(0).path());
    Path away = Files.move(manifest, directory.resolve(db + ".avro"));

    assertThat(refusal(EXPIRE_ALL)).contains("the next VACUUM will delete");
    assertThat(engine.stored("data")).hasSize(3);

    Files.move(away, manifest);
    assertThat(row(EXPIRE)).startsWith("0|2|2|2|");
    assertThat(engine.ids()).containsExactly(1L, 2L);
    assertThat(row(EXPIRE)).startsWith("0|0|0|0|");
  }

  @Test
  void onlyOldStraysInTheTablesOwnDirectoriesAreOrphans() throws Exception {
    Engine engine = create("(id BIGINT)");
    engine.deletePositions(engine.append(1, 2), 0);
    Path home = Engine.path(engine.table().location());
    List<Path> orphans =
        List.of(write(home, "data/_p=1/a.parquet"), write(home, "metadata/b.avro"));
    Stream.of("notes.txt", "other/c.parquet", "data/_temporary/d", "metadata/version-hint.text")
        .forEach(name -> write(home, name));
    age(engine);
    write(home, "data/young.parquet");
    List<Path> kept = new ArrayList<>(engine.stored(""));

    assertThat(row(ORPHANS + " DRY RUN"))
        .startsWith("2|2|")
        .contains("a.parquet", "b.avro", "Would");
    assertThat(engine.stored("")).hasSameElementsAs(kept);
    assertThat(row(ORPHANS + " OLDER_THAN '2999-01-01'"))
        .startsWith("2|")
        .contains("always spared");

    kept.removeAll(orphans);
    assertThat(engine.stored("")).hasSameElementsAs(kept);
    assertThat(engine.ids()).containsExactly(2L);
  }

  @Test
  void aLaterMetadataFileStopsTheRemovalOfOrphans() throws Exception {
    Engine engine = create("(id BIGINT)");
    Path home = Engine.path(engine.table().location());
    Path lost = write(home, "data/lost.parquet");
    write(home, "metadata/00007-lost.metadata.json");
    age(engine);

    assertThat(refusal(ORPHANS)).contains("may be behind its files", "00007-lost");
    assertThat(lost).exists();
  }

  @Test
  void badStatementsAndTablesAreRefused() throws Exception {
    create("(id BIGINT)", "'gc.enabled' = 'false'");

    assertThat(refusal(EXPIRE)).contains("gc.enabled is false");
    assertThat(refusal(ORPHANS)).contains("gc.enabled is false");
    assertThat(refusal(EXPIRE + " RETAIN_LAST 0")).contains("from 1");
    assertThat(refusal(EXPIRE + " OLDER_THAN 'yesterday'")).contains("write a time as");
  }

  private static String pointer(Engine engine) {
    return ((HasTableOperations) engine.table()).operations().refresh().metadataFileLocation();
  }

  private static Path write(Path home, String name) {
    Path file = home.resolve(name);
    Uncheck.run(() -> Files.createDirectories(file.getParent()));
    return Uncheck.get(() -> Files.writeString(file, "x"));
  }

  private static void age(Engine engine) throws IOException {
    for (Path file : engine.stored("")) {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(4))));
    }
  }
}

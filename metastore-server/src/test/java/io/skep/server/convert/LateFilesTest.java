package io.skep.server.convert;

import static io.skep.server.convert.DataFiles.parquet;
import static io.skep.server.convert.DataFiles.row;
import static java.util.stream.Collectors.joining;
import static org.apache.iceberg.FileFormat.PARQUET;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Files that a Hive writer adds after the switch, without a call to the metastore. */
@Timeout(120)
class LateFilesTest extends HiveTables {
  private static final String INT = "optional int32 n;";
  private static final String ORPHANS = "VACUUM TABLE $.t REMOVE ORPHAN FILES";
  private static final String EXPIRE = "VACUUM TABLE $.t EXPIRE SNAPSHOTS OLDER_THAN '2999-01-01'";

  @Test
  void areReportedAndNeverTakenForOrphans() throws Exception {
    Table table = define(PARQUET, "n int", "p int");
    table.setParameters(Map.of());
    client.create_table(table);
    Path inData = addPartition(client, PARQUET, home.resolve("data/p=1"), "1");
    Path usual = addPartition(PARQUET, "2");
    old(inData.resolve("a"), 1);
    old(usual.resolve("b"), 2);
    parquet(usual.resolve("no-rows"), INT);
    sql(CONVERT);
    // It writes beside the first partition's file.
    sql("OPTIMIZE TABLE $.t REWRITE ALL");
    assertThat(rows(EXPIRE).get(0)).contains("Expired 1 snapshot").doesNotContain("conversion");

    List<Path> late =
        List.of(
            old(inData.resolve("HIVE_UNION_SUBDIR_1/late"), 3),
            old(inData.resolve("late"), 4),
            old(usual.resolve("b"), 5));
    Path newPartition = old(home.resolve("data/p=3/late"), 6);
    Path orphan = old(home.resolve("metadata/orphan"), 7);

    String named = late.stream().map(it -> "file:" + it).collect(joining(", "));
    assertThat(rows(ORPHANS).get(0))
        .contains("Deleted 1 orphan file", "Spared 3 files", "No reader sees 3 files", named);
    assertThat(orphan).doesNotExist();
    assertThat(late).allMatch(Files::exists);
    assertThat(newPartition).exists();
    assertThat(rows(EXPIRE).get(0)).contains(named);
    assertThat(rows("SELECT last_upkeep_outcome FROM table_health WHERE table_schema = '$'").get(0))
        .contains(named);
  }

  @Test
  void areReportedForATableThatCannotBeVacuumedUntilTheyAreTakenIn() throws Exception {
    create(PARQUET, "n int", "");
    old(home.resolve("f"), 1);
    sql(CONVERT);
    Path late = old(home.resolve("late"), 2);

    assertThat(refusal(ORPHANS)).contains("gc.enabled", "No reader sees 1 file", late.toString());

    sql(CONVERT_BACK);
    sql(CONVERT);
    assertThat(read()).containsExactly("1", "2");
    assertThat(refusal(EXPIRE)).contains("gc.enabled").doesNotContain("conversion");
  }

  @Test
  void oneThatTookAConvertedFilesPlaceOutlivesThatFilesSnapshot() throws Exception {
    Table table = define(PARQUET, "n int", "p int");
    table.setParameters(Map.of());
    client.create_table(table);
    Path replaced = old(addPartition(PARQUET, "0").resolve("000000_0"), 1);
    Path rewritten = old(addPartition(PARQUET, "1").resolve("000000_0"), 2);
    assertThat(rows(CONVERT).get(0)).contains("PyIceberg");
    sql("OPTIMIZE TABLE $.t REWRITE ALL");
    Files.delete(replaced);
    old(replaced, 3);

    assertThat(rows(EXPIRE).get(0)).contains("Spared 1 file", "sees 1 file", replaced.toString());
    assertThat(replaced).exists();
    assertThat(rewritten).doesNotExist();
  }

  private static Path old(Path file, int value) throws IOException {
    return Files.setLastModifiedTime(
        parquet(file, INT, row(value)), FileTime.fromMillis(1_000L * value));
  }
}

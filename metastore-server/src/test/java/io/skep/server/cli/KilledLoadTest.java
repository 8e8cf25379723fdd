package io.skep.server.cli;

import static io.skep.server.cli.SkepProcess.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.schema.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Run it for longer with {@code -Dskep.kills=30}, and at other moments with {@code -Dskep.seed}.
 */
class KilledLoadTest {
  private static final int KILLS = Integer.getInteger("skep.kills", 2);
  private static final int ROWS = 2_000;
  private static final int PARTITIONS = 20;

  private static final String CREATE =
      "CREATE TABLE default.t PARTITIONED BY (part) AS SELECT id::INT, part";

  /** A manifest, a manifest list and a metadata file. */
  private static final int COMMIT_FILES = 3;

  private final String database = TestPostgres.migratedDatabase();
  private final Random random = new Random(Long.getLong("skep.seed", 1));
  @TempDir Path directory;
  private SkepProcess server;

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void killedLoadsEndWithExactRowsAndNoOrphan() throws Exception {
    Path source = Files.createDirectory(directory.resolve("in"));
    server = serve();

    for (int round = 0; round < KILLS; round++) {
      Files.writeString(
          source.resolve(round + ".csv"),
          IntStream.range(round * ROWS, (round + 1) * ROWS)
              .mapToObj(id -> id + "," + id % PARTITIONS + "\n")
              .collect(Collectors.joining("", "id,part\n", "")));
      // By turns while it writes data, and while it commits.
      long moment =
          filesBegun()
              + 1
              + (round % 2 == 0
                  ? random.nextInt(PARTITIONS)
                  : PARTITIONS + random.nextInt(COMMIT_FILES));
      server.sql(
          (round == 0 ? CREATE : "COPY INTO default.t")
              + " FROM '@in' FILE_FORMAT 'csv' (WAIT false)");
      awaitFilesBegun(moment);
      Thread.sleep(random.nextInt(10));
      server.process().destroyForcibly().waitFor();
      server = serve();
      await(() -> count("skep.loads WHERE finished_at IS NULL") == 0);
    }
    await(() -> count("skep.load_outputs WHERE NOT swept") == 0);

    Table table = table();
    assertThat(count("skep_info.loads WHERE records = " + ROWS))
        .as(server.output())
        .isEqualTo(KILLS);
    assertThat(count("skep_info.load_files WHERE state = 'LOADED'")).isEqualTo(KILLS);
    assertThat(count("skep_info.loads WHERE attempts > 1")).as("taken over").isPositive();
    assertThat(table.snapshots()).hasSize(KILLS);
    assertThat(ids(table)).isEqualTo(IntStream.range(0, KILLS * ROWS).boxed().toList());
    try (Stream<Path> stored = Files.walk(directory.resolve("warehouse"))) {
      assertThat(stored.filter(Files::isRegularFile).map(file -> "file:" + file))
          .containsExactlyInAnyOrderElementsOf(reachableFiles(table));
    }
  }

  private SkepProcess serve() throws Exception {
    return SkepProcess.serve(
            directory,
            "--database-url=" + database,
            "--warehouse=" + directory.resolve("warehouse"),
            "--source=in=" + directory.resolve("in"),
            "--set=skep.load.lease=2s")
        .ready();
  }

  private long filesBegun() {
    return Long.parseLong(
        TestPostgres.value(
            database, "SELECT coalesce(pg_sequence_last_value('skep.load_outputs_id_seq'), 0)"));
  }

  /** Waits inside PostgreSQL, where a look takes much less time than writing a file does. */
  private void awaitFilesBegun(long files) {
    TestPostgres.execute(
        database,
        """
        DO $$ BEGIN
          WHILE coalesce(pg_sequence_last_value('skep.load_outputs_id_seq'), 0) < %d
                AND EXISTS (SELECT FROM skep.loads WHERE finished_at IS NULL) LOOP
            PERFORM pg_sleep(0.001);
          END LOOP;
        END $$
        """
            .formatted(files));
  }

  private int count(String rows) {
    return Integer.parseInt(TestPostgres.value(database, "SELECT count(*) FROM " + rows));
  }

  private Table table() {
    String pointer =
        TestPostgres.value(database, "SELECT parameters ->> 'metadata_location' FROM skep.tables");
    return new BaseTable(
        new StaticTableOperations(pointer, new HadoopFileIO(new Configuration())), "t");
  }

  private static List<Integer> ids(Table table) throws IOException {
    List<Integer> ids = new ArrayList<>();
    try (var rows = IcebergGenerics.read(table).build()) {
      rows.forEach(row -> ids.add((Integer) row.getField("id")));
    }
    return ids.stream().sorted().toList();
  }

  private static Set<String> reachableFiles(Table table) throws IOException {
    Set<String> files = new HashSet<>(ReachableFileUtil.metadataFileLocations(table, true));
    for (Snapshot snapshot : table.snapshots()) {
      files.add(snapshot.manifestListLocation());
      snapshot.allManifests(table.io()).forEach(manifest -> files.add(manifest.path()));
    }
    try (var tasks = table.newScan().planFiles()) {
      tasks.forEach(task -> files.add(task.file().location()));
    }
    return files;
  }
}

package io.skep.server.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.SortOrderComparators;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class OptimizeTest extends UpkeepTest {
  private static final String OPTIMIZE = "OPTIMIZE TABLE $.t";

  @Test
  void mergesLoadsThatStayLoadedAndThenHasNothingToDo() throws Exception {
    Engine engine = create("(id BIGINT)");
    assertThat(row(OPTIMIZE)).endsWith("Nothing to optimize.");
    for (int id = 0; id < 3; id++) {
      load(id);
    }

    assertThat(row(OPTIMIZE + " DRY RUN")).startsWith("3|0|1|").contains("Would rewrite");
    assertThat(engine.tasks()).hasSize(3);
    assertThat(row(OPTIMIZE)).startsWith("3|0|1|").endsWith("Rewrote 3 data files as 1.");

    assertThat(engine.tasks()).hasSize(1);
    assertThat(engine.ids()).containsExactly(0L, 1L, 2L);
    assertThat(copy().at("/rows/0/0").asInt()).isZero();
    assertThat(row(OPTIMIZE)).endsWith("Nothing to optimize.");
    assertThat(rows("SELECT 1 FROM information_schema.loads WHERE table_schema = '$'")).hasSize(4);
    assertThat(
            rows(
                "SELECT operation, state, files_read FROM table_jobs WHERE table_schema = '$' AND is_dry_run = 'NO' ORDER BY submitted_at"))
        .containsExactly("OPTIMIZE|SUCCEEDED|0", "OPTIMIZE|SUCCEEDED|3", "OPTIMIZE|SUCCEEDED|0");
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "2, 2", "2, 3", "3, 4", "3, 5"})
  void randomTablesKeepTheirRowsAndLineage(int version, long seed) throws Exception {
    Random random = new Random(seed);
    Engine engine =
        create(
            "(id BIGINT, part INT, n INT, f FLOAT) PARTITIONED BY (part)",
            "'format-version' = '" + version + "'");
    Table table = engine.table();
    List<Runnable> changes =
        new ArrayList<>(
            List.of(
                () -> table.updateSchema().addColumn("more", Types.StringType.get()).commit(),
                () -> table.updateSchema().renameColumn("n", "m").commit(),
                () -> table.updateSchema().updateColumn("f", Types.DoubleType.get()).commit(),
                () -> table.updateSpec().addField(Expressions.truncate("id", 1000)).commit(),
                () -> table.replaceSortOrder().desc("id").commit()));
    Collections.shuffle(changes, random);
    for (int round = 0; round < 2; round++) {
      for (int step = 0; step < 12; step++) {
        List<FileScanTask> tasks = engine.tasks();
        int kind = tasks.isEmpty() ? 0 : random.nextInt(version == 1 ? 3 : 6);
        if (kind < 2) {
          int part = random.nextInt(2);
          boolean wide = table.schema().findType("f").equals(Types.DoubleType.get());
          engine.append(
              List.of(FileFormat.PARQUET, FileFormat.PARQUET, FileFormat.AVRO, FileFormat.ORC)
                  .get(random.nextInt(4)),
              random
                  .longs(5, 0, 10)
                  .mapToObj(
                      id ->
                          engine.row(
                              id, part, random.nextInt(), wide ? (Object) 0.1 : (Object) 0.1f))
                  .toList());
        } else if (kind == 2 && !changes.isEmpty()) {
          changes.remove(0).run();
        } else if (kind == 3) {
          engine.deleteKey(engine.row(random.nextLong(10), random.nextInt(2)));
        } else if (kind > 3) {
          DataFile file = tasks.get(random.nextInt(tasks.size())).file();
          engine.deletePositions(file, random.nextLong(file.recordCount()));
        }
      }
      List<String> before = engine.rows();

      sql(OPTIMIZE);

      assertThat(engine.rows()).isNotEmpty().isEqualTo(before);
      assertThat(engine.tasks()).allMatch(task -> task.deletes().isEmpty());
      assertThat(table.currentSnapshot().summary()).containsEntry("total-delete-files", "0");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "AVRO", "ORC"})
  void everyTypeSurvives(FileFormat format) throws Exception {
    Engine engine =
        create(
            "(id BIGINT, b BOOLEAN, d DOUBLE, small DECIMAL(5,2), wide DECIMAL(30,4), day DATE, t TIME,"
                + " ts TIMESTAMP, tz TIMESTAMPTZ, s STRING, u UUID, bin BINARY, l ARRAY<INT>,"
                + " m MAP<STRING,INT>, r STRUCT<a:INT, b:STRING>)");
    Record struct = GenericRecord.create(engine.table().schema().findType("r").asStructType());
    LocalDateTime old = LocalDateTime.of(1500, 3, 1, 1, 2, 3, 456_789_000);
    Record full =
        engine.row(
            1L,
            true,
            -0.0,
            new BigDecimal("-1.25"),
            new BigDecimal("-12345678901234567890.0001"),
            old.toLocalDate(),
            old.toLocalTime(),
            old,
            old.atOffset(ZoneOffset.UTC),
            "né\0",
            new UUID(-1, 2),
            ByteBuffer.wrap(new byte[] {0, -1}),
            Arrays.asList(1, null),
            Map.of("k", 1),
            struct.copy("a", 7));
    engine.append(format, List.of(full, engine.row(2L)));
    engine.table().updateSchema().addColumn("r", "c", Types.IntegerType.get()).commit();
    engine.append(format, List.of(engine.row(3L, false, Double.NaN)));
    List<String> before = engine.rows();

    sql(OPTIMIZE);

    assertThat(engine.tasks()).hasSize(1);
    assertThat(engine.rows()).isEqualTo(before);
  }

  @Test
  void rowsComeOutInTheSortOrder() throws Exception {
    Engine engine = create("(id BIGINT, s STRING, d DOUBLE, wide DECIMAL(30,0))");
    Table table = engine.table();
    Random random = new Random(7);
    List<String> texts = Arrays.asList(null, "", "a", "a\0", "a\0b", "ab", "é");
    for (int file = 0; file < 2; file++) {
      engine.append(
          FileFormat.PARQUET,
          random
              .longs(500, -25, 25)
              .mapToObj(
                  id ->
                      engine.row(
                          id,
                          texts.get(random.nextInt(texts.size())),
                          random.nextInt(6) == 0 ? null : random.nextInt(5) - 2.5,
                          BigDecimal.valueOf(random.nextLong())))
              .toList());
    }
    table
        .replaceSortOrder()
        .desc("s", NullOrder.NULLS_LAST)
        .asc("d", NullOrder.NULLS_FIRST)
        .desc(Expressions.truncate("id", 20))
        .asc("wide")
        .commit();

    sql(OPTIMIZE);

    Comparator<StructLike> order =
        SortOrderComparators.forSchema(table.schema(), table.sortOrder());
    assertThat(engine.read(table.schema())).hasSize(1000).isSortedAccordingTo(order);
    assertThat(engine.tasks().get(0).file().sortOrderId()).isEqualTo(table.sortOrder().orderId());
    assertThat(row(OPTIMIZE)).endsWith("Nothing to optimize.");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void anEnginesDeleteMeanwhileStands(int version) throws Exception {
    Engine engine =
        create(
            "(id BIGINT) PARTITIONED BY (truncate(10, id))",
            "'format-version' = '" + version + "'");
    DataFile first = engine.append(1, 2);
    engine.append(3);
    engine.append(11);
    engine.append(12);

    String outcome = optimizeAround(() -> engine.deletePositions(first, 0));

    assertThat(outcome).startsWith("4|1|2|");
    assertThat(engine.ids()).containsExactly(2L, 3L, 11L, 12L);
  }

  @Test
  void anEqualityDeleteMeanwhileStandsEvenIfItIsOlderThanEveryOtherFile() throws Exception {
    Engine engine = create("(id BIGINT)");
    engine.append(1, 2);
    engine.append(3);

    optimizeAround(
        () -> {
          engine.deleteKey(engine.row(1L));
          engine.append(4);
        });

    assertThat(engine.ids()).containsExactly(2L, 3L, 4L);
  }

  @Test
  void aRollbackMeanwhileStands() throws Exception {
    Engine engine = create("(id BIGINT)");
    DataFile first = engine.append(1, 2);
    engine.append(3);
    long beforeDelete = engine.table().currentSnapshot().snapshotId();
    engine.deletePositions(first, 0);

    optimizeAround(() -> engine.table().manageSnapshots().rollbackTo(beforeDelete).commit());

    assertThat(engine.ids()).containsExactly(1L, 2L, 3L);
  }

  @Test
  void aCancelledJobLeavesNothingBehind() throws Exception {
    Engine engine = create("(id BIGINT)");
    engine.append(1);
    engine.append(2);
    List<Path> before = engine.stored("data");

    try (AutoCloseable lock = server.lock(db, "t")) {
      String job = startAndAwaitCommit();
      assertThat(row("CANCEL JOB '" + job + "'")).startsWith("CANCELLED|");
      assertThat(refusal("WAIT FOR JOB '" + job + "'")).contains("The job was cancelled");
    }

    soon(() -> assertThat(Uncheck.get(() -> engine.stored("data"))).hasSameElementsAs(before));
    assertThat(engine.tasks()).hasSize(2);
  }

  @Test
  void partitionsAndManifestsCanBePicked() throws Exception {
    Engine engine = create("(id BIGINT, ts TIMESTAMP) PARTITIONED BY (day(ts))");
    for (long id = 0; id < 4; id++) {
      engine.append(
          FileFormat.PARQUET,
          List.of(engine.row(id, LocalDateTime.of(2026, 1, 1 + (int) id / 2, 12, 0))));
    }

    assertThat(row(OPTIMIZE + " REWRITE MANIFESTS")).isEqualTo("0|0|0|0|4|Merged 4 manifests.");
    assertThat(row(OPTIMIZE + " (MIN_INPUT_FILES = 3)")).endsWith("Nothing to optimize.");
    assertThat(row(OPTIMIZE + " FOR PARTITIONS ts >= '2026-01-02' AND NOT (ts IS NULL)"))
        .startsWith("2|0|1|");
    assertThat(engine.tasks()).hasSize(3);
    assertThat(row(OPTIMIZE + " REWRITE ALL")).startsWith("3|0|2|");
    assertThat(refusal(OPTIMIZE + " WHERE id = 1")).contains("not partitioned by id");
    assertThat(refusal(OPTIMIZE + " WHERE ts > now()")).contains("can only compare");
    assertThat(refusal(OPTIMIZE + " WHERE ts > 'soon'")).contains("does not suit ts");
    assertThat(refusal(OPTIMIZE + " (SIZE = 1)")).contains("TARGET_FILE_SIZE_MB");
    assertThat(refusal(OPTIMIZE + " (MIN_FILE_SIZE_MB = 9999)")).contains("target size");
  }

  @Test
  void aDamagedFileIsNamedAndNothingChanges() throws Exception {
    Engine engine = create("(id BIGINT)");
    engine.append(1);
    Path damaged = Engine.path(engine.append(2).location());
    Files.write(damaged, new byte[(int) Files.size(damaged)]);

    assertThat(refusal(OPTIMIZE)).contains("Cannot read", damaged.getFileName().toString());
    assertThat(engine.tasks()).hasSize(2);
  }

  /** Makes the change after the job has read the table, and before it commits. */
  private String optimizeAround(Runnable change) throws Exception {
    String job;
    try (AutoCloseable lock = server.lock(db, "t")) {
      job = startAndAwaitCommit();
      change.run();
    }
    return row("WAIT FOR JOB '" + job + "'");
  }

  private String startAndAwaitCommit() throws InterruptedException {
    String job = sql(OPTIMIZE + " NOWAIT").at("/rows/0/0").asText();
    soon(
        () ->
            assertThat(rows("SELECT 1 FROM information_schema.locks WHERE table_schema = '$'"))
                .hasSize(2));
    return job;
  }
}

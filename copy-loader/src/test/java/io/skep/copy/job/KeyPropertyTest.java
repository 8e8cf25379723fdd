package io.skep.copy.job;

import static io.skep.core.Replica.CALLER;
import static io.skep.core.Replica.SALES;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.copy.queue.LoadStatus;
import io.skep.iceberg.NewTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.stream.Streams;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.hadoop.hive.metastore.api.SQLForeignKey;
import org.apache.hadoop.hive.metastore.api.SQLPrimaryKey;
import org.apache.hadoop.hive.metastore.api.SQLUniqueConstraint;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** Compares keyed loads with a plain model that takes one row after another. */
class KeyPropertyTest extends LoadTest {
  private static final Schema TREE =
      new Schema(
          optional(1, "id", Types.IntegerType.get()),
          optional(2, "a", Types.IntegerType.get()),
          optional(3, "b", Types.StringType.get()),
          optional(4, "parent", Types.IntegerType.get()));

  /** Zero stands for NULL. */
  private record Line(int id, int a, int b, int parent) {
    String json() {
      return "{\"id\":%d,\"a\":%d,\"b\":\"%d\",\"parent\":%d}"
          .formatted(id, a, b, parent)
          .replaceAll(":\"?0\"?", ":null");
    }

    boolean clashes(Line other) {
      return id == other.id || (a != 0 && b != 0 && a == other.a && b == other.b);
    }
  }

  @Test
  void firstRowOfEachKeyWinsAndRejectedRowsCountForNothing() {
    create("t", TREE, PartitionSpec.builderFor(TREE).bucket("id", 3).build(), treeKeys());
    Random random = new Random(18);
    List<Line> table = new ArrayList<>();
    for (int load = 0; load < 12; load++) {
      boolean skipsFiles = load % 2 == 1;
      List<List<Line>> files = new ArrayList<>();
      for (int file = 0; file < 4; file++) {
        int near = 6 * load;
        files.add(
            Stream.generate(() -> randomLine(random, near)).limit(skipsFiles ? 2 : 5).toList());
        // All the records are on one line, so only their order tells them apart.
        write(
            load + "/" + file + ".json",
            files.get(file).stream().map(Line::json).collect(joining(",", "[", "]")));
      }
      List<Line> expected = model(table, files, skipsFiles);
      String sql =
          "COPY INTO sales.t FROM '@in/%d/' (ON_ERROR '%s', VALIDATE %%s)"
              .formatted(load, skipsFiles ? "skip_file" : "continue");
      String tried = counts(copy(sql.formatted(true)));
      LoadStatus.Result result = copy(sql.formatted(false));
      table.addAll(expected);

      assertThat(counts(result)).isEqualTo(tried);
      assertThat(result.records()).as("load %d of %s", load, files).isEqualTo(expected.size());
      assertThat(result.rejectedRecords()).isEqualTo((skipsFiles ? 8 : 20) - expected.size());
    }
    assertThat(lines()).hasSizeGreaterThan(25).containsExactlyInAnyOrderElementsOf(table);
  }

  @Test
  void orderAndLongChainsHoldAcrossThreadsAndScratchFiles() {
    create("t", TREE, PartitionSpec.unpartitioned(), treeKeys());
    int chain = 100_000;
    String padding = "x".repeat(20);
    StringBuilder text = new StringBuilder("id,a,b,parent\n");
    for (int id = 1; id <= chain; id++) {
      text.append(id + ",,first" + padding + ",\n");
      text.append(chain + id + ",,," + (chain + id + 1) + "\n");
    }
    for (int id = chain; id >= 1; id--) {
      text.append(id + ",,later" + padding + ",\n");
    }
    write("a.csv", text.toString());

    assertThat(run(COPY).problem().message())
        .startsWith(
            "@in/a.csv, line 200001, column parent, value '200001': it violates the FOREIGN");
    LoadStatus status = run(COPY + " (ON_ERROR 'continue')");
    assertThat(counts(succeeded(status))).isEqualTo("100000 200000 1 0");
    assertThat(loads.errors(status.id())).hasSize(10_000);
    assertThat(records().stream().map(row -> row.getField("b")).distinct())
        .containsExactly("first" + padding);
  }

  @Test
  void everyTypeIsComparedByValueUnderItsPartitioning() {
    List<String> cases =
        List.of(
            "boolean|identity|true|TRUE|false",
            "long|truncate[10]|-9000000000|-09000000000|-9000000001",
            "float|void|0.0|-0.0|1e-30",
            "double|void|NaN|nan|0",
            "decimal(9,2)|bucket[4]|1.5|1.50|-1.5",
            "decimal(30,2)|truncate[10]|-1.5|-1.50|1.5",
            "date|month|1969-12-31|1969-12-31|1970-01-01",
            "time|identity|01:02:03|01:02:03.000|01:02:03.000001",
            "timestamptz|day|2020-01-01T01:00:00+01:00|2020-01-01T00:00:00Z|2020-01-01T01:00:00Z",
            "timestamp_ns|hour|2020-01-01T00:00:00.000000001|2020-01-01 00:00:00.000000001|2020-01-01T00:00:00",
            "string|truncate[2]|😀aaaaaaaaaaaaaaaaaaaa|😀aaaaaaaaaaaaaaaaaaaa|😀aaaaaaaaaaaaaaaaaaaA",
            "uuid|bucket[2]|f0000000-0000-0000-0000-000000000001|F0000000-0000-0000-0000-000000000001|00000000-0000-0000-0000-000000000001",
            "binary|void|\\xff00|\\xFF00|\\xff");
    for (String one : cases) {
      String[] parts = one.split("\\|", -1);
      String name = "t" + cases.indexOf(one);
      Schema schema = new Schema(optional(1, "k", Types.fromTypeName(parts[0])));
      String spec =
          "[{\"name\":\"p\",\"transform\":\"%s\",\"source-id\":1,\"field-id\":1000}]"
              .formatted(parts[1]);
      SQLAllTableConstraints key = new SQLAllTableConstraints();
      key.addToPrimaryKeys(new SQLPrimaryKey("sales", name, "k", 1, "pk", true, false, false));
      create(
          name,
          schema,
          PartitionSpecParser.fromJson(schema, "{\"spec-id\":0,\"fields\":" + spec + "}"),
          key);
      write(name + "/1.csv", "k\n" + parts[2] + "\n");
      String sql = "COPY INTO sales.%1$s FROM '@in/%1$s/' (ON_ERROR 'continue')".formatted(name);
      assertThat(counts(copy(sql))).as(one).isEqualTo("1 0 1 0");
      write(name + "/2.csv", "k\n" + parts[3] + "\n" + parts[4] + "\n");
      LoadStatus second = run(sql);

      assertThat(counts(succeeded(second))).as(one).isEqualTo("1 1 1 1");
      assertThat(loads.errors(second.id()).get(0).error().describe(""))
          .as(one)
          .contains("line 2", "already has");
    }
  }

  private static Line randomLine(Random random, int near) {
    return new Line(
        random.nextInt(20) == 0 ? 0 : near + 1 + random.nextInt(14),
        random.nextInt(4) == 0 ? 0 : near + 1 + random.nextInt(8),
        random.nextInt(3),
        random.nextInt(3) == 0 ? near + 1 + random.nextInt(14) : 0);
  }

  /** A unit is what is loaded whole or not at all: a file, or else a row. */
  private static List<Line> model(List<Line> table, List<List<Line>> files, boolean skipsFiles) {
    List<List<Line>> units =
        new ArrayList<>(
            skipsFiles ? files : files.stream().flatMap(List::stream).map(List::of).toList());
    units.removeIf(
        unit -> unit.stream().anyMatch(it -> it.id == 0 || table.stream().anyMatch(it::clashes)));
    removeOrphans(table, units);
    List<List<Line>> taken = new ArrayList<>();
    for (List<Line> unit : units) {
      List<Line> earlier = new ArrayList<>(taken.stream().flatMap(List::stream).toList());
      if (unit.stream()
          .allMatch(it -> earlier.stream().noneMatch(it::clashes) && earlier.add(it))) {
        taken.add(unit);
      }
    }
    removeOrphans(table, taken);
    return taken.stream().flatMap(List::stream).toList();
  }

  private static void removeOrphans(List<Line> table, List<List<Line>> units) {
    Set<Integer> ids =
        Stream.concat(table.stream(), units.stream().flatMap(List::stream))
            .map(Line::id)
            .collect(toSet());
    if (units.removeIf(
        unit -> unit.stream().anyMatch(it -> it.parent != 0 && !ids.contains(it.parent)))) {
      removeOrphans(table, units);
    }
  }

  private static SQLAllTableConstraints treeKeys() {
    SQLAllTableConstraints keys = new SQLAllTableConstraints();
    keys.addToPrimaryKeys(new SQLPrimaryKey("sales", "t", "id", 1, "pk", true, false, false));
    keys.addToUniqueConstraints(
        new SQLUniqueConstraint("hive", "sales", "t", "a", 1, "uk", true, false, false));
    keys.addToUniqueConstraints(
        new SQLUniqueConstraint("hive", "sales", "t", "b", 2, "uk", true, false, false));
    keys.addToForeignKeys(
        new SQLForeignKey(
            "sales", "t", "id", "sales", "t", "parent", 1, 0, 0, "fk", null, true, false, false));
    return keys;
  }

  private void create(String name, Schema schema, PartitionSpec spec, SQLAllTableConstraints keys) {
    tables.create(
        CALLER,
        new NewTable(
            SALES.table(name), schema, spec, null, true, Map.of("format-version", "3"), keys));
  }

  private List<Record> records() {
    return Streams.of(IcebergGenerics.read(table()).build()).toList();
  }

  private List<Line> lines() {
    return records().stream()
        .map(row -> new Line(number(row, 0), number(row, 1), number(row, 2), number(row, 3)))
        .toList();
  }

  private static int number(Record row, int position) {
    return Integer.parseInt(Objects.toString(row.get(position), "0"));
  }
}

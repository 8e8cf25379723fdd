package io.skep.server.statement;

import static org.assertj.core.api.Assertions.assertThat;

import io.skep.core.Replica;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class AlterColumnsTest extends LakeTest {
  @Test
  void constraintsFollowTheirColumns() throws IOException {
    sql("CREATE TABLE $.t (id INT, amount INT CHECK (amount >= 0), note STRING DEFAULT 'x')");
    load("id,amount\n1,5");

    alter("RENAME COLUMN amount TO total", "ALTER COLUMN id TYPE BIGINT", "DROP COLUMN note");
    assertThat(alter("ADD COLUMNS (note STRING, unit STRING DEFAULT 'kg' CHECK (unit <> note))"))
        .contains("Earlier rows have NULL");

    assertThat(refusal(copy("t", "id,total\n2,-1"))).contains("total >= 0");
    assertThat(refusal(copy("t", "id,note\n2,kg"))).contains("unit <> note");
    load("id,total\n3000000000,1");
    assertThat(contents()).containsExactlyInAnyOrder("1|5|null|null", "3000000000|1|null|kg");
  }

  @Test
  void columnsAreAddedAndMovedInEveryDialect() {
    sql("CREATE TABLE $.t (a INT, s STRUCT<x: INT>, l ARRAY<STRUCT<x: INT>>)");

    alter(
        "ADD COLUMN b FLOAT NOT NULL COMMENT 'bee' FIRST",
        "ADD COLUMNS c INT AFTER a, type STRING AFTER c, s.y INT FIRST, l.z DATE",
        "ADD COLUMN IF NOT EXISTS a STRING",
        "CHANGE COLUMN c d BIGINT COMMENT 'dee' FIRST",
        "MODIFY COLUMN b b DOUBLE",
        "ALTER COLUMN s.x SET DATA TYPE BIGINT",
        "ALTER s.y AFTER x",
        "RENAME COLUMN l.element.x TO w",
        "ALTER COLUMN type COMMENT 'kind'",
        "ADD COLUMN `n.b` INT AFTER a",
        "DROP COLUMNS IF EXISTS (a, `n.b`, missing)");
    sql("COMMENT ON COLUMN $.t.b IS NULL");

    assertThat(rows("DESCRIBE $.t"))
        .containsExactly(
            "d|bigint|YES|null|NO|dee",
            "b|double|NO|null|NO|null",
            "type|string|YES|null|NO|kind",
            "s|struct<x:bigint,y:int>|YES|null|NO|null",
            "l|array<struct<w:int,z:date>>|YES|null|NO|null");
  }

  @Test
  void anEnginesCapitalsNeedNotBeTyped() {
    sql("CREATE TABLE $.t (a INT)");
    iceberg().updateSchema().addColumn("OrderId", Types.IntegerType.get()).commit();

    assertThat(refusal("ALTER TABLE $.t ADD COLUMN orderid INT")).contains("already has");
    alter("ALTER COLUMN orderid SET NOT NULL", "CHANGE orderid orderid BIGINT FIRST");
    assertThat(columns()).isEqualTo("OrderId! a");
    alter("RENAME COLUMN ORDERID TO id");
    assertThat(rows("DESCRIBE $.t")).contains("id|bigint|NO|null|NO|null");
  }

  @Test
  void refusedChangeLeavesTheTableAsItWas() throws IOException {
    sql("CREATE TABLE $.t (a BIGINT, p INT, o INT, s STRUCT<x: INT>) PARTITIONED BY (p)");
    alter("WRITE ORDERED BY o");
    load("a,p\n1,1");
    List<String> before = rows("SHOW CREATE TABLE $.t");

    Map.ofEntries(
            Map.entry("ADD COLUMNS (b INT, a INT)", "already has a column a"),
            Map.entry("ADD COLUMNS (b INT, b INT)", "already has a column b"),
            Map.entry("ADD COLUMN b INT NOT NULL DEFAULT 1", "would be NULL"),
            Map.entry("ADD COLUMN b INT CHECK (c > 0)", "no column c"),
            Map.entry("ADD COLUMN b INT REFERENCES nowhere (x)", "nowhere"),
            Map.entry("ADD COLUMN b VARIANT", "v3"),
            Map.entry("ADD COLUMN a.b INT", "not a struct"),
            Map.entry("ADD COLUMN s.y INT DEFAULT 1", "nested field"),
            Map.entry("ALTER COLUMN a TYPE INT", "from BIGINT to INT"),
            Map.entry("ALTER COLUMN b TYPE INT", "no column b"),
            Map.entry("ALTER COLUMN o SET NOT NULL", "NULL in some rows"),
            Map.entry("RENAME COLUMN a TO o", "already has"),
            Map.entry("DROP COLUMNS a, p", "DROP PARTITION FIELD"),
            Map.entry("DROP COLUMN o", "sorted by it"),
            Map.entry("DROP COLUMN s.x", "at least one column"))
        .forEach(
            (clause, words) -> assertThat(refusal("ALTER TABLE $.t " + clause)).contains(words));

    assertThat(rows("SHOW CREATE TABLE $.t")).isEqualTo(before);
  }

  @Test
  void droppedColumnTakesItsConstraintsButAnotherTablesKeyNeedsCascade() {
    sql(
        "CREATE TABLE $.t (id INT PRIMARY KEY, low INT, high INT, CONSTRAINT ordered CHECK (low < high))");
    sql("CREATE TABLE $.child (id INT CONSTRAINT link REFERENCES t)");
    alter("RENAME COLUMN id TO k");

    assertThat(alter("DROP COLUMN low")).contains("CHECK constraint ordered");
    assertThat(refusal("ALTER TABLE $.t DROP COLUMN k")).contains("link", "child", "CASCADE");
    assertThat(alter("DROP COLUMN k CASCADE")).contains("PRIMARY KEY", "link");

    assertThat(rows("SELECT constraint_name FROM table_constraints WHERE table_schema = '$'"))
        .isEmpty();
  }

  @Test
  void enabledKeysHoldAfterARenameAndAWiderType() throws IOException {
    sql("CREATE TABLE $.t (id INT PRIMARY KEY ENABLE)");
    sql("CREATE TABLE $.child (id INT CONSTRAINT link REFERENCES t ENABLE)");
    load("id\n1");

    alter("RENAME COLUMN id TO k", "ALTER COLUMN k TYPE BIGINT");

    sql(copy("child", "id\n1"));
    assertThat(refusal(copy("child", "id\n2"))).contains("link");
    assertThat(refusal(copy("t", "k\n1"))).containsIgnoringCase("primary key");
    assertThat(refusal("ALTER TABLE $.t ALTER COLUMN k DROP NOT NULL")).contains("primary key");
    alter("DROP PRIMARY KEY", "ALTER COLUMN k DROP NOT NULL");
    assertThat(columns()).isEqualTo("k");
    assertThat(refusal("ALTER TABLE $.t DROP PRIMARY KEY")).contains("no primary key");
  }

  @Test
  void notNullAndDefaultAreSetAndDropped() throws IOException {
    sql("CREATE TABLE $.t (a INT, b INT DEFAULT 1, c INT)");
    load("a,c\n1,1\n2,");
    deletePositions(dataFiles().get(0), 1);

    alter("ALTER COLUMN a SET NOT NULL", "ALTER COLUMN b SET DEFAULT 2");
    assertThat(alter("ALTER COLUMN c SET NOT NULL")).contains("stays optional");
    assertThat(columns()).isEqualTo("a! b c");
    assertThat(refusal(copy("t", "a,c\n3,"))).contains("NOT NULL");
    load("a,c\n3,3");
    alter("ALTER COLUMN a DROP NOT NULL", "ALTER COLUMN b DROP DEFAULT");
    load("c\n4");

    assertThat(contents()).containsExactlyInAnyOrder("1|1|1", "3|2|3", "null|null|4");
  }

  @Test
  void columnStaysWhileFilesNeedIt() throws IOException {
    sql("CREATE TABLE $.t (a INT, k INT, p INT)");
    load("a,k\n1,1\n2,2");
    deleteEqual("k", 1);
    assertThat(refusal("ALTER TABLE $.t DROP COLUMN k")).contains("equality deletes");
    alter("ADD PARTITION FIELD p");
    load("a,p\n3,3");
    alter("DROP PARTITION FIELD p");
    assertThat(refusal("ALTER TABLE $.t DROP COLUMN p")).contains("partitioned by it");

    sql("TRUNCATE TABLE $.t");
    load("a\n4");
    iceberg().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    alter("DROP COLUMNS k, p");

    assertThat(iceberg().specs().values()).noneMatch(PartitionSpec::isPartitioned);
    assertThat(contents()).containsExactly("4");
  }

  @Test
  void fileWithoutFieldIdsKeepsItsValuesInTheirColumns() throws IOException {
    sql("CREATE TABLE $.t (a INT, b INT)");
    Table table = iceberg();
    var schema = SchemaBuilder.record("r").fields().optionalInt("a").optionalInt("b").endRecord();
    Path file = Replica.path(table.location()).resolve("hive.avro");
    try (var writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      writer.create(schema, file.toFile());
      writer.append(new GenericRecordBuilder(schema).set("a", 1).set("b", 2).build());
    }
    table
        .updateProperties()
        .set(
            TableProperties.DEFAULT_NAME_MAPPING,
            NameMappingParser.toJson(MappingUtil.create(table.schema())))
        .commit();
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(table.spec())
                .withPath("file:" + file)
                .withFileSizeInBytes(Files.size(file))
                .withRecordCount(1)
                .build())
        .commit();

    alter("RENAME COLUMN a TO c", "DROP COLUMN b", "ADD COLUMNS (a INT, b INT)");

    assertThat(rows("SELECT c, a, b FROM $.t")).containsExactly("1|null|null");
  }

  @Test
  void randomChangesKeepEveryValueInItsColumn() throws IOException {
    Random random = new Random(18);
    sql("CREATE TABLE $.t (id INT)");
    Map<String, Map<Integer, Integer>> model = new TreeMap<>();
    List<Integer> ids = new ArrayList<>();
    for (int step = 0; step < 30; step++) {
      String name = "c" + random.nextInt(3);
      String other = "c" + random.nextInt(3);
      if (!model.containsKey(name)) {
        alter("ADD COLUMN " + name + " INT FIRST");
        model.put(name, new HashMap<>());
      } else if (!model.containsKey(other)) {
        alter("RENAME COLUMN " + name + " TO " + other);
        model.put(other, model.remove(name));
      } else if (random.nextBoolean()) {
        load("id,%s\n%d,%d".formatted(name, step, -step));
        alter("ALTER COLUMN " + other + " TYPE BIGINT");
        ids.add(step);
        model.get(name).put(step, -step);
      } else {
        alter("DROP COLUMN " + name);
        model.remove(name);
      }
      model.forEach(
          (column, values) ->
              assertThat(rows("SELECT id, " + column + " FROM $.t"))
                  .containsExactlyInAnyOrderElementsOf(
                      ids.stream().map(id -> id + "|" + values.get(id)).toList()));
    }
    assertThat(ids).isNotEmpty();
  }

  @Test
  void rivalStatementsAllLand() {
    sql("CREATE TABLE $.t (a INT)");

    IntStream.range(0, 4)
        .mapToObj(
            n ->
                CompletableFuture.runAsync(
                    () -> alter("ADD COLUMN c" + n + " INT DEFAULT " + n),
                    task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(rows("DESCRIBE $.t")).hasSize(5).contains("c3|int|YES|3|NO|null");
  }
}

package io.skep.benchmark.upkeep;

import static java.util.Objects.requireNonNull;

import io.skep.benchmark.harness.Testbed.Skep;
import io.skep.benchmark.harness.ThriftConnection;
import io.skep.copy.commit.SnapshotCommit;
import io.skep.core.jobs.Batches;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.function.Failable;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.expressions.Expressions;
import org.apache.thrift.TException;

/** Builds each measure's table twice. The data is written once, and linked into both. */
final class Inputs {
  private static final String DATABASE = "upkeep";
  private static final String POINTER = "metadata_location";
  private static final int SMALL_FILE_ROWS = 1_000;
  private static final int FILES_WITH_DELETES = 40;
  private static final int SNAPSHOTS_BETWEEN_OVERWRITES = 100;
  private static final int PARTITIONS_PER_CALL = 1_000;

  /** Two tables with the same live rows. */
  record Twins(String skep, String spark, long rows) {}

  private final Skep skep;
  private final Path scratch;
  private int inputs;

  Inputs(Skep skep, Path scratch) throws IOException, InterruptedException {
    this.skep = skep;
    this.scratch = scratch;
    skep.http().sql("CREATE DATABASE " + DATABASE);
  }

  Twins build(Measure measure, int size) throws IOException {
    Path directory = Files.createDirectory(scratch.resolve("input" + ++inputs));
    List<DataFile> files =
        switch (measure) {
          case SMALL -> write(directory, size, SMALL_FILE_ROWS);
          case DELETES ->
              write(directory, FILES_WITH_DELETES, Math.max(2, size / FILES_WITH_DELETES));
          case EXPIRE -> write(directory, 1, SMALL_FILE_ROWS);
          case CONVERT -> List.of();
        };
    Path hiveFile = directory.resolve("000000_0");
    if (measure == Measure.CONVERT) {
      Orders.writeForHive(hiveFile, SMALL_FILE_ROWS);
    }
    List<String> names = List.of("skep_" + inputs, "spark_" + inputs);
    List<Long> rows =
        names.parallelStream()
            .map(
                Failable.asFunction(
                    (String name) ->
                        measure == Measure.CONVERT
                            ? hive(name, hiveFile, size)
                            : iceberg(name, measure, files, size)))
            .toList();
    return new Twins(DATABASE + "." + names.get(0), DATABASE + "." + names.get(1), rows.get(0));
  }

  /**
   * Skep reads each commit's manifests soon after it, which must not run beside a timed statement.
   */
  void awaitQuiet() throws Exception {
    String hurry =
        "WITH due AS (UPDATE skep.manifest_scans SET due_at = least(due_at, now()) WHERE due_at IS NOT NULL RETURNING 1) SELECT count(*) FROM due";
    while (!skep.database().value(hurry).equals("0")) {
      Thread.sleep(200);
    }
  }

  /** The data files, manifests and manifest lists in the table's directory. */
  long filesOnDisk(String table) throws Exception {
    try (ThriftConnection thrift = new ThriftConnection(skep.thrift());
        Stream<Path> tree =
            Files.walk(
                LocalTable.path(
                    get(thrift, table.substring(DATABASE.length() + 1)).getSd().getLocation()))) {
      return tree.filter(it -> it.toString().matches(".*\\.(parquet|avro)")).count();
    }
  }

  private static List<DataFile> write(Path directory, int count, int rows) {
    return IntStream.range(0, count)
        .parallel()
        .mapToObj(
            i ->
                Uncheck.get(
                    () -> Orders.write(directory.resolve(i + ".parquet"), (long) i * rows, rows)))
        .toList();
  }

  /** Returns the number of live rows. */
  private long iceberg(String name, Measure measure, List<DataFile> files, int size)
      throws Exception {
    skep.http()
        .sql(
            "CREATE TABLE %s.%s (%s) TBLPROPERTIES ('skep.upkeep' = 'false')"
                .formatted(DATABASE, name, String.join(", ", Orders.COLUMNS)));
    try (ThriftConnection thrift = new ThriftConnection(skep.thrift())) {
      Table stored = get(thrift, name);
      String first = requireNonNull(stored.getParameters().get(POINTER));
      LocalTable local = new LocalTable(first);
      Files.createDirectories(LocalTable.path(local.current().location()).resolve("data"));
      if (measure == Measure.EXPIRE) {
        addSnapshots(local.table(), files.get(0), size);
      } else {
        addFiles(local.table(), files, measure == Measure.DELETES);
      }
      stored.putToParameters("previous_metadata_location", first);
      stored.putToParameters(POINTER, local.finish());
      thrift.client().alter_table(DATABASE, name, stored);
      Map<String, String> totals = local.current().currentSnapshot().summary();
      return Long.parseLong(totals.getOrDefault(SnapshotSummary.TOTAL_RECORDS_PROP, "0"))
          - Long.parseLong(totals.getOrDefault(SnapshotSummary.TOTAL_POS_DELETES_PROP, "0"));
    }
  }

  private static void addFiles(
      org.apache.iceberg.Table table, List<DataFile> files, boolean withDeletes)
      throws IOException {
    List<DataFile> linked = new ArrayList<>();
    for (DataFile file : files) {
      linked.add(link(table, file, linked.size()));
    }
    AppendFiles append = table.newFastAppend();
    linked.forEach(append::appendFile);
    append.commit();
    if (withDeletes) {
      RowDelta delta = table.newRowDelta();
      for (DataFile file : linked) {
        delta.addDeletes(Orders.deleteFrom(file));
      }
      delta.commit();
    }
  }

  /** Each snapshot adds a file, and every hundredth replaces all the earlier ones. */
  private static void addSnapshots(org.apache.iceberg.Table table, DataFile sample, int count)
      throws IOException {
    for (int i = 0; i < count; i++) {
      DataFile file = link(table, sample, i);
      if (i % SNAPSHOTS_BETWEEN_OVERWRITES == 2) {
        table.newOverwrite().overwriteByRowFilter(Expressions.alwaysTrue()).addFile(file).commit();
      } else {
        table
            .newFastAppend()
            .appendFile(file)
            .scanManifestsWith(SnapshotCommit.callingThread())
            .writeManifestsWith(SnapshotCommit.callingThread(), 1)
            .commit();
      }
    }
  }

  private static DataFile link(org.apache.iceberg.Table table, DataFile file, int number)
      throws IOException {
    String location = table.location() + "/data/" + number + ".parquet";
    Files.createLink(LocalTable.path(location), LocalTable.path(file.location()));
    return DataFiles.builder(table.spec()).copy(file).withPath(location).build();
  }

  private long hive(String name, Path file, int partitions) throws Exception {
    String classes = "org.apache.hadoop.hive.ql.io.parquet.";
    StorageDescriptor storage = new StorageDescriptor();
    Orders.COLUMNS.forEach(
        it ->
            storage.addToCols(
                new FieldSchema(
                    it.substring(0, it.indexOf(' ')), it.substring(it.indexOf(' ') + 1), null)));
    storage.setInputFormat(classes + "MapredParquetInputFormat");
    storage.setOutputFormat(classes + "MapredParquetOutputFormat");
    storage.setSerdeInfo(new SerDeInfo(null, classes + "serde.ParquetHiveSerDe", Map.of()));
    Table table = new Table();
    table.setDbName(DATABASE);
    table.setTableName(name);
    table.setSd(storage);
    table.addToPartitionKeys(new FieldSchema("day", "int", null));
    table.putToParameters("EXTERNAL", "TRUE");
    try (ThriftConnection thrift = new ThriftConnection(skep.thrift())) {
      thrift.client().create_table(table);
      Path home = LocalTable.path(get(thrift, name).getSd().getLocation());
      List<Partition> all = new ArrayList<>();
      for (int day = 0; day < partitions; day++) {
        Files.createLink(
            Files.createDirectory(home.resolve("day=" + day)).resolve(file.getFileName()), file);
        all.add(
            new Partition(List.of(String.valueOf(day)), DATABASE, name, 0, 0, storage, Map.of()));
      }
      for (List<Partition> batch : Batches.slices(all, PARTITIONS_PER_CALL)) {
        thrift.client().add_partitions(batch);
      }
    }
    return (long) partitions * SMALL_FILE_ROWS;
  }

  private static Table get(ThriftConnection thrift, String name) throws TException {
    return thrift.client().get_table_req(new GetTableRequest(DATABASE, name)).getTable();
  }
}

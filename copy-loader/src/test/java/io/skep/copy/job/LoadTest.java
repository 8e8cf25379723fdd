package io.skep.copy.job;

import static io.skep.core.Replica.CALLER;
import static io.skep.core.Replica.SALES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.copy.queue.LoadStatus;
import io.skep.copy.source.Sources;
import io.skep.copy.statement.CopyParser;
import io.skep.core.Replica;
import io.skep.core.model.Failure;
import io.skep.core.model.Settings;
import io.skep.core.model.SourceSettings;
import io.skep.core.storage.StorageSettings;
import io.skep.core.storage.TestDirectory;
import io.skep.iceberg.IcebergTables;
import io.skep.iceberg.NewTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a metastore that loads from the source {@code in} into {@code sales.t}. */
abstract class LoadTest {
  static final String COPY = "COPY INTO sales.t FROM '@in' FILE_FORMAT 'csv'";
  static final Schema SCHEMA =
      new Schema(
          optional(1, "id", Types.IntegerType.get()), optional(2, "name", Types.StringType.get()));

  @TempDir Path temporary;
  TestDirectory warehouse;
  TestDirectory source;
  Replica metastore;
  IcebergTables tables;
  Sources sources;
  Loads loads;
  String tableName = "t";

  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  static UUID submit(Loads replica, String sql) {
    return replica.submit(CALLER, sql, CopyParser.parse(sql));
  }

  TestDirectory newWarehouse() throws Exception {
    return TestDirectory.local(Files.createDirectory(temporary.resolve("warehouse")));
  }

  TestDirectory newSource() throws Exception {
    return TestDirectory.local(Files.createDirectory(temporary.resolve("in")));
  }

  Sources newSources(Settings settings) {
    return new Sources(settings);
  }

  @BeforeEach
  void start() throws Exception {
    warehouse = newWarehouse();
    source = newSource();
    Settings settings =
        warehouse
            .settings()
            .with(StorageSettings.DATA_DIR, temporary.toString())
            .withSource("in", new SourceSettings(source.root(), null, source.hadoop()));
    metastore = own(Replica.start(settings));
    tables = new IcebergTables(metastore.core());
    sources = own(newSources(settings));
    loads = loadsOn(metastore);
    loads.start();
  }

  @AfterEach
  void stop() throws Exception {
    while (!parts.isEmpty()) {
      parts.pop().close();
    }
  }

  <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  /** Not yet started. */
  Loads loadsOn(Replica replica) {
    return own(
        new Loads(
            replica.core(),
            new IcebergTables(replica.core()),
            sources,
            temporary.resolve("scratch")));
  }

  Loads anotherReplica() {
    Loads other = loadsOn(own(metastore.twin()));
    other.start();
    return other;
  }

  void createTable() {
    createTable(PartitionSpec.unpartitioned(), Map.of());
  }

  void createTable(PartitionSpec spec, Map<String, String> properties) {
    tables.create(
        CALLER,
        new NewTable(
            SALES.table("t"), SCHEMA, spec, null, true, properties, new SQLAllTableConstraints()));
  }

  /** Writes a CSV file with these ids. */
  void upload(String name, Object... ids) {
    String rows = Arrays.stream(ids).map(id -> id + ",n" + id + "\n").collect(Collectors.joining());
    write(name, "id,name\n" + rows);
  }

  void write(String name, String text) {
    write(name, text.getBytes(UTF_8));
  }

  void write(String name, byte[] content) {
    source.write(name, content);
  }

  LoadStatus undo(UUID load) {
    return finish(loads.submitUndo(CALLER, load));
  }

  /** The message with which the statement is refused. It must leave the rows as they were. */
  String refusal(String sql) {
    List<Integer> before = ids();
    LoadStatus status = run(sql);
    assertThat(status.problem()).as("%s", status).isNotNull();
    assertThat(status.problem().failure()).isEqualTo(Failure.REFUSED);
    assertThat(ids()).isEqualTo(before);
    return status.problem().message();
  }

  LoadStatus finish(UUID id) {
    return loads.await(id, Duration.ofMinutes(1));
  }

  LoadStatus run(String sql) {
    return finish(submit(loads, sql));
  }

  LoadStatus.Result copy(String sql) {
    return succeeded(run(sql));
  }

  long load(int id) {
    upload(id + ".csv", id);
    return copy(COPY).snapshotId();
  }

  void expire() {
    table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
    assertThat(table().snapshots()).hasSize(1);
  }

  static Map<String, String> forgetful(String version) {
    return Map.of(
        "format-version", version,
        "write.metadata.delete-after-commit.enabled", "true",
        "write.metadata.previous-versions-max", "1");
  }

  static LoadStatus.Result succeeded(LoadStatus status) {
    assertThat(status.state()).as(status.toString()).isEqualTo(LoadStatus.State.SUCCEEDED);
    return status.result();
  }

  /** Records, rejected records, files loaded and files skipped. */
  static String counts(LoadStatus.Result result) {
    return "%d %d %d %d"
        .formatted(
            result.records(),
            result.rejectedRecords(),
            result.filesLoaded(),
            result.filesSkipped());
  }

  /** The way of an engine to the table, through Iceberg's own code for Hadoop. */
  EngineOperations engine() {
    Configuration configuration = new Configuration(warehouse.files().getConf());
    configuration.set("fs.file.impl", RawLocalFileSystem.class.getName());
    configuration.setBoolean("fs.file.impl.disable.cache", true);
    return new EngineOperations(metastore, tableName, new HadoopFileIO(configuration));
  }

  Table table() {
    return new BaseTable(engine(), tableName);
  }

  /** Appends one row as an engine would, to a table without partitions. */
  void append(int id) {
    table().newFastAppend().appendFile(dataFile(List.of(id))).commit();
  }

  /** Rewrites all rows into one file. */
  void compact() {
    Table table = table();
    RewriteFiles rewrite =
        table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    table.newScan().planFiles().forEach(task -> rewrite.deleteFile(task.file()));
    rewrite.addFile(dataFile(ids())).commit();
  }

  private DataFile dataFile(List<Integer> ids) {
    Table table = table();
    String location = table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
    try {
      DataWriter<Record> writer =
          Parquet.writeData(table.io().newOutputFile(location))
              .forTable(table)
              .createWriterFunc(GenericParquetWriter::create)
              .build();
      try (writer) {
        ids.forEach(id -> writer.write(GenericRecord.create(table.schema()).copy("id", id)));
      }
      return writer.toDataFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<Integer> ids() {
    List<Integer> ids = new ArrayList<>();
    try (var rows = IcebergGenerics.read(table()).build()) {
      rows.forEach(row -> ids.add(((Number) row.getField("id")).intValue()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return ids.stream().sorted().toList();
  }

  /** The warehouse holds exactly the files that the table's metadata leads to. */
  void assertNoOrphans() {
    assertThat(storedFiles()).containsExactlyInAnyOrderElementsOf(reachableFiles());
  }

  Set<String> storedFiles() {
    Set<String> names = new HashSet<>();
    try {
      var files = warehouse.files().listFiles(warehouse.path("."), true);
      while (files.hasNext()) {
        names.add(files.next().getPath().getName());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return names;
  }

  /** Submits a load that writes its data files, and then waits for a lock that is already held. */
  UUID submitBehindLock(Loads replica, String sql) {
    return behindLock(() -> submit(replica, sql));
  }

  UUID behindLock(Supplier<UUID> submit) {
    String waiting = "SELECT count(*) FROM skep.locks";
    int before = Integer.parseInt(metastore.sql(waiting));
    UUID id = submit.get();
    until(() -> Integer.parseInt(metastore.sql(waiting)) > before);
    return id;
  }

  void unlock(long id) {
    metastore.core().locks.unlock(id);
  }

  /** The test's own time-out ends a wait that would never finish. */
  static void until(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertThat(Thread.currentThread().isInterrupted()).isFalse();
      LockSupport.parkNanos(10_000_000);
    }
  }

  private Set<String> reachableFiles() {
    Table table = table();
    Set<String> files = new HashSet<>(ReachableFileUtil.metadataFileLocations(table, false));
    for (Snapshot snapshot : table.snapshots()) {
      files.add(snapshot.manifestListLocation());
      for (ManifestFile manifest : snapshot.allManifests(table.io())) {
        files.add(manifest.path());
        try (var entries = ManifestFiles.read(manifest, table.io(), table.specs())) {
          entries.forEach(file -> files.add(file.location()));
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
    return files.stream()
        .map(file -> file.substring(file.lastIndexOf('/') + 1))
        .collect(Collectors.toSet());
  }
}

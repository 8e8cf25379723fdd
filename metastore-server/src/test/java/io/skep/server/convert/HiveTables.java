package io.skep.server.convert;

import io.skep.server.ServerPerClass;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Client;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.util.PartitionUtil;
import org.apache.thrift.TException;
import org.junit.jupiter.api.BeforeEach;

/**
 * Makes the Hive table {@code t}, and reads it back with Iceberg's library once it is converted.
 */
abstract class HiveTables extends ServerPerClass {
  static final String CONVERT = "ALTER TABLE $.t CONVERT TO ICEBERG";
  static final String CONVERT_BACK = "ALTER TABLE $.t CONVERT TO HIVE";
  private static final String HIVE = "org.apache.hadoop.hive.";
  private static final HadoopFileIO FILES = new HadoopFileIO(new Configuration());

  Client client;
  Path home;

  @BeforeEach
  void connect() throws TException {
    client = server.thrift();
    home = directory.resolve("lake/" + db + "/t");
  }

  /** An external table. Columns are written as {@code "a int; b string"}. */
  Table define(FileFormat format, String columns, String keys) {
    Table table = new Table();
    table.setDbName(db);
    table.setTableName("t");
    table.setOwner("ann");
    table.setSd(storage(format, columns, home));
    table.setPartitionKeys(columns(keys));
    table.putToParameters("EXTERNAL", "TRUE");
    return table;
  }

  void create(FileFormat format, String columns, String keys) throws TException {
    client.create_table(define(format, columns, keys));
  }

  Path addPartition(FileFormat format, String... values) throws TException {
    return addPartition(client, format, null, values);
  }

  Path addPartition(Client writer, FileFormat format, Path location, String... values)
      throws TException {
    Partition partition =
        new Partition(
            List.of(values),
            db,
            "t",
            0,
            0,
            storage(format, "n int", location),
            Map.of("by", "test"));
    return Path.of(
        writer.add_partition(partition).getSd().getLocation().substring("file:".length()));
  }

  Table stored() throws TException {
    return client.get_table_req(new GetTableRequest(db, "t")).getTable();
  }

  org.apache.iceberg.Table iceberg() throws TException {
    return new BaseTable(
        new StaticTableOperations(stored().getParameters().get("metadata_location"), FILES), "t");
  }

  List<String> read() throws Exception {
    return read(Expressions.alwaysTrue());
  }

  /** The rows, each as its values with commas between, in sorted order. */
  List<String> read(Expression filter) throws Exception {
    List<String> rows = new ArrayList<>();
    org.apache.iceberg.Table table = iceberg();
    Schema schema = table.schema();
    Evaluator wanted = new Evaluator(schema.asStruct(), filter);
    // As engines read. IcebergGenerics would not use the name mapping.
    for (FileScanTask task : table.newScan().filter(filter).planFiles()) {
      ReadBuilder<Record, ?> reader =
          FormatModelRegistry.readBuilder(
              task.file().format(), Record.class, FILES.newInputFile(task.file()));
      reader
          .withNameMapping(
              NameMappingParser.fromJson(table.properties().get("schema.name-mapping.default")))
          .project(schema)
          .filter(task.residual())
          .idToConstant(
              PartitionUtil.constantsMap(task, IdentityPartitionConverters::convertConstant));
      try (CloseableIterable<Record> records = reader.build()) {
        for (Record record : records) {
          if (wanted.eval(new InternalRecordWrapper(schema.asStruct()).wrap(record))) {
            rows.add(record.toString().replaceAll("^Record\\(|\\)$", ""));
          }
        }
      }
    }
    return rows.stream().sorted().toList();
  }

  /** All that lies in the table's directory. */
  List<String> tree() throws IOException {
    try (Stream<Path> paths = Files.walk(home)) {
      return paths.skip(1).map(it -> home.relativize(it).toString()).sorted().toList();
    }
  }

  private static StorageDescriptor storage(FileFormat format, String columns, Path location) {
    List<String> classes =
        switch (format) {
          case PARQUET ->
              List.of(
                  "ql.io.parquet.serde.ParquetHiveSerDe", "ql.io.parquet.MapredParquetInputFormat");
          case ORC -> List.of("ql.io.orc.OrcSerde", "ql.io.orc.OrcInputFormat");
          default -> List.of("serde2.avro.AvroSerDe", "ql.io.avro.AvroContainerInputFormat");
        };
    StorageDescriptor storage = new StorageDescriptor();
    storage.setCols(columns(columns));
    storage.setLocation(location == null ? null : "file:" + location);
    storage.setSerdeInfo(new SerDeInfo(null, HIVE + classes.get(0), new HashMap<>()));
    storage.setInputFormat(HIVE + classes.get(1));
    return storage;
  }

  private static List<FieldSchema> columns(String text) {
    return Stream.of(text.split("; "))
        .filter(it -> !it.isEmpty())
        .map(it -> new FieldSchema(it.split(" ", 2)[0], it.split(" ", 2)[1], null))
        .toList();
  }
}

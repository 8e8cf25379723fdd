package io.skep.benchmark.upkeep;

import static org.apache.iceberg.types.Types.NestedField.optional;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes the benchmark's rows, with the libraries that engines use. */
final class Orders {
  static final List<String> COLUMNS =
      List.of("id bigint", "customer int", "amount double", "status string", "note string");
  static final int DELETED_EVERY = 10;

  private static final Schema SCHEMA =
      new Schema(
          optional(1, "id", Types.LongType.get()),
          optional(2, "customer", Types.IntegerType.get()),
          optional(3, "amount", Types.DoubleType.get()),
          optional(4, "status", Types.StringType.get()),
          optional(5, "note", Types.StringType.get()));
  private static final MessageType WITHOUT_IDS =
      MessageTypeParser.parseMessageType(
          """
          message orders { optional int64 id; optional int32 customer; optional double amount;
            optional binary status (STRING); optional binary note (STRING); }
          """);
  private static final List<String> STATUSES = List.of("open", "paid", "shipped", "returned");

  private Orders() {}

  static DataFile write(Path file, long firstId, int rows) throws IOException {
    DataWriter<Record> writer =
        Parquet.writeData(LocalTable.FILES.newOutputFile(file.toString()))
            .schema(SCHEMA)
            .withSpec(PartitionSpec.unpartitioned())
            .set(TableProperties.PARQUET_COMPRESSION, "zstd")
            .createWriterFunc(GenericParquetWriter::create)
            .build();
    try (writer) {
      Record row = GenericRecord.create(SCHEMA);
      SplittableRandom random = new SplittableRandom(firstId);
      for (int i = 0; i < rows; i++) {
        writer.write(fill(row, firstId + i, random));
      }
    }
    return writer.toDataFile();
  }

  /** Without field ids, as Hive writes. */
  static void writeForHive(Path file, int rows) throws IOException {
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(WITHOUT_IDS).build()) {
      SplittableRandom random = new SplittableRandom(0);
      for (long id = 0; id < rows; id++) {
        Record row = fill(GenericRecord.create(SCHEMA), id, random);
        writer.write(
            new SimpleGroup(WITHOUT_IDS)
                .append("id", id)
                .append("customer", row.get(1, Integer.class))
                .append("amount", row.get(2, Double.class))
                .append("status", row.get(3, String.class))
                .append("note", row.get(4, String.class)));
      }
    }
  }

  /** Position deletes for the first row of the data file, and every tenth after it. */
  static DeleteFile deleteFrom(DataFile data) throws IOException {
    PositionDeleteWriter<Record> writer =
        Parquet.writeDeletes(
                LocalTable.FILES.newOutputFile(
                    data.location().replaceFirst("\\.parquet$", "-deletes.parquet")))
            .withSpec(PartitionSpec.unpartitioned())
            .metricsConfig(MetricsConfig.forPositionDelete())
            .buildPositionWriter();
    try (writer) {
      PositionDelete<Record> delete = PositionDelete.create();
      for (long position = 0; position < data.recordCount(); position += DELETED_EVERY) {
        writer.write(delete.set(data.location(), position));
      }
    }
    return writer.toDeleteFile();
  }

  private static Record fill(Record row, long id, SplittableRandom random) {
    row.set(0, id);
    row.set(1, random.nextInt(100_000));
    row.set(2, random.nextInt(1_000_000) / 100.0);
    row.set(3, STATUSES.get(random.nextInt(STATUSES.size())));
    row.set(4, "Deliver to gate " + Long.toHexString(random.nextLong()));
    return row;
  }
}

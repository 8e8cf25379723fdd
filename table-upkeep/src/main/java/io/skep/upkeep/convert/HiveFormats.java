package io.skep.upkeep.convert;

import io.skep.core.model.Names;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.FileFormat;

/** Which format engines read a table or a partition in. */
final class HiveFormats {
  private static final String PROVIDER = "spark.sql.sources.provider";
  private static final String HIVE_IO = "org.apache.hadoop.hive.ql.io.";

  /** By SerDe and input format. Hudi and symlink tables differ only in the latter. */
  private static final Map<List<String>, FileFormat> HIVE =
      Map.of(
          List.of(
              HIVE_IO + "parquet.serde.ParquetHiveSerDe",
              HIVE_IO + "parquet.MapredParquetInputFormat"),
          FileFormat.PARQUET,
          List.of(
              "parquet.hive.serde.ParquetHiveSerDe", "parquet.hive.DeprecatedParquetInputFormat"),
          FileFormat.PARQUET,
          List.of(HIVE_IO + "orc.OrcSerde", HIVE_IO + "orc.OrcInputFormat"),
          FileFormat.ORC,
          List.of(
              "org.apache.hadoop.hive.serde2.avro.AvroSerDe",
              HIVE_IO + "avro.AvroContainerInputFormat"),
          FileFormat.AVRO);

  private HiveFormats() {}

  /** Whether Spark reads it by its own parameters, whatever the storage descriptor says. */
  static boolean isDataSource(Table table) {
    return !table.getParameters().getOrDefault(PROVIDER, "hive").equalsIgnoreCase("hive");
  }

  /** The storage is the table's, or one of its partitions'. */
  static FileFormat of(Table table, StorageDescriptor storage) {
    if (isDataSource(table)) {
      String provider = table.getParameters().getOrDefault(PROVIDER, "");
      return switch (HiveSchema.lower(provider)) {
        case "parquet", "org.apache.spark.sql.parquet" -> FileFormat.PARQUET;
        case "orc", "org.apache.spark.sql.hive.orc" -> FileFormat.ORC;
        case "avro", "com.databricks.spark.avro" -> FileFormat.AVRO;
        default -> throw unsupported("Spark's data source " + provider);
      };
    }
    String serde = String.valueOf(storage.getSerdeInfo().getSerializationLib());
    String input = String.valueOf(storage.getInputFormat());
    FileFormat format = HIVE.get(List.of(serde, input));
    if (format == null) {
      throw unsupported(input + " and " + serde);
    }
    return format;
  }

  /** A parameter of the table or of its SerDe, in any letter case. */
  static Optional<String> option(Table table, String name) {
    return Stream.of(table.getParameters(), table.getSd().getSerdeInfo().getParameters())
        .flatMap(parameters -> parameters.entrySet().stream())
        .filter(it -> it.getKey().equalsIgnoreCase(name))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  private static NotConvertible unsupported(String reader) {
    return new NotConvertible(
        "it is read with %s, and only plain Parquet, ORC and Avro can stay in place",
        Names.abbreviate(reader));
  }
}

package io.skep.upkeep.convert;

import static java.util.stream.Collectors.toMap;

import io.skep.common.Text;
import io.skep.copy.batch.BadFileException;
import io.skep.core.catalog.schema.DeclaredColumn;
import io.skep.core.catalog.schema.SparkSchema;
import io.skep.core.model.Failure;
import io.skep.core.storage.StreamedFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * A Hive table's columns in Iceberg's types, from wherever its engines take them. Whether a
 * timestamp has a zone is left to the files.
 *
 * @param columns the data columns, then the partition keys, numbered as Iceberg numbers a new table
 * @param defaulted the columns in which a file that lacks a field does not read as NULL
 */
record HiveSchema(StructType columns, int partitionKeys, Set<String> defaulted) {
  private static final int LARGEST_AVRO_SCHEMA = 4 << 20;

  static HiveSchema of(Table table, StreamedFiles files) {
    List<DeclaredColumn> spark = SparkSchema.columns(table);
    boolean dataSource = HiveFormats.isDataSource(table) && !spark.isEmpty();
    Optional<org.apache.avro.Schema> avro =
        dataSource ? Optional.empty() : avroSchema(table, files);
    List<FieldSchema> declared = new ArrayList<>();
    if (dataSource) {
      spark.stream()
          .filter(it -> !it.partitionKey())
          .forEach(it -> declared.add(new FieldSchema(it.name(), it.type(), it.comment())));
    } else {
      declared.addAll(avro.map(AvroColumns::declared).orElse(table.getSd().getCols()));
    }
    if (declared.isEmpty()) {
      throw new NotConvertible("its definition has no columns");
    }
    declared.addAll(table.getPartitionKeys());
    StructType columns = convert(declared, spark);
    Set<String> defaulted =
        SparkSchema.fillsMissingColumns(table)
            ? Set.copyOf(columns.fields().stream().map(it -> lower(it.name())).toList())
            : avro.map(AvroColumns::defaulted).orElse(Set.of());
    return new HiveSchema(columns, table.getPartitionKeysSize(), defaulted);
  }

  List<NestedField> dataColumns() {
    return columns.fields().subList(0, columns.fields().size() - partitionKeys);
  }

  List<NestedField> keys() {
    return columns.fields().subList(dataColumns().size(), columns.fields().size());
  }

  PartitionSpec spec(Schema schema) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    keys().forEach(key -> spec.identity(key.name()));
    return spec.build();
  }

  static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** The metastore keeps names in lower case, and Spark shows them as they were declared. */
  private static StructType convert(List<FieldSchema> declared, List<DeclaredColumn> spark) {
    Map<String, String> spelling =
        spark.stream().collect(toMap(it -> lower(it.name()), DeclaredColumn::name, (a, b) -> a));
    AtomicInteger ids = new AtomicInteger();
    List<NestedField> fields = new ArrayList<>();
    for (FieldSchema column : declared) {
      fields.add(
          NestedField.optional(
              ids.incrementAndGet(),
              spelling.getOrDefault(lower(column.getName()), column.getName()),
              HiveTypes.read(column.getName(), column.getType(), ids::incrementAndGet),
              column.getComment()));
    }
    try {
      Schema schema = TypeUtil.assignIncreasingFreshIds(new Schema(fields));
      // This refuses two names that differ only in letter case.
      TypeUtil.indexByLowerCaseName(schema.asStruct());
      return schema.asStruct();
    } catch (ValidationException | IllegalArgumentException e) {
      throw new NotConvertible("Iceberg refuses its columns: %s", e.getMessage());
    }
  }

  /** Avro's SerDe prefers this to the columns in the metastore, which may be stale or missing. */
  private static Optional<org.apache.avro.Schema> avroSchema(Table table, StreamedFiles files) {
    if (HiveFormats.of(table, table.getSd()) != FileFormat.AVRO) {
      return Optional.empty();
    }
    Optional<String> url = avroOption(table, "avro.schema.url");
    try {
      return avroOption(table, "avro.schema.literal")
          .or(() -> url.map(it -> read(files, it)))
          .map(AvroColumns::parse);
    } catch (BadFileException e) {
      throw new NotConvertible("its Avro schema is unusable: %s", e.getMessage());
    }
  }

  private static Optional<String> avroOption(Table table, String name) {
    return HiveFormats.option(table, name).filter(it -> !it.equals("none"));
  }

  private static String read(StreamedFiles files, String url) {
    if (url.startsWith("http")) {
      throw new NotConvertible(
          "its avro.schema.url is a web address, which Skep does not fetch. Set avro.schema.literal");
    }
    try (InputStream file = files.open(url)) {
      return Text.read(new ByteArrayInputStream(file.readNBytes(LARGEST_AVRO_SCHEMA)));
    } catch (IOException e) {
      throw Failure.UNAVAILABLE.because("Cannot read %s: %s", url, e.getMessage());
    }
  }
}

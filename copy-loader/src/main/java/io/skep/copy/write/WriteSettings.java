package io.skep.copy.write;

import static org.apache.iceberg.TableProperties.DEFAULT_WRITE_METRICS_MODE;
import static org.apache.iceberg.TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION_LEVEL;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.WRITE_TARGET_FILE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT;

import io.skep.core.model.Failure;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsUtil;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;

/** How a table wants its data files written. */
public record WriteSettings(
    Schema schema,
    MessageType parquetSchema,
    PartitionSpec spec,
    MetricsConfig metrics,
    CompressionCodecName codec,
    int compressionLevel,
    long pageBytes,
    long pageRows,
    long dictionaryBytes,
    long rowGroupBytes,
    long fileBytes) {
  private static final int ZSTD_DEFAULT_LEVEL = 3;

  public static WriteSettings of(TableMetadata table) {
    return of(table, table.schema());
  }

  /** For files that have other columns after the table's, such as those of row lineage. */
  public static WriteSettings of(TableMetadata table, Schema schema) {
    MessageType parquetSchema = ParquetSchemaUtil.convert(schema, "table");
    return new WriteSettings(
        schema,
        parquetSchema,
        table.spec(),
        metrics(table, schema, parquetSchema),
        codec(table.property(PARQUET_COMPRESSION, "zstd")),
        (int) number(table, PARQUET_COMPRESSION_LEVEL, ZSTD_DEFAULT_LEVEL),
        number(table, PARQUET_PAGE_SIZE_BYTES, PARQUET_PAGE_SIZE_BYTES_DEFAULT),
        number(table, PARQUET_PAGE_ROW_LIMIT, PARQUET_PAGE_ROW_LIMIT_DEFAULT),
        number(table, PARQUET_DICT_SIZE_BYTES, PARQUET_DICT_SIZE_BYTES_DEFAULT),
        number(table, PARQUET_ROW_GROUP_SIZE_BYTES, PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT),
        number(table, WRITE_TARGET_FILE_SIZE_BYTES, WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT));
  }

  public WriteSettings withFileBytes(long bytes) {
    return new WriteSettings(
        schema,
        parquetSchema,
        spec,
        metrics,
        codec,
        compressionLevel,
        pageBytes,
        pageRows,
        dictionaryBytes,
        rowGroupBytes,
        bytes);
  }

  /**
   * Iceberg's {@code MetricsUtil.metricsMode} looks a mode up by its name in the file, where {@code
   * e-mail} is {@code e_x2Dmail}. So each field's mode is stated again under that name.
   */
  private static MetricsConfig metrics(
      TableMetadata table, Schema schema, MessageType parquetSchema) {
    MetricsConfig wanted =
        MetricsConfig.from(table.properties(), table.schema(), table.sortOrder());
    Schema stored = ParquetSchemaUtil.convertAndPrune(parquetSchema);
    Map<String, String> modes = new HashMap<>(Map.of(DEFAULT_WRITE_METRICS_MODE, "none"));
    for (Map.Entry<Integer, String> field : stored.idToName().entrySet()) {
      String mode = MetricsUtil.metricsMode(schema, wanted, field.getKey()).toString();
      modes.put(METRICS_MODE_COLUMN_CONF_PREFIX + field.getValue(), mode);
    }
    return MetricsConfig.from(modes, stored, SortOrder.unsorted());
  }

  private static CompressionCodecName codec(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "zstd" -> CompressionCodecName.ZSTD;
      case "snappy" -> CompressionCodecName.SNAPPY;
      case "gzip" -> CompressionCodecName.GZIP;
      case "lz4" -> CompressionCodecName.LZ4;
      case "lz4_raw" -> CompressionCodecName.LZ4_RAW;
      case "uncompressed", "none" -> CompressionCodecName.UNCOMPRESSED;
      default ->
          throw Failure.REFUSED.because(
              "The table's %s is %s. Skep writes zstd, snappy, gzip, lz4, lz4_raw or uncompressed",
              PARQUET_COMPRESSION, name);
    };
  }

  public static long number(TableMetadata table, String property, long otherwise) {
    try {
      return table.propertyAsLong(property, otherwise);
    } catch (NumberFormatException e) {
      throw Failure.REFUSED.because("The table's property %s is not a whole number", property);
    }
  }
}

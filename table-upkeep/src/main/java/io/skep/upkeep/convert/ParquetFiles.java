package io.skep.upkeep.convert;

import io.skep.copy.format.parquet.ParquetFooter;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** Summarizes a Parquet file from its footer. */
final class ParquetFiles {
  private ParquetFiles() {}

  static FileSummary summarize(InputFile file, ColumnMapping mapping, ColumnMetrics metrics)
      throws IOException {
    ParquetFooter footer = ParquetFooter.read(file);
    footer.metadata().getRow_groups().removeIf(group -> group.getNum_rows() == 0);
    if (footer.metadata().getRow_groups().isEmpty()) {
      return FileSummary.NO_ROWS;
    }
    // The converter drops the statistics that their writer is known to have got wrong.
    ParquetMetadata metadata =
        new ParquetMetadataConverter().fromParquetMetadata(footer.metadata());
    ParquetTimes times = new ParquetTimes(footer, metadata);
    mapping
        .match(FileFormat.PARQUET, ParquetColumns.of(metadata.getFileMetaData().getSchema()))
        .forEach(
            (leaf, field) -> {
              List<ColumnChunkMetaData> chunks =
                  metadata.getBlocks().stream().map(it -> it.getColumns().get(leaf)).toList();
              times.consider(field, chunks, measure(field, chunks, metrics));
            });
    times.check(file);
    long rows = metadata.getBlocks().stream().mapToLong(BlockMetaData::getRowCount).sum();
    return new FileSummary(metrics.of(rows), ParquetUtil.getSplitOffsets(metadata));
  }

  /** Returns the least value, if every row group tells its own. */
  private static @Nullable Object measure(
      NestedField field, List<ColumnChunkMetaData> chunks, ColumnMetrics metrics) {
    Statistics<?> all = Statistics.createStats(chunks.get(0).getPrimitiveType());
    long size = 0;
    long values = 0;
    boolean counted = true;
    boolean bounded = !ParquetTimes.isInt96(chunks.get(0));
    for (ColumnChunkMetaData chunk : chunks) {
      Statistics<?> statistics = chunk.getStatistics();
      size += chunk.getTotalSize();
      values += chunk.getValueCount();
      counted &= statistics.isNumNullsSet();
      bounded &= statistics.hasNonNullValue() || statistics.getNumNulls() == chunk.getValueCount();
      all.mergeStatistics(statistics);
    }
    metrics.count(field, size, values, counted ? all.getNumNulls() : -1);
    if (!bounded || !all.hasNonNullValue()) {
      return null;
    }
    metrics.bound(
        field, value(field.type(), all.genericGetMin()), value(field.type(), all.genericGetMax()));
    return all.genericGetMin();
  }

  private static Object value(Type type, Object stored) {
    if (type instanceof Types.DecimalType decimal) {
      return stored instanceof Binary bytes
          ? new BigDecimal(new BigInteger(bytes.getBytes()), decimal.scale())
          : BigDecimal.valueOf(((Number) stored).longValue(), decimal.scale());
    }
    if (stored instanceof Binary bytes) {
      return type.typeId() == Type.TypeID.STRING ? bytes.toStringUsingUTF8() : bytes.toByteBuffer();
    }
    return stored;
  }
}

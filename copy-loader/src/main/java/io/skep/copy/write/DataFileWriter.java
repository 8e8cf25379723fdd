package io.skep.copy.write;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.jspecify.annotations.Nullable;

/** Writes one Parquet file. The library frames the pages and writes the footer. */
final class DataFileWriter implements Closeable {
  /** Only huge values make a footer this heavy, and the file then ends early. */
  private static final long MOST_FOOTER_BYTES = 8 << 20;

  private final WriteSettings settings;
  private final @Nullable StructLike partition;
  private final String location;
  private final ParquetOutput output;
  private final ParquetFileWriter file;
  private List<ChunkSummary> columns = List.of();

  DataFileWriter(OutputFile target, @Nullable StructLike partition, WriteSettings settings)
      throws IOException {
    this.settings = settings;
    this.partition = partition;
    this.location = target.location();
    this.output = new ParquetOutput(target.create());
    this.file =
        new ParquetFileWriter(
            output,
            settings.parquetSchema(),
            ParquetFileWriter.Mode.CREATE,
            settings.rowGroupBytes(),
            0,
            ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH,
            ParquetProperties.DEFAULT_STATISTICS_TRUNCATE_LENGTH,
            true);
    file.start();
  }

  long length() throws IOException {
    return file.getPos();
  }

  /** Takes the writer's rows as a row group. Returns whether the file has reached its size. */
  boolean append(RowGroupWriter rows) throws IOException {
    List<ChunkSummary> chunks = rows.end(file);
    for (int i = 0; i < columns.size(); i++) {
      chunks.set(i, columns.get(i).plus(chunks.get(i)));
    }
    columns = chunks;
    return length() >= settings.fileBytes()
        || columns.stream().mapToLong(ChunkSummary::footerWeight).sum() > MOST_FOOTER_BYTES;
  }

  DataFile finish() throws IOException {
    file.end(Map.of("iceberg.schema", SchemaParser.toJson(settings.schema())));
    ParquetMetadata footer = file.getFooter();
    DataFiles.Builder builder =
        DataFiles.builder(settings.spec())
            .withPath(location)
            .withFormat(FileFormat.PARQUET)
            .withFileSizeInBytes(output.getPos())
            .withSplitOffsets(ParquetUtil.getSplitOffsets(footer))
            .withMetrics(
                ParquetUtil.footerMetrics(
                    footer, columns.stream().flatMap(ChunkSummary::metrics), settings.metrics()));
    return (partition == null ? builder : builder.withPartition(partition)).build();
  }

  @Override
  public void close() throws IOException {
    output.close();
  }
}

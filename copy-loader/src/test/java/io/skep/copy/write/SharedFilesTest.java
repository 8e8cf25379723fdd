package io.skep.copy.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Files;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedFilesTest {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.optional(1, "x", Types.DoubleType.get()));

  @Test
  void lanesFillOneFileWhoseMetricsCoverThemAll(@TempDir Path directory) throws IOException {
    TableMetadata table =
        TableMetadata.newTableMetadata(SCHEMA, PartitionSpec.unpartitioned(), "t", Map.of());
    LoadOutput output =
        new LoadOutput() {
          @Override
          public OutputFile newDataFile(PartitionSpec spec, StructLike partition) {
            return Files.localOutput(directory.resolve("only.parquet").toFile());
          }

          @Override
          public void discardAll() {}
        };
    List<DataFile> files;
    try (TableWriter writer =
        TableWriter.sharingFiles(WriteSettings.of(table), output, 2, 1 << 20, directory)) {
      writer.lane(0).write(batch(1.5, Double.NaN, -2.0));
      writer.lane(1).write(batch(null, 7.0, Double.NaN));
      writer.finish(() -> {});
      files = writer.dataFiles();
    }

    assertThat(files).hasSize(1);
    DataFile file = files.get(0);
    assertThat(file.splitOffsets()).hasSize(2);
    assertThat(
            List.of(
                file.recordCount(), file.nullValueCounts().get(1), file.nanValueCounts().get(1)))
        .containsExactly(6L, 1L, 2L);
    assertThat(
            Stream.of(file.lowerBounds(), file.upperBounds())
                .map(
                    bounds ->
                        Conversions.<Double>fromByteBuffer(Types.DoubleType.get(), bounds.get(1))))
        .containsExactly(-2.0, 7.0);
  }

  private static Batch batch(Double... values) {
    Batch batch = Batch.of(SCHEMA);
    for (Double value : values) {
      batch.addRow(0);
      Values.add(batch.column(0), value);
    }
    return batch;
  }
}

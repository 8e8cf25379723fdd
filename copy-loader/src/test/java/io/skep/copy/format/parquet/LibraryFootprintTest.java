package io.skep.copy.format.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class LibraryFootprintTest {
  private static final int LONG = 4 << 20;

  @Test
  void countsTheWantedColumnsAsTheyAreOnceDecompressed() throws IOException {
    Schema schema =
        new Schema(
            Types.NestedField.optional(1, "n", Types.IntegerType.get()),
            Types.NestedField.optional(2, "s", Types.StringType.get()));
    InMemoryOutputFile output = new InMemoryOutputFile();
    try (FileAppender<Record> writer =
        Parquet.write(output)
            .schema(schema)
            .createWriterFunc(GenericParquetWriter::create)
            .build()) {
      writer.add(GenericRecord.create(schema).copy("n", 1, "s", "x".repeat(LONG)));
      for (int i = 0; i < 99; i++) {
        writer.add(GenericRecord.create(schema));
      }
    }
    InputFile file = output.toInputFile();

    assertThat(LibraryFootprint.of(file, (id, name) -> name.equals("n"), true))
        .isBetween(1L, 1_000L);
    assertThat(LibraryFootprint.of(file, (id, name) -> true, false)).isBetween(1L << 20, 2L << 20);
    assertThat(LibraryFootprint.of(file, (id, name) -> true, true)).isGreaterThan(3L * LONG);
  }
}

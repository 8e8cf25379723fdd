package io.skep.benchmark.copy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.DataWriter;
import org.apache.iceberg.data.orc.GenericOrcWriter;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;

/** Writes lineitem as ORC or Avro, with the codecs that Spark uses unless told otherwise. */
final class TypedFiles {
  private TypedFiles() {}

  /** The new file's extension gives its format. */
  static void convert(Path parquet, Path file) throws IOException {
    Schema schema = schema();
    Path unfinished = Files.createDirectories(file.getParent()).resolveSibling("unfinished");
    OutputFile output = org.apache.iceberg.Files.localOutput(unfinished.toFile());
    try (CloseableIterable<Record> rows =
            Parquet.read(org.apache.iceberg.Files.localInput(parquet.toFile()))
                .project(schema)
                .createReaderFunc(type -> GenericParquetReaders.buildReader(schema, type))
                .build();
        FileAppender<Record> appender =
            file.toString().endsWith(".orc") ? orc(output, schema) : avro(output, schema)) {
      appender.addAll(rows);
    }
    Files.move(unfinished, file);
  }

  private static FileAppender<Record> orc(OutputFile output, Schema schema) {
    return ORC.write(output)
        .schema(schema)
        .createWriterFunc(GenericOrcWriter::buildWriter)
        .set(TableProperties.ORC_COMPRESSION, "zstd")
        .overwrite()
        .build();
  }

  private static FileAppender<Record> avro(OutputFile output, Schema schema) throws IOException {
    return Avro.write(output)
        .schema(schema)
        .createWriterFunc(DataWriter::create)
        .set(TableProperties.AVRO_COMPRESSION, "snappy")
        .overwrite()
        .build();
  }

  /** The ids are the positions, by which Iceberg reads a file that has none. */
  private static Schema schema() {
    List<Types.NestedField> fields = new ArrayList<>();
    for (String column : Lineitem.COLUMNS.toLowerCase(Locale.ROOT).split(", ", -1)) {
      String[] words = column.replace("bigint", "long").split(" ", -1);
      fields.add(
          Types.NestedField.optional(fields.size() + 1, words[0], Types.fromTypeName(words[1])));
    }
    return new Schema(fields);
  }
}

package io.skep.copy.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.skep.copy.format.avro.AvroContainer;
import io.skep.copy.format.orc.OrcFiles;
import io.skep.copy.format.parquet.ParquetFiles;
import io.skep.copy.format.xlsx.Workbooks;
import io.skep.copy.statement.FileFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.commons.io.function.Uncheck;
import org.apache.orc.CompressionKind;
import org.apache.orc.TypeDescription;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;

/** The same row of text in each format. */
final class Samples {
  private Samples() {}

  /**
   * Adds a file, whose name gets the format's extension. Names and values are set apart by bars.
   */
  static TestLoad add(TestLoad load, FileFormat format, String path, String names, String values) {
    List<String> header = List.of(names.split("\\|", -1));
    List<String> row = List.of(values.split("\\|", -1));
    byte[] content =
        switch (format) {
          case CSV -> (String.join(",", header) + "\n" + String.join(",", row)).getBytes(UTF_8);
          case JSON ->
              IntStream.range(0, header.size())
                  .mapToObj(i -> "\"%s\":\"%s\"".formatted(header.get(i), row.get(i)))
                  .collect(joining(",", "{", "}"))
                  .getBytes(UTF_8);
          case PARQUET -> parquet(header, row);
          case AVRO -> Uncheck.get(() -> avro(header, row));
          case ORC -> Uncheck.get(() -> orc(header, row));
          case XLSX ->
              Uncheck.get(new Workbooks().sheet((names + " / " + values).replace('|', ','))::bytes);
        };
    return load.file(path + "." + format.name().toLowerCase(Locale.ROOT), content);
  }

  /** Avro's writer refuses the names that other writers allow, unless it is given their schema. */
  private static byte[] avro(List<String> header, List<String> row) throws IOException {
    String fields =
        header.stream()
            .map("{\"name\":\"%s\",\"type\":\"string\"}"::formatted)
            .collect(joining(","));
    Schema schema =
        AvroContainer.parse("{\"type\":\"record\",\"name\":\"r\",\"fields\":[" + fields + "]}");
    GenericData.Record record = new GenericData.Record(schema);
    IntStream.range(0, row.size()).forEach(i -> record.put(i, row.get(i)));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer.create(schema, out).append(record);
    }
    return out.toByteArray();
  }

  private static byte[] orc(List<String> header, List<String> row) throws IOException {
    TypeDescription schema = TypeDescription.createStruct();
    header.forEach(name -> schema.addField(name, TypeDescription.createString()));
    return OrcFiles.write(schema, CompressionKind.NONE, List.of(List.copyOf(row)));
  }

  private static byte[] parquet(List<String> header, List<String> row) {
    Types.MessageTypeBuilder schema = Types.buildMessage();
    header.forEach(
        name ->
            schema
                .optional(PrimitiveTypeName.BINARY)
                .as(LogicalTypeAnnotation.stringType())
                .named(name));
    try {
      return ParquetFiles.write(
          schema.named("m"),
          1,
          (group, number) ->
              IntStream.range(0, row.size())
                  .forEach(i -> group.add(i, Binary.fromString(row.get(i)))),
          builder -> {});
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

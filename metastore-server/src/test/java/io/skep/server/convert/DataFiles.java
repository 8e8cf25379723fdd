package io.skep.server.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.temporal.JulianFields;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes files as Hive's engines do: with the formats' own libraries, and without field ids. */
public final class DataFiles {
  private static final Configuration HADOOP = new Configuration();

  private DataFiles() {}

  /** A row of values, which may be null. */
  static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }

  static NanoTime int96(String time) {
    LocalDateTime parsed = LocalDateTime.parse(time);
    return new NanoTime(
        (int) parsed.getLong(JulianFields.JULIAN_DAY), parsed.toLocalTime().toNanoOfDay());
  }

  public static Path parquet(Path file, String fields, List<?>... rows) throws IOException {
    return parquet(file, fields, builder -> {}, rows);
  }

  /** A group is a list of its fields' values, and a repeated field a list of its own. */
  static Path parquet(
      Path file, String fields, Consumer<ExampleParquetWriter.Builder> options, List<?>... rows)
      throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message m { " + fields + " }");
    Files.createDirectories(file.getParent());
    ExampleParquetWriter.Builder builder =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withConf(HADOOP).withType(schema);
    options.accept(builder);
    try (ParquetWriter<Group> writer = builder.build()) {
      for (List<?> row : rows) {
        writer.write(fill(new SimpleGroup(schema), row));
      }
    }
    return file;
  }

  static Path orc(Path file, String fields, List<?>... rows) throws IOException {
    TypeDescription schema = TypeDescription.fromString("struct<" + fields + ">");
    OrcFile.WriterOptions options =
        OrcFile.writerOptions(HADOOP)
            .setSchema(schema)
            .useUTCTimestamp(true)
            .fileSystem(FileSystem.getLocal(HADOOP).getRaw());
    try (Writer writer =
        OrcFile.createWriter(new org.apache.hadoop.fs.Path(file.toString()), options)) {
      VectorizedRowBatch batch = schema.createRowBatch();
      for (List<?> row : rows) {
        set(new StructColumnVector(batch.getMaxSize(), batch.cols), batch.size++, row);
      }
      writer.addRowBatch(batch);
    }
    return file;
  }

  /** The fields and the rows are in Avro's JSON, with single quotes. */
  static Path avro(Path file, String fields, String... rows) throws IOException {
    Schema schema = new Schema.Parser().parse(avroSchema(fields));
    Files.createDirectories(file.getParent());
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      writer.create(schema, file.toFile());
      for (String row : rows) {
        writer.append(
            new GenericDatumReader<>(schema)
                .read(null, DecoderFactory.get().jsonDecoder(schema, row.replace('\'', '"'))));
      }
    }
    return file;
  }

  static String avroSchema(String fields) {
    return ("{'type':'record','name':'r','fields':[" + fields + "]}").replace('\'', '"');
  }

  private static Group fill(Group group, List<?> values) {
    for (int i = 0; i < values.size(); i++) {
      boolean repeated =
          group
              .getType()
              .getType(i)
              .isRepetition(org.apache.parquet.schema.Type.Repetition.REPEATED);
      for (Object value : repeated ? (List<?>) values.get(i) : row(values.get(i))) {
        add(group, i, value);
      }
    }
    return group;
  }

  private static void add(Group group, int field, Object value) {
    if (value instanceof List<?> fields) {
      fill(group.addGroup(field), fields);
    } else if (value instanceof Integer number) {
      group.add(field, number);
    } else if (value instanceof Long number) {
      group.add(field, number);
    } else if (value instanceof Float number) {
      group.add(field, number);
    } else if (value instanceof NanoTime time) {
      group.add(field, time);
    } else if (value != null) {
      group.add(field, (String) value);
    }
  }

  private static void set(ColumnVector vector, int row, Object value) {
    if (value == null) {
      vector.noNulls = false;
      vector.isNull[row] = true;
    } else if (vector instanceof StructColumnVector struct) {
      for (int i = 0; i < struct.fields.length; i++) {
        set(struct.fields[i], row, ((List<?>) value).get(i));
      }
    } else if (vector instanceof ListColumnVector list) {
      list.offsets[row] = list.childCount;
      list.lengths[row] = ((List<?>) value).size();
      ((List<?>) value).forEach(element -> set(list.child, list.childCount++, element));
    } else if (vector instanceof LongColumnVector numbers) {
      numbers.vector[row] = ((Number) value).longValue();
    } else if (vector instanceof TimestampColumnVector times) {
      times.set(row, Timestamp.from(Instant.parse(value + "Z")));
    } else {
      byte[] text = value.toString().getBytes(UTF_8);
      ((BytesColumnVector) vector).setRef(row, text, 0, text.length);
    }
  }
}

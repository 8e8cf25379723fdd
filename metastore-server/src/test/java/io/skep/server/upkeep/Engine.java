package io.skep.server.upkeep;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.stream.Streams;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * Writes and reads a table with Iceberg's own library, as an engine would. Its first column is id.
 */
public record Engine(Table table) {
  /** Fills the columns in order, and leaves the rest null. */
  public Record row(Object... values) {
    Record row = GenericRecord.create(table.schema());
    for (int i = 0; i < values.length; i++) {
      row.set(i, values[i]);
    }
    return row;
  }

  /** One commit, with a Parquet file of rows that have only an id. */
  public DataFile append(long... ids) {
    return append(FileFormat.PARQUET, Arrays.stream(ids).mapToObj(this::row).toList());
  }

  /** The rows must be of one partition. */
  public DataFile append(FileFormat format, List<Record> rows) {
    StructLike partition = partitionOf(rows.get(0));
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .dataFileFormat(format)
            .build()
            .newDataWriter(files(format).newOutputFile(), table.spec(), partition);
    rows.forEach(writer::write);
    Uncheck.run(writer::close);
    table.newFastAppend().appendFile(writer.toDataFile()).commit();
    return writer.toDataFile();
  }

  /** With a delete file in format 2, and a deletion vector in format 3. */
  public void deletePositions(DataFile file, long... positions) {
    PartitionSpec spec = table.specs().get(file.specId());
    RowDelta delta = table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
    if (TableUtil.formatVersion(table) < 3) {
      PositionDeleteWriter<Record> writer =
          new GenericFileWriterFactory.Builder(table)
              .build()
              .newPositionDeleteWriter(
                  files(FileFormat.PARQUET).newOutputFile(), spec, file.partition());
      for (long position : positions) {
        writer.write(PositionDelete.<Record>create().set(file.location(), position));
      }
      Uncheck.run(writer::close);
      delta.addDeletes(writer.toDeleteFile());
    } else {
      List<DeleteFile> earlier =
          tasks().stream()
              .filter(task -> task.file().location().equals(file.location()))
              .flatMap(task -> task.deletes().stream())
              .filter(ContentFileUtil::isDV)
              .toList();
      BaseDVFileWriter writer =
          new BaseDVFileWriter(
              files(FileFormat.PUFFIN),
              path ->
                  earlier.isEmpty()
                      ? null
                      : new BaseDeleteLoader(table.io()::newInputFile)
                          .loadPositionDeletes(earlier, path));
      for (long position : positions) {
        writer.delete(file.location(), position, spec, file.partition());
      }
      Uncheck.run(writer::close);
      writer.result().deleteFiles().forEach(delta::addDeletes);
      earlier.forEach(delta::removeDeletes);
    }
    delta.commit();
  }

  /** An equality delete of the row's id, in the row's partition. */
  public void deleteKey(Record row) {
    Schema key = new Schema(table.schema().columns().get(0));
    EqualityDeleteWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .equalityFieldIds(new int[] {key.columns().get(0).fieldId()})
            .equalityDeleteRowSchema(key)
            .build()
            .newEqualityDeleteWriter(
                files(FileFormat.PARQUET).newOutputFile(), table.spec(), partitionOf(row));
    Record id = GenericRecord.create(key);
    id.set(0, row.get(0));
    writer.write(id);
    Uncheck.run(writer::close);
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
  }

  public List<Long> ids() {
    return read(table.schema()).stream().map(row -> (Long) row.get(0)).sorted().toList();
  }

  /** As text, sorted, and with their lineage if the table has that. */
  public List<String> rows() {
    table.refresh();
    Schema schema =
        TableUtil.supportsRowLineage(table)
            ? MetadataColumns.schemaWithRowLineage(table.schema())
            : table.schema();
    // A row that had deletes applied ends in its position.
    return read(schema).stream()
        .map(
            row ->
                IntStream.range(0, schema.columns().size())
                    .mapToObj(i -> show(row.get(i)))
                    .collect(joining("|")))
        .sorted()
        .toList();
  }

  /** In the files' order. */
  public List<Record> read(Schema schema) {
    table.refresh();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).project(schema).build()) {
      return Streams.of(rows).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public List<FileScanTask> tasks() {
    table.refresh();
    return Streams.of(table.newScan().planFiles()).toList();
  }

  /** The files in storage, without Hadoop's checksums. */
  public List<Path> stored(String directory) throws IOException {
    try (Stream<Path> files = Files.walk(path(table.location()).resolve(directory))) {
      return files
          .filter(Files::isRegularFile)
          .filter(it -> !it.toString().endsWith(".crc"))
          .toList();
    }
  }

  public static Path path(String location) {
    return Path.of(location.replaceFirst("^file:", ""));
  }

  private static String show(Object value) {
    if (value instanceof Record row) {
      return IntStream.range(0, row.size()).mapToObj(i -> show(row.get(i))).toList().toString();
    } else if (value instanceof ByteBuffer bytes) {
      return show(ByteBuffers.toByteArray(bytes));
    }
    return value instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(value);
  }

  private StructLike partitionOf(Record row) {
    PartitionKey key = new PartitionKey(table.spec(), table.schema());
    key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(row));
    return table.spec().isUnpartitioned() ? null : key;
  }

  private OutputFileFactory files(FileFormat format) {
    return OutputFileFactory.builderFor(table, 0, 0).format(format).build();
  }
}

package io.skep.server.statement;

import static java.util.stream.Collectors.joining;

import io.skep.server.ServerPerClass;
import io.skep.server.iceberg.RestClients;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.commons.lang3.stream.Streams;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.io.DeleteWriteResult;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Loads the table t, and plays an engine with Iceberg's own client and writers. */
abstract class LakeTest extends ServerPerClass {
  private static RESTCatalog catalog;

  private int files;

  @BeforeAll
  static void connect() {
    catalog = RestClients.connect(server, "engine", Map.of());
  }

  @AfterAll
  static void disconnect() throws IOException {
    catalog.close();
  }

  Table iceberg() {
    return catalog.loadTable(TableIdentifier.of(db, "t"));
  }

  /** A COPY INTO of a new file: JSON lines if it starts like them, and else CSV. */
  String copy(String table, String content) throws IOException {
    String file =
        "%s/%s/%d.%s".formatted(db, table, ++files, content.startsWith("{") ? "json" : "csv");
    server.land(file, content + "\n");
    return "COPY INTO $.%s FROM '@landing/%s'".formatted(table, file);
  }

  void load(String content) throws IOException {
    sql(copy("t", content));
  }

  /** Runs each clause as an ALTER TABLE of t, and returns the notices of the last. */
  String alter(String... clauses) {
    String notices = "";
    for (String clause : clauses) {
      notices = sql("ALTER TABLE $.t " + clause).path("notices").toString();
    }
    return notices;
  }

  List<String> contents() {
    return rows("SELECT * FROM $.t");
  }

  String columns() {
    return iceberg().schema().columns().stream()
        .map(it -> it.name() + (it.isRequired() ? "!" : ""))
        .collect(joining(" "));
  }

  List<DataFile> dataFiles() {
    return Streams.of(iceberg().newScan().planFiles()).map(FileScanTask::file).toList();
  }

  /** With a deletion vector in format version 3. The table has no partitions. */
  void deletePositions(DataFile file, long... positions) throws IOException {
    Table table = iceberg();
    DeleteWriteResult result;
    if (TableUtil.formatVersion(table) >= 3) {
      var writer = new BaseDVFileWriter(outputs(table, FileFormat.PUFFIN), path -> null);
      try (writer) {
        LongStream.of(positions)
            .forEach(at -> writer.delete(file.location(), at, table.spec(), null));
      }
      result = writer.result();
    } else {
      var writer =
          new GenericFileWriterFactory.Builder(table)
              .build()
              .newPositionDeleteWriter(
                  outputs(table, FileFormat.PARQUET).newOutputFile(), table.spec(), null);
      try (writer) {
        LongStream.of(positions)
            .forEach(at -> writer.write(PositionDelete.<Record>create().set(file.location(), at)));
      }
      result = writer.result();
    }
    table.newRowDelta().addDeletes(result.deleteFiles().get(0)).commit();
  }

  void deleteEqual(String column, Object value) throws IOException {
    Table table = iceberg();
    Schema key = table.schema().select(column);
    var writer =
        new GenericFileWriterFactory.Builder(table)
            .equalityFieldIds(new int[] {key.findField(column).fieldId()})
            .equalityDeleteRowSchema(key)
            .build()
            .newEqualityDeleteWriter(
                outputs(table, FileFormat.PARQUET).newOutputFile(), table.spec(), null);
    try (writer) {
      writer.write(GenericRecord.create(key).copy(column, value));
    }
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
  }

  private static OutputFileFactory outputs(Table table, FileFormat format) {
    return OutputFileFactory.builderFor(table, 1, 1).format(format).build();
  }
}

package io.skep.copy.pipeline;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import io.skep.common.Json;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Filler;
import io.skep.copy.batch.JsonCells;
import io.skep.copy.batch.Notes;
import io.skep.copy.convert.ColumnNames;
import io.skep.copy.convert.Evidence;
import io.skep.copy.convert.FieldEvidence;
import io.skep.copy.format.FormatReader;
import io.skep.copy.format.Input;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyOptions;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Reads a file again, for its records as text. The reader of text or of a sheet gives that itself.
 * Any other is asked for all the file's columns in their own types, which become a line of JSON.
 */
final class WholeRecords implements Closeable {
  private final SourceFile file;
  private final List<Closeable> opened = new ArrayList<>();
  private @Nullable Batch batch;

  /** Empty unless the file states its types. */
  private List<NestedField> columns = List.of();

  WholeRecords(SourceFile file) {
    this.file = file;
  }

  /** The reader cuts the file into the pieces that the load's request gave. */
  FormatReader open(ReadRequest ofLoad) throws IOException {
    ReadRequest request = file.format().isTyped() ? ofAllColumns(ofLoad) : ofLoad;
    // An input may take its type from the file, so the batch comes after the reader.
    FormatReader reader = reader(request);
    batch = request.newBatch();
    if (!file.format().isTyped()) {
      batch.askForTexts();
    }
    return reader;
  }

  /** What its pieces are read into. */
  Batch batch() {
    return requireNonNull(batch);
  }

  /** Null if not all of the row can be read. */
  byte @Nullable [] text(int row) {
    if (!file.format().isTyped()) {
      return batch().text(row);
    }
    return batch().isRejected(row) ? null : Uncheck.get(() -> asJson(row));
  }

  @Override
  public void close() {
    opened.forEach(IOUtils::closeQuietly);
  }

  private ReadRequest ofAllColumns(ReadRequest ofLoad) throws IOException {
    CopyOptions options = ofLoad.options();
    Evidence evidence = new Evidence(FieldEvidence.ofRecords(options, null), 0, options);
    reader(ReadRequest.toSurvey(evidence, ofLoad.names(), options, new Notes())).close();
    columns = evidence.columns();
    List<Input> inputs = new ArrayList<>();
    for (NestedField column : columns) {
      inputs.add(new Input(column.name(), null, inputs.size(), column.type(), Filler.NULL));
    }
    ColumnNames none = ColumnNames.ofSelect(Collections.nCopies(inputs.size(), null));
    return new ReadRequest(
        inputs, ReadRequest.NamedBy.SELECT, none, List.of(), options, new Notes());
  }

  private FormatReader reader(ReadRequest request) throws IOException {
    FormatReader reader = FileReaders.open(file, request, this::content);
    opened.add(reader);
    return reader;
  }

  private InputStream content() {
    InputStream content = new ContentHash(file, new Progress());
    opened.add(content);
    return content;
  }

  private byte[] asJson(int row) throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try (JsonGenerator json = Json.MAPPER.createGenerator(text)) {
      json.writeStartObject();
      for (int i = 0; i < columns.size(); i++) {
        json.writeFieldName(columns.get(i).name());
        JsonCells.write(batch().column(i), row, json);
      }
      json.writeEndObject();
    }
    return text.toByteArray();
  }
}

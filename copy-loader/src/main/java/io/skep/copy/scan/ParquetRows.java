package io.skep.copy.scan;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Vector;
import io.skep.copy.format.parquet.DataFileReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.InputFile;

/** Reads a Parquet file with the loader's reader, for as long as that reads it as Iceberg would. */
final class ParquetRows {
  private static final List<Integer> LINEAGE =
      List.of(
          MetadataColumns.ROW_ID.fieldId(), MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId());

  private final Schema schema;
  private final Map<Integer, ?> constants;
  private final Predicate<Batch> sink;
  private long given;
  private boolean stopped;
  private boolean rejected;
  private boolean gaveUp;

  ParquetRows(Schema schema, Map<Integer, ?> constants, Predicate<Batch> sink) {
    this.schema = schema;
    this.constants = constants;
    this.sink = sink;
  }

  /** False if the rows after those {@link #given} are left to Iceberg's reader. */
  boolean read(InputFile input) throws IOException {
    Map<Integer, ?> replacing = new HashMap<>(constants);
    replacing.keySet().removeAll(LINEAGE);
    try {
      Optional<DataFileReader> reader = DataFileReader.open(input, schema, replacing);
      if (reader.isPresent()) {
        Batch batch = Batch.of(schema);
        reader.get().read(batch, () -> flush(batch));
      }
      return reader.isPresent() && !rejected;
    } catch (BadFileException e) {
      // It may only be past one of a load's limits, which a table's own files need not keep.
      gaveUp = true;
      return false;
    }
  }

  long given() {
    return given;
  }

  /** Whether the file is damaged, or has something larger than a load takes. */
  boolean gaveUp() {
    return gaveUp;
  }

  boolean wasStopped() {
    return stopped;
  }

  private boolean flush(Batch batch) {
    rejected = batch.rejectedCount() > 0;
    if (!rejected) {
      given += batch.size();
      stopped = !sink.test(withLineage(batch));
    }
    batch.clear();
    return !rejected && !stopped;
  }

  /** A row that stores no lineage inherits it from its file's entry in the manifest. */
  private Batch withLineage(Batch batch) {
    List<Vector> columns = new ArrayList<>(batch.columns());
    boolean wanted = false;
    for (int i = 0; i < columns.size(); i++) {
      int id = schema.columns().get(i).fieldId();
      if (LINEAGE.contains(id)) {
        columns.set(i, inherit(batch, batch.column(i), id));
        wanted = true;
      }
    }
    return wanted ? batch.withColumns(columns) : batch;
  }

  private Vector inherit(Batch batch, Vector stored, int id) {
    int rowId = MetadataColumns.ROW_ID.fieldId();
    Vector values = new Vector(stored.type());
    Long inherited = constants.get(rowId) == null ? null : (Long) constants.get(id);
    for (int row = 0; row < batch.size(); row++) {
      if (inherited == null) {
        values.addNull();
      } else if (!stored.isNull(row)) {
        values.addLong(stored.getLong(row));
      } else {
        values.addLong(id == rowId ? inherited + batch.line(row) - 1 : inherited);
      }
    }
    return values;
  }
}

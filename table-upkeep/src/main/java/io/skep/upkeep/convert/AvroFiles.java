package io.skep.upkeep.convert;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.format.avro.AvroContainer;
import io.skep.copy.format.typed.HybridCalendar;
import io.skep.core.memory.Reservation;
import java.io.EOFException;
import java.io.IOException;
import java.util.Map;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.ResolvingDecoder;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * Summarizes an Avro file, which has no statistics, by counting the rows of its blocks. Iceberg's
 * own count would take a file that is cut short for a whole one.
 */
final class AvroFiles {

  /** A block, unpacked, and as records. */
  private static final int HEAP_PER_BLOCK_BYTE = 20;

  private final SeekableInputStream stream;
  private final AvroContainer container;
  private final Map<String, String> header;
  private long rows;
  private long largestBlock;

  private AvroFiles(SeekableInputStream stream, long length) throws IOException {
    this.stream = stream;
    this.container = new AvroContainer(stream, stream::getPos, length);
    this.header = container.header();
  }

  static FileSummary summarize(InputFile file, ColumnMapping mapping) throws IOException {
    try (SeekableInputStream stream = file.newStream()) {
      AvroFiles avro = new AvroFiles(stream, file.getLength());
      avro.countRows();
      if (avro.rows == 0) {
        return FileSummary.NO_ROWS;
      }
      Schema schema =
          AvroColumns.parse(avro.header.getOrDefault(DataFileConstants.SCHEMA, "\"null\""));
      mapping.match(FileFormat.AVRO, AvroColumns.of(schema));
      if (AvroColumns.holdsDate(schema) && !avro.isProleptic()) {
        avro.checkDates();
      }
      return new FileSummary(new Metrics(avro.rows), null);
    } catch (EOFException e) {
      throw new BadFileException("it is not an Avro file, or its end is missing");
    }
  }

  private void countRows() throws IOException {
    for (AvroContainer.Frame frame = container.startBlock();
        frame != null;
        frame = container.startBlock()) {
      stream.seek(stream.getPos() + frame.size());
      container.endBlock();
      rows = Math.addExact(rows, frame.rows());
      largestBlock = Math.max(largestBlock, frame.size());
    }
  }

  /** Whether Hive or Spark says that it wrote dates in Iceberg's calendar. */
  private boolean isProleptic() {
    return Boolean.parseBoolean(header.get("writer.proleptic"))
        || (!header.getOrDefault("org.apache.spark.version", "2.").startsWith("2.")
            && !header.containsKey("org.apache.spark.legacyDateTime"));
  }

  private void checkDates() throws IOException {
    Reservation.current().grow(HEAP_PER_BLOCK_BYTE * largestBlock);
    stream.seek(0);
    try (DataFileStream<GenericRecord> records = new DataFileStream<>(stream, new DateReader())) {
      for (GenericRecord record = null; records.hasNext(); ) {
        record = records.next(record);
      }
    }
  }

  private static final class DateReader extends GenericDatumReader<GenericRecord> {
    private String field = "";

    DateReader() {
      // Avro's fast reader would pass these methods by.
      super(null, null, new GenericData().setFastReaderEnabled(false));
    }

    @Override
    protected void readField(
        Object record, Schema.Field next, Object old, ResolvingDecoder in, Object state)
        throws IOException {
      field = next.name();
      super.readField(record, next, old, in, state);
    }

    @Override
    protected Object readInt(Object old, Schema schema, Decoder in) throws IOException {
      int value = in.readInt();
      if (schema.getLogicalType() instanceof LogicalTypes.Date
          && value < HybridCalendar.FIRST_GREGORIAN_DAY) {
        throw FileSummary.oldCalendar(field);
      }
      return value;
    }
  }
}

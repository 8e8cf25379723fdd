package io.skep.upkeep.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.format.typed.HybridCalendar;
import io.skep.core.memory.Reservation;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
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
  private static final int LARGEST_HEADER = 4 << 20;

  /** A block, unpacked, and as records. */
  private static final int HEAP_PER_BLOCK_BYTE = 20;

  private final SeekableInputStream stream;
  private final BinaryDecoder decoder;
  private final Map<String, String> header = new HashMap<>();
  private long rows;
  private long largestBlock;

  private AvroFiles(SeekableInputStream stream) {
    this.stream = stream;
    this.decoder = DecoderFactory.get().directBinaryDecoder(stream, null);
  }

  static FileSummary summarize(InputFile file, ColumnMapping mapping) throws IOException {
    try (SeekableInputStream stream = file.newStream()) {
      AvroFiles avro = new AvroFiles(stream);
      avro.readHeader();
      avro.countRows(file.getLength());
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

  private void readHeader() throws IOException {
    if (!Arrays.equals(bytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
      throw new BadFileException("it is not an Avro file");
    }
    for (long count = decoder.readMapStart(); count > 0; count = decoder.mapNext()) {
      for (long i = 0; i < count; i++) {
        header.put(text(), text());
      }
    }
  }

  private String text() throws IOException {
    long length = decoder.readLong();
    if (length < 0 || length > LARGEST_HEADER - stream.getPos()) {
      throw new BadFileException("its header is damaged, or larger than 4 MB");
    }
    Reservation.current().grow(HEAP_PER_BLOCK_BYTE * length);
    return new String(bytes((int) length), UTF_8);
  }

  private void countRows(long length) throws IOException {
    byte[] sync = bytes(DataFileConstants.SYNC_SIZE);
    while (stream.getPos() < length) {
      long count = decoder.readLong();
      long size = decoder.readLong();
      if (count < 0 || size < 0 || size >= length - stream.getPos()) {
        throw new EOFException();
      }
      stream.seek(stream.getPos() + size);
      if (!Arrays.equals(bytes(sync.length), sync)) {
        throw new BadFileException("one of its blocks is damaged");
      }
      rows = Math.addExact(rows, count);
      largestBlock = Math.max(largestBlock, size);
    }
  }

  private byte[] bytes(int count) throws IOException {
    byte[] bytes = new byte[count];
    decoder.readFixed(bytes);
    return bytes;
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

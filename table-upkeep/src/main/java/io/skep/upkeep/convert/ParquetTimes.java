package io.skep.upkeep.convert;

import io.skep.copy.format.parquet.ParquetFooter;
import io.skep.core.memory.Reservation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.time.temporal.JulianFields;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a Parquet file whose dates or times Iceberg's readers would change. They know no hybrid
 * calendar, and cut INT96 to microseconds. A column is read only if the footer leaves a doubt.
 */
final class ParquetTimes {
  private static final long JULIAN_EPOCH = LocalDate.EPOCH.getLong(JulianFields.JULIAN_DAY);

  private final ParquetFooter footer;
  private final ParquetMetadata metadata;
  private final Map<ColumnDescriptor, Consumer<ColumnReader>> doubts = new LinkedHashMap<>();
  private long largestChunk;

  ParquetTimes(ParquetFooter footer, ParquetMetadata metadata) {
    this.footer = footer;
    this.metadata = metadata;
  }

  static boolean isInt96(ColumnChunkMetaData chunk) {
    return chunk.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT96;
  }

  void consider(NestedField field, List<ColumnChunkMetaData> chunks, @Nullable Object least) {
    ColumnChunkMetaData first = chunks.get(0);
    Consumer<ColumnReader> test = null;
    String name = first.getPath().toDotString();
    if (isInt96(first)) {
      // Spark's timestamps end at microseconds.
      if (footer.firstStandardInt96Second() != Long.MIN_VALUE
          || !metadata
              .getFileMetaData()
              .getKeyValueMetaData()
              .containsKey("org.apache.spark.version")) {
        test = column -> checkInt96(name, column.getBinary().toByteBuffer());
      }
    } else if (field.type().typeId() == Type.TypeID.DATE) {
      test = notBefore(name, footer.firstStandardDay(), least, ColumnReader::getInteger);
    } else if (field.type().typeId() == Type.TypeID.TIMESTAMP) {
      long micros = TimeUnit.SECONDS.toMicros(footer.firstStandardSecond());
      test = notBefore(name, micros, least, ColumnReader::getLong);
    }
    if (test != null) {
      doubts.put(
          metadata.getFileMetaData().getSchema().getColumnDescription(first.getPath().toArray()),
          test);
      chunks.forEach(
          it ->
              largestChunk =
                  Math.max(largestChunk, it.getTotalSize() + it.getTotalUncompressedSize()));
    }
  }

  void check(InputFile file) throws IOException {
    if (doubts.isEmpty()) {
      return;
    }
    Reservation.current().grow(largestChunk * doubts.size());
    ParquetReadOptions options =
        ParquetReadOptions.builder(new PlainParquetConfiguration()).build();
    try (ParquetFileReader reader = ParquetFileReader.open(new Input(file), options)) {
      reader.setRequestedSchema(List.copyOf(doubts.keySet()));
      for (int group = 0; group < reader.getRowGroups().size(); group++) {
        if (reader.getRowGroups().get(group).getRowCount() > 0) {
          try (PageReadStore pages = reader.readRowGroup(group)) {
            doubts.forEach((column, test) -> forEachValue(pages, column, test));
          }
        }
      }
    }
  }

  private static void forEachValue(
      PageReadStore pages, ColumnDescriptor column, Consumer<ColumnReader> test) {
    long count = pages.getPageReader(column).getTotalValueCount();
    ColumnReader values =
        new ColumnReaderImpl(
            column, pages.getPageReader(column), new PrimitiveConverter() {}, null);
    for (long i = 0; i < count; i++) {
      if (values.getCurrentDefinitionLevel() == column.getMaxDefinitionLevel()) {
        test.accept(values);
      }
      values.consume();
    }
  }

  /** Null if no value can be earlier. */
  private static @Nullable Consumer<ColumnReader> notBefore(
      String name, long first, @Nullable Object least, ToLongFunction<ColumnReader> value) {
    if (first == Long.MIN_VALUE || (least instanceof Number known && known.longValue() >= first)) {
      return null;
    }
    return column -> {
      if (value.applyAsLong(column) < first) {
        throw FileSummary.oldCalendar(name);
      }
    };
  }

  private void checkInt96(String name, ByteBuffer value) {
    long nanos = value.order(ByteOrder.LITTLE_ENDIAN).getLong();
    long second =
        TimeUnit.DAYS.toSeconds(value.getInt() - JULIAN_EPOCH)
            + TimeUnit.NANOSECONDS.toSeconds(nanos);
    if (second < footer.firstStandardInt96Second()) {
      throw FileSummary.oldCalendar(name);
    }
    if (nanos % FileSummary.NANOS_PER_MICRO != 0) {
      throw FileSummary.nanoseconds(name);
    }
  }

  private record Input(InputFile file) implements org.apache.parquet.io.InputFile {
    @Override
    public long getLength() {
      return file.getLength();
    }

    @Override
    public DelegatingSeekableInputStream newStream() {
      SeekableInputStream stream = file.newStream();
      return new DelegatingSeekableInputStream(stream) {
        @Override
        public long getPos() throws IOException {
          return stream.getPos();
        }

        @Override
        public void seek(long position) throws IOException {
          stream.seek(position);
        }
      };
    }
  }
}

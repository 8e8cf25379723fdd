package io.skep.copy.scan;

import io.skep.copy.batch.Batch;
import io.skep.copy.format.parquet.LibraryFootprint;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.jspecify.annotations.Nullable;

/** Reads every row of one data file or delete file. */
final class FileRows {
  /** Its footer is not worth reading once more. */
  private static final long SMALL_FILE = 4 << 20;

  private final FileIO io;
  private final @Nullable NameMapping names;

  FileRows(TableMetadata table, FileIO io) {
    String mapping = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    this.io = io;
    this.names = mapping == null ? null : NameMappingParser.fromJson(mapping);
  }

  /**
   * Returns false if the sink did.
   *
   * @param constants the values that the file's entry in its manifest gives, by field id
   */
  boolean read(
      ContentFile<?> file, Schema schema, Map<Integer, ?> constants, Predicate<Batch> sink) {
    InputFile input =
        file instanceof DataFile data ? io.newInputFile(data) : io.newInputFile((DeleteFile) file);
    ParquetRows parquet = new ParquetRows(schema, constants, sink);
    try {
      if (file.format() != FileFormat.PARQUET || !parquet.read(input)) {
        try (Reservation memory = Reservation.current().part("Reading " + file.location())) {
          memory.grow(heapForIceberg(file, input, schema, parquet.gaveUp()));
          return new GenericRows(file, input, names).read(schema, constants, parquet.given(), sink);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + file.location(), e);
    }
    if (!parquet.wasStopped()) {
      requireCount(file, parquet.given());
    }
    return !parquet.wasStopped();
  }

  /** Iceberg's readers hold a row group or a stripe at a time, or a small block of Avro. */
  private long heapForIceberg(ContentFile<?> file, InputFile input, Schema schema, boolean unusual)
      throws IOException {
    if (file.format() == FileFormat.AVRO) {
      return 0;
    }
    if (file.format() != FileFormat.PARQUET || (file.fileSizeInBytes() < SMALL_FILE && !unusual)) {
      return Math.min(file.fileSizeInBytes(), TableProperties.ORC_STRIPE_SIZE_BYTES_DEFAULT);
    }
    return LibraryFootprint.of(
        input,
        (id, name) -> {
          Integer known = id != null || names == null ? id : names.asMappedFields().id(name);
          return known == null ? names == null : schema.findField(known) != null;
        },
        unusual);
  }

  /** Names the file, since a library's message seldom does. */
  static RuntimeException unreadable(ContentFile<?> file, Exception cause) {
    MetastoreException known = ExceptionUtils.throwableOfType(cause, MetastoreException.class);
    if (known != null) {
      return known;
    }
    return new MetastoreException(
        Failure.REFUSED,
        "Cannot read %s: %s".formatted(file.location(), cause.getMessage()),
        cause);
  }

  /** A manifest that counts other rows than its file holds would make a rewrite lose some. */
  static void requireCount(ContentFile<?> file, long rows) {
    // Old imports of Avro files did not count their rows.
    if (file.recordCount() >= 0 && rows != file.recordCount()) {
      throw Failure.REFUSED.because(
          "%s holds %d rows, but its manifest says %d", file.location(), rows, file.recordCount());
    }
  }
}

package io.skep.copy.format.parquet;

import static java.util.Objects.requireNonNull;

import io.skep.copy.format.typed.HybridCalendar;
import io.skep.copy.format.typed.StoredBytes;
import io.skep.copy.format.typed.WriterConventions;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.io.InputFile;
import org.apache.parquet.format.FileMetaData;
import org.jspecify.annotations.Nullable;

/**
 * A file's whole footer, read within the loader's limits. It also says from when on the writer's
 * dates and times mean what they mean to Iceberg, or {@link Long#MIN_VALUE} if they always do.
 *
 * @param firstStandardSecond of the TIMESTAMP type, if it is adjusted to UTC
 */
public record ParquetFooter(
    FileMetaData metadata,
    long firstStandardDay,
    long firstStandardSecond,
    long firstStandardInt96Second) {
  /** Throws a BadFileException for a file that is damaged, encrypted or not Parquet. */
  public static ParquetFooter read(InputFile file) throws IOException {
    AtomicReference<@Nullable FileMetaData> metadata = new AtomicReference<>();
    try (StoredBytes bytes = new StoredBytes(file)) {
      WriterConventions writer =
          Footer.read(bytes, file.getLength(), null, metadata::set).conventions();
      return new ParquetFooter(
          requireNonNull(metadata.get()),
          writer.hybridDates() ? HybridCalendar.FIRST_GREGORIAN_DAY : Long.MIN_VALUE,
          writer.int64().firstStandard(),
          writer.int96().firstStandard());
    }
  }
}

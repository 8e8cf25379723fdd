package io.skep.upkeep.convert;

import io.skep.copy.batch.BadFileException;
import io.skep.core.memory.Reservation;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.orc.BooleanColumnStatistics;
import org.apache.orc.ColumnStatistics;
import org.apache.orc.DateColumnStatistics;
import org.apache.orc.DecimalColumnStatistics;
import org.apache.orc.DoubleColumnStatistics;
import org.apache.orc.IntegerColumnStatistics;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcFile.WriterVersion;
import org.apache.orc.Reader;
import org.apache.orc.StringColumnStatistics;
import org.apache.orc.StripeInformation;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Summarizes an ORC file from its footer. */
final class OrcFiles {
  private static final Configuration DEFAULTS = new Configuration(false);

  /** ORC's reader fetches the tail, and unpacks it through buffers of the writer's size. */
  private static final int HEAP_PER_FOOTER = 2 << 20;

  private OrcFiles() {}

  static FileSummary summarize(InputFile file, ColumnMapping mapping, ColumnMetrics metrics)
      throws IOException {
    // Hive leaves only the magic word in the file of a task without rows.
    if (file.getLength() == OrcFile.MAGIC.length()) {
      return FileSummary.NO_ROWS;
    }
    Reservation.current().grow(HEAP_PER_FOOTER);
    OrcFile.ReaderOptions options =
        OrcFile.readerOptions(DEFAULTS)
            .useUTCTimestamp(true)
            .filesystem(new OneFile(file))
            .maxLength(file.getLength());
    try (Reader reader = OrcFile.createReader(new Path("/file"), options)) {
      long rows = reader.getNumberOfRows();
      if (rows == 0) {
        return FileSummary.NO_ROWS;
      }
      if (reader.getEncryptionVariants().length > 0) {
        throw new BadFileException("it has encrypted columns");
      }
      Map<Integer, NestedField> fields =
          mapping.match(FileFormat.ORC, column("", reader.getSchema()).children());
      ColumnStatistics[] statistics = reader.getStatistics();
      fields.forEach(
          (id, field) -> {
            // A column without statistics looks like one without values.
            if (id < statistics.length && statistics[id].getNumberOfValues() > 0) {
              metrics.count(
                  field,
                  statistics[id].getBytesOnDisk(),
                  rows,
                  rows - statistics[id].getNumberOfValues());
              bound(field, statistics[id], reader.getWriterVersion(), metrics);
            }
          });
      OrcTimes.check(reader, fields, metrics);
      return new FileSummary(
          metrics.of(rows),
          reader.getStripes().stream().map(StripeInformation::getOffset).toList());
    }
  }

  /** The first writers merged the bounds of strings wrongly, and later ones those of decimals. */
  private static void bound(
      NestedField field, ColumnStatistics statistics, WriterVersion writer, ColumnMetrics metrics) {
    if (statistics instanceof IntegerColumnStatistics it) {
      metrics.bound(field, it.getMinimum(), it.getMaximum());
    } else if (statistics instanceof DoubleColumnStatistics it && !Double.isNaN(it.getSum())) {
      metrics.bound(field, it.getMinimum(), it.getMaximum());
    } else if (statistics instanceof BooleanColumnStatistics it) {
      metrics.bound(field, it.getFalseCount() == 0, it.getTrueCount() > 0);
    } else if (statistics instanceof DateColumnStatistics it) {
      metrics.bound(field, it.getMinimumDayOfEpoch(), it.getMaximumDayOfEpoch());
    } else if (statistics instanceof StringColumnStatistics it
        && writer.includes(WriterVersion.HIVE_8732)) {
      metrics.bound(field, it.getMinimum(), it.getMaximum());
    } else if (statistics instanceof DecimalColumnStatistics it
        && writer.includes(WriterVersion.ORC_517)
        && it.getMinimum() != null
        && it.getMaximum() != null) {
      metrics.bound(field, it.getMinimum().bigDecimalValue(), it.getMaximum().bigDecimalValue());
    }
  }

  private static FileColumn column(String name, TypeDescription type) {
    String attribute = type.getAttributeValue("iceberg.id");
    Integer id = attribute == null ? null : Integer.valueOf(attribute);
    List<TypeDescription> children = type.getChildren();
    return switch (type.getCategory()) {
      case STRUCT ->
          FileColumn.nested(
              name,
              FileColumn.Kind.STRUCT,
              id,
              IntStream.range(0, children.size())
                  .mapToObj(i -> column(type.getFieldNames().get(i), children.get(i)))
                  .toList());
      case LIST ->
          FileColumn.nested(
              name, FileColumn.Kind.LIST, id, List.of(column("element", children.get(0))));
      case MAP ->
          FileColumn.nested(
              name,
              FileColumn.Kind.MAP,
              id,
              List.of(column("key", children.get(0)), column("value", children.get(1))));
      case BYTE, SHORT -> leaf(name, FileColumn.Kind.NARROW_LEAF, id, type);
      default -> leaf(name, FileColumn.Kind.LEAF, id, type);
    };
  }

  private static FileColumn leaf(
      String name, FileColumn.Kind kind, @Nullable Integer id, TypeDescription type) {
    // A CHAR is stored with its padding, which Hive strips when it reads it as a STRING.
    Type read =
        switch (type.getCategory()) {
          case BOOLEAN -> Types.BooleanType.get();
          case BYTE, SHORT, INT -> Types.IntegerType.get();
          case LONG -> Types.LongType.get();
          case FLOAT -> Types.FloatType.get();
          case DOUBLE -> Types.DoubleType.get();
          case STRING, VARCHAR -> Types.StringType.get();
          case BINARY -> Types.BinaryType.get();
          case DATE -> Types.DateType.get();
          case TIMESTAMP -> Types.TimestampType.withoutZone();
          case TIMESTAMP_INSTANT -> Types.TimestampType.withZone();
          case DECIMAL -> HiveTypes.decimal(type.getPrecision(), type.getScale());
          default -> null;
        };
    return new FileColumn(name, kind, read, type.toString(), id, type.getId(), List.of());
  }

  /** ORC's reader opens files only through Hadoop's interface. */
  private static final class OneFile extends FilterFileSystem {
    private final InputFile file;

    OneFile(InputFile file) {
      this.file = file;
    }

    @Override
    public FSDataInputStream open(Path any) {
      return new FSDataInputStream(new Input(file.newStream()));
    }
  }

  private static final class Input extends FSInputStream {
    private final SeekableInputStream stream;

    Input(SeekableInputStream stream) {
      this.stream = stream;
    }

    @Override
    public void seek(long position) throws IOException {
      stream.seek(position);
    }

    @Override
    public long getPos() throws IOException {
      return stream.getPos();
    }

    @Override
    public boolean seekToNewSource(long position) {
      return false;
    }

    @Override
    public int read() throws IOException {
      return stream.read();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return stream.read(bytes, offset, length);
    }

    @Override
    public void close() throws IOException {
      stream.close();
    }
  }
}

package io.skep.copy.write;

import io.skep.copy.batch.Vector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.BinaryStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** One leaf column. It holds a row group's pages, compressed, until the group ends. */
final class ColumnWriter {
  private record CompressedPage(
      int entries,
      long rows,
      int plainSize,
      BytesInput bytes,
      Statistics<?> statistics,
      Encoding encoding) {}

  private final ColumnDescriptor column;
  private final PrimitiveType type;
  private final WriteSettings settings;
  private final Codec codec;
  private final List<CompressedPage> pages = new ArrayList<>();
  private SmallInts repetition = new SmallInts();
  private SmallInts definition = new SmallInts();
  private FloatBounds floats;
  private ValueEncoder values;
  private Statistics<?> statistics;
  private boolean outgrewDictionary;
  private int pageEntries;
  private long pageRows;
  private long chunkBytes;
  private long chunkEntries;

  /** The least and greatest values are kept whole: each page's, and then each row group's. */
  private long pageBounds;

  private long longestPageBounds;

  ColumnWriter(ColumnDescriptor column, WriteSettings settings, Codec codec) {
    this.column = column;
    this.type = column.getPrimitiveType();
    this.settings = settings;
    this.codec = codec;
    this.floats = newFloatBounds();
    this.values = newEncoder();
    this.statistics = Statistics.createStats(type);
  }

  /** A top-level column without nulls, whose levels are all alike. */
  void addAll(Vector vector, Entries records) {
    if (column.getMaxDefinitionLevel() > 0) {
      int at = definition.extend(records.size());
      Arrays.fill(definition.array(), at, at + records.size(), 1);
    }
    finishBatch(vector, records.rows(), records.size(), records.size(), records.size());
  }

  void add(Vector vector, Entries entries, int records) {
    if (column.getMaxRepetitionLevel() > 0) {
      append(entries.repetition(), entries.size(), repetition);
    }
    if (column.getMaxDefinitionLevel() > 0) {
      append(entries.definition(), entries.size(), definition);
    }
    int[] present = new int[entries.size()];
    int count = 0;
    for (int i = 0; i < entries.size(); i++) {
      present[count] = entries.rows()[i];
      count += entries.rows()[i] < 0 ? 0 : 1;
    }
    finishBatch(vector, present, count, entries.size(), records);
  }

  /** What has been compressed. */
  long bytes() {
    return chunkBytes;
  }

  long weight() {
    return chunkBytes + pageBounds + values.weight() + repetition.weight() + definition.weight();
  }

  ChunkSummary endChunk(ParquetFileWriter file) throws IOException {
    if (pageEntries > 0) {
      endPage();
    }
    file.startColumn(column, pages.stream().mapToLong(CompressedPage::entries).sum(), codec.name());
    if (values.entryCount > 0) {
      file.writeDictionaryPage(
          new DictionaryPage(
              BytesInput.from(codec.compress(values.entries)),
              values.entries.size(),
              values.entryCount,
              Encoding.PLAIN));
    }
    for (CompressedPage page : pages) {
      file.writeDataPage(
          page.entries(),
          page.plainSize(),
          page.bytes(),
          page.statistics(),
          page.rows(),
          Encoding.RLE,
          Encoding.RLE,
          page.encoding());
    }
    file.endColumn();
    ChunkSummary summary = new ChunkSummary(type, chunkEntries, floats, longestPageBounds);
    pages.clear();
    chunkBytes = 0;
    chunkEntries = 0;
    floats = newFloatBounds();
    pageBounds = 0;
    longestPageBounds = 0;
    values = newEncoder();
    repetition = new SmallInts();
    definition = new SmallInts();
    return summary;
  }

  private void finishBatch(Vector vector, int[] rows, int count, int entries, int records) {
    if (count > 0) {
      values.add(vector, rows, count, statistics);
    }
    statistics.incrementNumNulls(entries - count);
    pageEntries += entries;
    chunkEntries += entries;
    pageRows += records;
    if (pageRows >= settings.pageRows()
        || (long) values.plain.size() + pageEntries >= settings.pageBytes()
        || isDictionaryFull()) {
      endPage();
    }
  }

  private void endPage() {
    if (pages.isEmpty() && values.usesDictionary) {
      values.reconsider();
    }
    ByteSink page = codec.newPage();
    writeLevels(repetition, column.getMaxRepetitionLevel(), page);
    writeLevels(definition, column.getMaxDefinitionLevel(), page);
    values.writePage(page);
    int plainSize = page.size();
    byte[] packed = codec.compress(page);
    Encoding encoding = values.usesDictionary ? Encoding.RLE_DICTIONARY : Encoding.PLAIN;
    pages.add(
        new CompressedPage(
            pageEntries, pageRows, plainSize, BytesInput.from(packed), statistics, encoding));
    chunkBytes += packed.length;
    if (statistics instanceof BinaryStatistics bounds && bounds.hasNonNullValue()) {
      long length = (long) bounds.genericGetMin().length() + bounds.genericGetMax().length();
      pageBounds += length;
      longestPageBounds = Math.max(longestPageBounds, length);
    }
    if (isDictionaryFull()) {
      outgrewDictionary = true;
      values.giveUpDictionary();
    }
    values.startPage();
    statistics = Statistics.createStats(type);
    pageEntries = 0;
    pageRows = 0;
  }

  private boolean isDictionaryFull() {
    return values.usesDictionary && values.entries.size() >= settings.dictionaryBytes();
  }

  private FloatBounds newFloatBounds() {
    return new FloatBounds(type.getPrimitiveTypeName() == PrimitiveTypeName.FLOAT);
  }

  private ValueEncoder newEncoder() {
    return switch (type.getPrimitiveTypeName()) {
      case BINARY -> new BytesEncoder(0, false, !outgrewDictionary);
      case FIXED_LEN_BYTE_ARRAY ->
          new BytesEncoder(
              type.getTypeLength(),
              type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation,
              false);
      default -> new LongEncoder(type.getPrimitiveTypeName(), !outgrewDictionary, floats);
    };
  }

  private static void append(int[] levels, int count, SmallInts out) {
    int at = out.extend(count);
    System.arraycopy(levels, 0, out.array(), at, count);
  }

  private static void writeLevels(SmallInts levels, int greatest, ByteSink page) {
    if (greatest > 0) {
      int lengthAt = page.extend(Integer.BYTES);
      levels.encode(SmallInts.bitWidth(greatest), page);
      page.setInt(lengthAt, page.size() - lengthAt - Integer.BYTES);
      levels.clear();
    }
  }
}

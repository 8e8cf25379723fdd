package io.skep.copy.format.parquet;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Vector;
import io.skep.copy.format.FormatReader;
import java.io.IOException;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;

/**
 * The entries of one leaf in one row group: each has levels, and a value unless it is null. A flat
 * column is read with {@link #readFlat}, and a nested one an entry at a time.
 */
final class Column {
  private static final int STEP = 512;

  /** About what a column takes before it has read a page. */
  private static final int OVERHEAD_BYTES = 8 << 10;

  private static final Slice EMPTY = new Slice(new byte[Slice.PADDING], 0, 0);

  private final Field field;
  private final Pages pages;
  private final Encodings encodings;
  private final int[] definitions = new int[STEP];
  private final int[] repetitions = new int[STEP];
  private RunDecoder definitionRuns = new RunDecoder(EMPTY, 0);
  private RunDecoder repetitionRuns = definitionRuns;
  private ValueDecoder values;
  private long entriesInLaterPages;
  private int leftInPage;
  private int buffered;
  private int current;

  Column(Field field, Physical physical, Footer.RowGroup group, Pages.Context context)
      throws IOException {
    Footer.Chunk chunk = group.chunks().get(field.firstLeaf());
    if (field.repetition() == 0 ? chunk.entries() != group.rows() : chunk.entries() < 0) {
      throw Faults.corrupt("a column is not as long as its row group");
    }
    context.inflation().expectRows(chunk.entries());
    context.memory().reserve(OVERHEAD_BYTES);
    this.field = field;
    this.pages = new Pages(context, chunk);
    this.encodings = new Encodings(physical, context.memory());
    this.values = PlainDecoders.of(physical, EMPTY, 0);
    this.entriesInLaterPages = chunk.entries();
  }

  /** How many entries the page has left, after turning to the next if it had none. */
  int available() throws IOException {
    while (leftInPage == 0 && entriesInLaterPages > 0) {
      readPage();
    }
    return leftInPage;
  }

  /** No value of this page has more bytes. */
  int widest() {
    return values.widest();
  }

  /** Adds values and nulls, no more than are {@link #available}. */
  void readFlat(Vector out, int count) {
    leftInPage -= count;
    if (field.definition() == 0 || definitionRuns.skipRun(1, count)) {
      values.read(out, count);
      return;
    }
    for (int done = 0; done < count; done += STEP) {
      int step = Math.min(STEP, count - done);
      definitionRuns.read(definitions, step);
      int start = 0;
      for (int i = 0; i < step; i++) {
        if (definitions[i] != 1) {
          checkLevel(definitions[i], 0);
          values.read(out, i - start);
          out.addNull();
          start = i + 1;
        }
      }
      values.read(out, step - start);
    }
  }

  boolean hasEntry() throws IOException {
    if (current == buffered) {
      current = 0;
      buffered = Math.min(STEP, available());
      leftInPage -= buffered;
      definitionRuns.read(definitions, field.definition() > 0 ? buffered : 0);
      repetitionRuns.read(repetitions, field.repetition() > 0 ? buffered : 0);
    }
    return current < buffered;
  }

  /** Of the entry that {@link #hasEntry} found. */
  int repetition() {
    return repetitions[current];
  }

  int definition() throws IOException {
    if (!hasEntry()) {
      throw Faults.corrupt("a column is shorter than its row group");
    }
    return definitions[current];
  }

  /** Consumes an entry, whose levels must be those that the columns beside it imply. */
  void consume(int repetition, int definition) throws IOException {
    checkLevel(definition(), definition);
    checkLevel(repetition(), repetition);
    current++;
  }

  void consumeValue(int repetition, Vector out) throws IOException {
    consume(repetition, field.definition());
    values.read(out, 1);
  }

  private static void checkLevel(int actual, int expected) {
    if (actual != expected) {
      throw Faults.corrupt("a column's levels do not fit its schema");
    }
  }

  private void readPage() throws IOException {
    Pages.Page page = pages.next();
    PageHeader header = page.header();
    int size = header.getUncompressed_page_size();
    PageType type = header.getType();
    if (type == PageType.DICTIONARY_PAGE && header.isSetDictionary_page_header()) {
      encodings.readDictionary(
          header.getDictionary_page_header(), pages.decompress(page.body(), size));
    } else if (type == PageType.DATA_PAGE && header.isSetData_page_header()) {
      startPage(header.getData_page_header(), pages.decompress(page.body(), size));
    } else if (type == PageType.DATA_PAGE_V2 && header.isSetData_page_header_v2()) {
      startPage(header.getData_page_header_v2(), page.body(), size);
    } else if (type != PageType.INDEX_PAGE) {
      throw Faults.corrupt("a page's header does not suit its type");
    }
  }

  private void startPage(DataPageHeader header, Slice body) throws IOException {
    repetitionRuns = levels(body, header.getRepetition_level_encoding(), field.repetition());
    definitionRuns = levels(body, header.getDefinition_level_encoding(), field.definition());
    startValues(header.getEncoding(), body, header.getNum_values());
  }

  private void startPage(DataPageHeaderV2 header, Slice body, int size) throws IOException {
    int repetitionBytes = header.getRepetition_levels_byte_length();
    int definitionBytes = header.getDefinition_levels_byte_length();
    repetitionRuns = RunDecoder.ofLevels(body.take(repetitionBytes), field.repetition());
    definitionRuns = RunDecoder.ofLevels(body.take(definitionBytes), field.definition());
    Slice data =
        header.isIs_compressed()
            ? pages.decompress(body, size - repetitionBytes - definitionBytes)
            : body;
    startValues(header.getEncoding(), data, header.getNum_values());
  }

  private static RunDecoder levels(Slice body, Encoding encoding, int maxLevel) {
    if (maxLevel > 0 && encoding != Encoding.RLE) {
      throw Faults.unsupported("the encoding " + encoding + " for levels");
    }
    return RunDecoder.ofLevels(maxLevel > 0 ? body.takePrefixed() : EMPTY, maxLevel);
  }

  private void startValues(Encoding encoding, Slice data, int entries) throws IOException {
    if (entries < 0 || entries > entriesInLaterPages) {
      throw Faults.corrupt("a page declares more values than its column has");
    }
    entriesInLaterPages -= entries;
    leftInPage = entries;
    values = encodings.decoder(encoding, data, entries);
    if (values.widest() > FormatReader.MAX_RECORD_BYTES) {
      throw BadFileException.tooLarge("it has a value", FormatReader.MAX_RECORD_BYTES);
    }
  }
}

package io.skep.copy.format.csv;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Bytes;
import io.skep.copy.batch.Notes;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.TextInput;
import io.skep.copy.format.csv.Tokenizer.Fault;
import io.skep.copy.statement.Option;
import java.util.List;
import java.util.Set;

/** Sorts a file's records into rows, bad rows, and those that are no rows at all. */
final class Rows {
  private final int width;
  private final boolean trailing;
  private final RepeatedHeader header;
  private final boolean headerMayBeData;
  private final StrayQuotes quotes;
  private final String delimiterAdvice;
  private final Notes fileNotes;

  /** The bytes that a blank row or the header may start with. Most rows need neither test. */
  private final boolean[] watched = new boolean[1 << Byte.SIZE];

  Rows(
      Sample sample, Layout layout, RowShape shape, Set<Integer> digitFields, ReadRequest request) {
    Sample.Line first = layout.first();
    this.width = shape.fields();
    this.trailing = shape.trailing();
    this.header =
        layout.header() && first != null ? new RepeatedHeader(first.fields()) : RepeatedHeader.NONE;
    this.headerMayBeData = shape.columns() == 1 && digitFields.isEmpty();
    this.quotes = new StrayQuotes(sample, layout.dialect(), width, digitFields, request.options());
    this.delimiterAdvice =
        layout.width() == 1 && width > 1 && request.options().text(Option.FIELD_DELIMITER).isEmpty()
            ? ". If it has a delimiter other than a comma, semicolon, tab or |, set FIELD_DELIMITER"
            : "";
    this.fileNotes = request.notes();
    for (int value = 0; value < watched.length; value++) {
      watched[value] = layout.dialect().isSyntax((byte) value) || header.mayStartWith((byte) value);
    }
  }

  /** How many rows, good or bad, reading the chunk will give. */
  long count(Chunk chunk, Dialect dialect) {
    Chunk copy = chunk.copy();
    boolean allUtf8 = Bytes.isUtf8(copy.text(), 0, copy.length());
    Tokenizer records = new Tokenizer(copy, dialect);
    int[] cells = new int[2 * Math.max(width, 1)];
    Batch batch = new Batch(List.of());
    Notes unread = new Notes();
    long count = 0;
    while (records.hasNext()) {
      read(records, copy.text(), cells, batch.size() + 1, allUtf8, batch, unread);
      if (batch.size() == batch.capacity()) {
        count += batch.size();
        batch.clear();
      }
    }
    return count + batch.size();
  }

  /** Adds rows until the batch has so many, and stores their cells. */
  void read(Tokenizer records, byte[] text, int[] cells, int rows, boolean allUtf8, Batch batch) {
    read(records, text, cells, rows, allUtf8, batch, fileNotes);
  }

  private void read(
      Tokenizer records,
      byte[] text,
      int[] cells,
      int rows,
      boolean allUtf8,
      Batch batch,
      Notes notes) {
    int first = batch.size();
    while (records.hasNext() && batch.size() < rows) {
      int base = 2 * width * (batch.size() - first);
      records.next(cells, base, width);
      boolean watch = watched[text[records.recordStart()] & 0xff];
      if (watch && records.isBlank()) {
        notes.count("Blank rows skipped");
      } else if (records.isPlain()
          && records.fields() == width
          && allUtf8
          && !(watch && header.isLike(text, cells, base))
          && !(trailing && hasLast(cells, base))) {
        batch.addRow(records.recordLine());
      } else {
        addWithCare(records, text, cells, base, batch, notes);
      }
    }
  }

  private void addWithCare(
      Tokenizer record, byte[] text, int[] cells, int base, Batch batch, Notes notes) {
    boolean whole = record.fault() == Fault.NONE && record.fields() == width;
    if (!record.isPlain()) {
      quotes.check(record.record(), record.fault(), whole);
    }
    if (header.isLike(text, cells, base)
        && record.fields() <= Math.max(width, header.width())
        && header.is(record.texts(cells, base, width), record.recordLine())) {
      if (headerMayBeData && !record.followsMark()) {
        reject(
            record,
            batch,
            "it could be a value or a repeated header. Set EXTRACT_HEADER false and SKIP_LINES to"
                + " load such rows, or ON_ERROR 'continue' to leave them out");
      } else {
        notes.count("Repeated headers skipped");
      }
    } else if (!record.isUtf8()) {
      reject(record, batch, TextInput.NOT_UTF8);
    } else if (!whole) {
      reject(record, batch, misshapen(record));
    } else if (trailing && !record.texts(cells, base, width).get(width - 1).isBlank()) {
      reject(record, batch, "the row has a value where the others end in a delimiter");
    } else {
      batch.addRow(record.recordLine());
    }
  }

  private boolean hasLast(int[] cells, int base) {
    return cells[base + 2 * width - 2] != cells[base + 2 * width - 1];
  }

  private String misshapen(Tokenizer record) {
    String advice = record.hasQuotes() ? quotes.advice(record.record()) : delimiterAdvice;
    if (record.fault() == Fault.TEXT_AFTER_QUOTE) {
      return "text follows a closing quote"
          + (advice.isEmpty() ? ". Double the quotes inside a field" : advice);
    }
    return "the row has %d %s, and should have %d%s%s"
        .formatted(
            record.fields(),
            record.fields() == 1 ? "field" : "fields",
            width,
            trailing ? ", the last of them empty" : "",
            advice);
  }

  private static void reject(Tokenizer record, Batch batch, String reason) {
    batch.reject(batch.addRow(record.recordLine()), null, record.recordText(), reason);
  }
}

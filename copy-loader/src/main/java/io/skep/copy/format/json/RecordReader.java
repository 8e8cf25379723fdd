package io.skep.copy.format.json;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Bytes;
import io.skep.copy.batch.RowError;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.JsonCursor;
import io.skep.copy.convert.JsonSyntaxException;
import io.skep.copy.convert.JsonValueException;
import io.skep.copy.format.FormatReader;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Reads the records of one chunk into batches. */
final class RecordReader {
  /** Weighing a batch costs a look at every column, so it waits for this much more text. */
  private static final int WEIGH_BYTES = 64 << 10;

  private final Chunk.Text chunk;
  private final JsonRecords members;
  private final @Nullable JsonRecords whereMembers;
  private final @Nullable String noKeyReason;
  private final Batch batch;
  private final List<Vector> columns;
  private final Runnable flush;
  private final JsonCursor json;
  private int weighedAt;

  RecordReader(
      Chunk.Text chunk,
      JsonRecords members,
      @Nullable JsonRecords whereMembers,
      @Nullable String noKeyReason,
      Batch batch,
      Runnable flush) {
    this.chunk = chunk;
    this.members = members;
    this.whereMembers = whereMembers;
    this.noKeyReason = noKeyReason;
    this.batch = batch;
    this.columns = List.copyOf(batch.columns());
    this.flush = flush;
    this.json = new JsonCursor(chunk.bytes(), 0, chunk.size());
    json.restart(0, chunk.line());
  }

  /** How many records, good or bad, reading the chunk will give. */
  static long count(Chunk.Text chunk) {
    JsonRecords skip =
        (json, vectors, row) -> {
          json.skipValue();
          return true;
        };
    Batch batch = new Batch(List.of());
    AtomicLong count = new AtomicLong();
    Runnable flush =
        () -> {
          count.addAndGet(batch.size());
          batch.clear();
        };
    new RecordReader(chunk, skip, null, null, batch, flush).read();
    return count.get();
  }

  /** Replaces whatever the row holds so far with nulls. */
  static void reject(
      Batch batch, int row, @Nullable String column, @Nullable String value, String reason) {
    for (Vector vector : batch.columns()) {
      vector.truncate(row);
      vector.addNull();
    }
    batch.reject(row, column, value, reason);
  }

  void read() {
    try {
      if (chunk.layout() == Layout.ARRAY) {
        readElements();
      } else {
        while (json.peek() != JsonCursor.END) {
          readRecord();
        }
      }
    } catch (JsonSyntaxException e) {
      throw new BadFileException(json.line(), e.getMessage());
    }
    flush.run();
  }

  private void readElements() {
    if (chunk.first()) {
      readRecord();
    }
    while (json.take(',')) {
      json.peek();
      readRecord();
    }
    if (json.peek() == JsonCursor.END) {
      if (chunk.last()) {
        throw new BadFileException(json.line(), Splitter.CUT_SHORT);
      }
    } else if (!json.take(']')) {
      throw json.expected("a comma or ]");
    } else if (json.peek() != JsonCursor.END) {
      throw new BadFileException(json.line(), Splitter.AFTER_ARRAY);
    }
  }

  private void readRecord() {
    int start = json.position();
    long line = json.line();
    if (batch.size() == batch.capacity() || start - weighedAt > WEIGH_BYTES) {
      weighedAt = start;
      if (batch.isFull()) {
        flush.run();
      }
    }
    int row = batch.addRow(line);
    if (chunk.layout() == Layout.LINES) {
      readLine(row, start, line);
    } else {
      report(row, start, readValue(row, start, line));
    }
    if (batch.wantsTexts()) {
      batch.setText(row, asOneLine(start, json.position()));
    }
  }

  /** No string holds a line break, so those of a record mean no more than spaces. */
  private byte[] asOneLine(int start, int position) {
    int end = position;
    while (end > start && JsonCursor.isSpace(chunk.bytes()[end - 1])) {
      end--;
    }
    byte[] text = Arrays.copyOfRange(chunk.bytes(), start, end);
    for (int i = 0; i < text.length; i++) {
      text[i] = Bytes.isLineBreak(text[i]) ? (byte) ' ' : text[i];
    }
    return text;
  }

  private void readLine(int row, int start, long line) {
    try {
      RowError error = readValue(row, start, line);
      long lastLine = json.line();
      int next = json.peek();
      if (json.line() == lastLine && next != JsonCursor.END && next != '{') {
        throw json.expected("the end of the line");
      }
      report(row, start, error);
    } catch (JsonSyntaxException e) {
      int end = Bytes.lineEnd(chunk.bytes(), start, chunk.size());
      if (startsPrettyRecord(start, end)) {
        throw e;
      }
      // A line that is cut short must not be blamed for what the next one holds.
      boolean cutShort = json.position() >= end;
      String reason = cutShort ? "it is not valid JSON: the line is cut short" : e.getMessage();
      reject(batch, row, null, json.show(start, end), reason);
      json.restart(end, line);
    }
  }

  /** The lines of such a record are no records, even in a file that began as JSON lines. */
  private boolean startsPrettyRecord(int start, int lineEnd) {
    JsonCursor ahead = new JsonCursor(chunk.bytes(), start, chunk.size());
    return ahead.take('{') && ahead.peek() == '"' && ahead.position() > lineEnd;
  }

  /** Takes one value whole, and says why it is no good record, if so. */
  private @Nullable RowError readValue(int row, int start, long line) {
    String reason = null;
    try {
      if (json.peek() != '{') {
        json.skipValue();
        reason = "the record is not a JSON object";
      } else if (!members.add(json, columns, row)) {
        reason = noKeyReason;
      }
    } catch (JsonValueException e) {
      json.restart(start, line);
      json.skipValue();
      return new RowError(line, e.path().isEmpty() ? null : e.path(), e.value(), e.getMessage());
    }
    if (json.position() - start > FormatReader.MAX_RECORD_BYTES) {
      reason = Splitter.TOO_LONG;
    }
    if (reason == null) {
      return null;
    }
    String advice =
        chunk.layout() == Layout.ARRAY
            ? ""
            : Documents.advice(chunk.bytes(), start, json.position());
    return new RowError(line, null, json.show(start, json.position()), reason + advice);
  }

  /** The WHERE may yet leave out a record with a bad value, so it gets its own values. */
  private void report(int row, int start, @Nullable RowError error) {
    if (error == null) {
      return;
    }
    if (whereMembers == null || error.column() == null) {
      reject(batch, row, error.column(), error.value(), error.reason());
      return;
    }
    columns.forEach(vector -> vector.truncate(row));
    try {
      whereMembers.add(new JsonCursor(chunk.bytes(), start, chunk.size()), columns, row);
      batch.reject(row, error.column(), error.value(), error.reason());
    } catch (JsonValueException e) {
      reject(batch, row, null, e.value(), e.getMessage());
    }
  }
}

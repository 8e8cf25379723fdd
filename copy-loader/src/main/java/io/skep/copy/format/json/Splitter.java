package io.skep.copy.format.json;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Bytes;
import io.skep.copy.convert.JsonCursor;
import io.skep.copy.convert.JsonSyntaxException;
import io.skep.copy.format.FormatReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Cuts a file into chunks at record boundaries. It holds one chunk, or one record if larger. */
final class Splitter {
  static final String TOO_LONG =
      "the record is longer than " + (FormatReader.MAX_RECORD_BYTES >> 20) + " MiB";
  static final String CUT_SHORT = "it is cut short: the array has no closing bracket";
  static final String AFTER_ARRAY = "more text follows the end of its array";

  /** Most small files fit, and need no larger buffer. */
  private static final int FIRST_BYTES = 16 << 10;

  /** Room for the largest record, and for the white space that shows where it ends. */
  private static final int MAX_BUFFER_BYTES = FormatReader.MAX_RECORD_BYTES + (4 << 10);

  private final InputStream in;
  private final int chunkBytes;
  private final Function<byte[], Layout> detectLayout;
  private byte[] buffer;
  private int size;
  private long line = 1;
  private boolean ended;
  private boolean first = true;
  private boolean done;
  private @Nullable Layout layout;

  /** The function tells the layout from the first chunk's worth of text. */
  Splitter(InputStream in, int chunkBytes, Function<byte[], Layout> detectLayout) {
    this.in = in;
    this.detectLayout = detectLayout;
    this.chunkBytes = chunkBytes;
    this.buffer = new byte[Math.min(FIRST_BYTES, chunkBytes)];
  }

  @Nullable Chunk next() throws IOException {
    if (done) {
      return null;
    }
    boolean more = skipSpace();
    if (layout == null) {
      if (!more) {
        return null;
      }
      while (!ended && size < chunkBytes) {
        grow(chunkBytes);
      }
      layout = detectLayout.apply(Arrays.copyOf(buffer, size));
      if (layout == Layout.ARRAY) {
        drop(1);
        more = skipSpace();
      }
    }
    if (layout == Layout.ARRAY && (!more || buffer[0] == ']')) {
      endArray(more);
      return null;
    }
    return more ? cut(layout) : null;
  }

  private void endArray(boolean closed) throws IOException {
    done = true;
    if (!closed) {
      throw new BadFileException(line, CUT_SHORT);
    }
    drop(1);
    if (skipSpace()) {
      throw new BadFileException(line, AFTER_ARRAY);
    }
  }

  private Chunk cut(Layout known) throws IOException {
    while (!ended) {
      int boundary =
          known == Layout.LINES
              ? Boundaries.lastLeadingObject(buffer, size)
              : Boundaries.lastClosing(buffer, size);
      if (boundary > 0) {
        return take(known, boundary);
      }
      if (size == MAX_BUFFER_BYTES) {
        return cutAtLimit(known);
      }
      grow(MAX_BUFFER_BYTES);
    }
    done = true;
    return new Chunk.Text(known, buffer, size, line, first, true);
  }

  /** What fills the buffer is one huge record, a broken one, or many that are not objects. */
  private Chunk cutAtLimit(Layout known) throws IOException {
    int boundary = known == Layout.LINES ? Boundaries.lastLineEnd(buffer, size) : 0;
    if (boundary > 0) {
      return take(known, boundary);
    }
    JsonCursor json = new JsonCursor(buffer, 0, size);
    json.restart(0, line);
    long recordLine = line;
    BadFileException fault;
    try {
      while (true) {
        json.take(',');
        json.peek();
        recordLine = json.line();
        json.skipValue();
        int end = json.position();
        if (json.peek() == JsonCursor.END || (known == Layout.LINES && json.peek() != '{')) {
          throw json.expected("a record");
        }
        boundary = end;
      }
    } catch (JsonSyntaxException e) {
      fault =
          json.position() < FormatReader.MAX_RECORD_BYTES
              ? new BadFileException(json.line(), e.getMessage())
              : new BadFileException(recordLine, tooLong(known));
    }
    if (boundary > 0) {
      return take(known, boundary);
    }
    if (known != Layout.LINES) {
      throw fault;
    }
    Chunk skipped = new Chunk.LongLine(line, json.show(0, size), tooLong(known));
    skipLine();
    return skipped;
  }

  private String tooLong(Layout known) {
    return TOO_LONG + (known == Layout.ARRAY ? "" : Documents.advice(buffer, 0, size));
  }

  private Chunk take(Layout known, int boundary) {
    Chunk chunk = new Chunk.Text(known, buffer, boundary, line, first, false);
    line += Bytes.lineBreaks(buffer, 0, boundary);
    first = false;
    size -= boundary;
    byte[] rest = new byte[Math.max(size, chunkBytes)];
    System.arraycopy(buffer, boundary, rest, 0, size);
    buffer = rest;
    return chunk;
  }

  /** Fills the buffer, so that it starts with no white space. False if nothing else is left. */
  private boolean skipSpace() throws IOException {
    while (true) {
      fill();
      int spaces = 0;
      while (spaces < size && JsonCursor.isSpace(buffer[spaces])) {
        spaces++;
      }
      if (spaces == 0) {
        return size > 0;
      }
      // The LF of a last CR may be still to come.
      spaces -= spaces == size && !ended && buffer[size - 1] == '\r' ? 1 : 0;
      line += Bytes.lineBreaks(buffer, 0, spaces);
      drop(spaces);
    }
  }

  private void skipLine() throws IOException {
    int end = size;
    while (end == size && !ended) {
      size = 0;
      fill();
      end = Bytes.lineEnd(buffer, 0, size);
    }
    drop(end);
  }

  private void drop(int count) {
    size -= count;
    System.arraycopy(buffer, count, buffer, 0, size);
  }

  private void grow(int most) throws IOException {
    int length = Math.min(most, 4 * buffer.length);
    if (length > chunkBytes) {
      Batch.coverRecord(length);
    }
    buffer = Arrays.copyOf(buffer, length);
    fill();
  }

  private void fill() throws IOException {
    if (!ended) {
      size += in.readNBytes(buffer, size, buffer.length - size);
      ended = size < buffer.length;
    }
  }
}

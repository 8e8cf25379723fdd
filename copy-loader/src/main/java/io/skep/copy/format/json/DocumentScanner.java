package io.skep.copy.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Bytes;
import io.skep.copy.convert.JsonCursor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/**
 * Walks the JSON around a file's records. Unlike a {@link JsonCursor} it never holds a whole value,
 * and unlike a library's parser it can hand an array's bytes on unparsed.
 */
final class DocumentScanner {
  private static final int BUFFER_BYTES = 64 << 10;

  /** Longer than any path, even if every character is escaped. */
  private static final int MAX_KEY_BYTES = 4_000;

  private static final int FOUND_BYTES = 20;

  private final InputStream in;
  private final byte[] buffer;
  private int at;
  private int size;
  private long line = 1;
  private boolean afterReturn;

  DocumentScanner(InputStream in) {
    this.in = in;
    this.buffer = new byte[BUFFER_BYTES];
  }

  /** Leaves the text as it is. */
  DocumentScanner(byte[] text, int from, int to) {
    this.in = InputStream.nullInputStream();
    this.buffer = text;
    this.at = from;
    this.size = to;
  }

  long line() {
    return line;
  }

  /** Skips white space, and returns the next byte without taking it. */
  int peek() throws IOException {
    while (hasMore() && JsonCursor.isSpace(buffer[at])) {
      line += buffer[at] == '\r' || (buffer[at] == '\n' && !afterReturn) ? 1 : 0;
      afterReturn = buffer[at++] == '\r';
    }
    afterReturn = false;
    return at < size ? buffer[at] & 0xff : JsonCursor.END;
  }

  boolean take(char expected) throws IOException {
    boolean found = peek() == expected;
    at += found ? 1 : 0;
    return found;
  }

  /** After a member or an element, whether another follows. */
  boolean more(char closing) throws IOException {
    if (take(',')) {
      return true;
    }
    if (!take(closing)) {
      throw expected("a comma or " + closing);
    }
    return false;
  }

  /** Reads a key and its colon. A very long key is cut. */
  String key() throws IOException {
    if (!take('"')) {
      throw expected("a key in double quotes");
    }
    ByteArrayOutputStream key = new ByteArrayOutputStream();
    skipString(key);
    if (!take(':')) {
      throw expected("a colon");
    }
    String written = key.toString(UTF_8);
    try {
      return written.contains("\\")
          ? JsonUtil.mapper().readValue('"' + written + '"', String.class)
          : written;
    } catch (JsonProcessingException e) {
      return written;
    }
  }

  /** Takes a string, a number or a word. */
  void skipScalar() throws IOException {
    if (take('"')) {
      skipString(null);
      return;
    }
    if (at == size || !isBare(buffer[at])) {
      throw expected("a value");
    }
    while (hasMore() && isBare(buffer[at])) {
      at++;
    }
  }

  /**
   * Copies more of an array's elements, but not its closing bracket. Returns how many bytes, which
   * is zero at a closing bracket or at the end of the file.
   */
  int copy(Elements elements, byte[] out, int offset, int length) throws IOException {
    if (!hasMore()) {
      return 0;
    }
    int end = elements.scan(buffer, at, at + Math.min(size - at, length));
    int count = end - at;
    if (count > 0) {
      System.arraycopy(buffer, at, out, offset, count);
      line += Bytes.lineBreaks(buffer, at, end) - (afterReturn && buffer[at] == '\n' ? 1 : 0);
      afterReturn = buffer[end - 1] == '\r';
      at = end;
    }
    return count;
  }

  BadFileException expected(String what) {
    int end = Bytes.lineEnd(buffer, at, Math.min(size, at + FOUND_BYTES));
    String found = at == size ? "it ends" : "found " + new String(buffer, at, end - at, UTF_8);
    return new BadFileException(line, "it is not valid JSON: expected " + what + ", but " + found);
  }

  private void skipString(@Nullable ByteArrayOutputStream text) throws IOException {
    boolean escaped = false;
    while (hasMore() && !Bytes.isLineBreak(buffer[at])) {
      byte next = buffer[at++];
      if (next == '"' && !escaped) {
        return;
      }
      escaped = next == '\\' && !escaped;
      if (text != null && text.size() < MAX_KEY_BYTES) {
        text.write(next);
      }
    }
    throw new BadFileException(line, "it is not valid JSON: a string has no closing quote");
  }

  private static boolean isBare(byte next) {
    return Character.isLetterOrDigit(next) || next == '-' || next == '+' || next == '.';
  }

  private boolean hasMore() throws IOException {
    if (at == size) {
      size = in.readNBytes(buffer, 0, buffer.length);
      at = 0;
    }
    return at < size;
  }
}

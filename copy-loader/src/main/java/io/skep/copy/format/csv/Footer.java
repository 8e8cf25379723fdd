package io.skep.copy.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Bytes;
import io.skep.copy.format.BulkInputStream;
import io.skep.copy.format.FormatReader;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;

/** A file's text without its last lines that are not blank. They may be any text. */
final class Footer extends BulkInputStream {
  private static final int STEP_BYTES = 64 << 10;

  private final InputStream source;
  private final int lines;
  private final byte[] terminator;

  /** A spreadsheet writes its blank rows as delimiters. */
  private final byte[] blanks;

  private byte[] buffer = {};
  private int at;
  private int released;
  private int size;
  private boolean ended;

  Footer(InputStream source, int lines, CopyOptions options) {
    this.source = source;
    this.lines = lines;
    this.terminator = new Dialect(",", options).terminator;
    this.blanks = (" \t" + options.text(Option.FIELD_DELIMITER).orElse(",;|")).getBytes(UTF_8);
  }

  @Override
  public int read(byte[] out, int offset, int length) throws IOException {
    while (at == released && !ended) {
      fill();
    }
    int count = Math.min(length, released - at);
    System.arraycopy(buffer, at, out, offset, count);
    at += count;
    return count == 0 && length > 0 ? -1 : count;
  }

  @Override
  public void close() throws IOException {
    source.close();
  }

  /** What has been held back, once all else has been read. */
  byte[] held() {
    return Arrays.copyOfRange(buffer, released, size);
  }

  /** Those of the text's lines that are not blank, each with its end. It ends before that line. */
  List<Chunk> linesOf(byte[] text, long nextLine) {
    Deque<Chunk> found = new ArrayDeque<>();
    long line = nextLine;
    int end = text.length;
    while (end > 0) {
      int content = end - breakBefore(text, end);
      int start = lineStart(text, content);
      line--;
      if (!isBlank(text, start, content)) {
        found.push(Chunk.of(text, start, end, line));
      }
      end = start;
    }
    return List.copyOf(found);
  }

  private void fill() throws IOException {
    int held = size - released;
    if (held > FormatReader.MAX_RECORD_BYTES) {
      throw new BadFileException(
          "the lines that SKIP_FOOTER holds back are longer than the limit of 16 MB");
    }
    int wanted = held + Math.max(STEP_BYTES, held);
    Batch.coverRecord(wanted / 2);
    byte[] next = buffer.length < wanted ? new byte[wanted + STEP_BYTES] : buffer;
    System.arraycopy(buffer, released, next, 0, held);
    buffer = next;
    size = held + source.readNBytes(buffer, held, wanted - held);
    ended = size < wanted;
    at = 0;
    // Half a terminator would pass for a line.
    int left = !ended && terminator.length > 1 ? lines + 1 : lines;
    released = size;
    while (left > 0 && released > 0) {
      int content = released - breakBefore(buffer, released);
      released = lineStart(buffer, content);
      left -= isBlank(buffer, released, content) ? 0 : 1;
    }
  }

  private int lineStart(byte[] text, int end) {
    int start = end;
    while (start > 0 && breakBefore(text, start) == 0) {
      start--;
    }
    return start;
  }

  /** The length of the line break that ends here, or zero. */
  private int breakBefore(byte[] text, int end) {
    if (Dialect.startsAt(text, end - terminator.length, end, terminator)) {
      return terminator.length;
    }
    if (end > 1 && text[end - 1] == '\n' && text[end - 2] == '\r') {
      return 2;
    }
    return Bytes.isLineBreak(text[end - 1]) ? 1 : 0;
  }

  private boolean isBlank(byte[] text, int from, int to) {
    for (int i = from; i < to; i++) {
      if (!ArrayUtils.contains(blanks, text[i])) {
        return false;
      }
    }
    return true;
  }
}

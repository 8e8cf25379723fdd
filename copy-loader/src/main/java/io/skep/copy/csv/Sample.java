package io.skep.copy.csv;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The start of a file, which tells its layout and its habits. */
final class Sample {
  static final int MAX_FIELDS = 20_000;

  private static final int SMALL_FILE_BYTES = 64 << 10;

  /**
   * A record that is not blank.
   *
   * @param end where the next one starts, on {@code nextLine}
   */
  record Line(List<String> fields, long number, boolean utf8, int end, long nextLine) {}

  private final Chunk head;
  private final boolean whole;

  private Sample(Chunk head, boolean whole) {
    this.head = head;
    this.whole = whole;
  }

  /** Passes over the first lines without reading them as CSV, since they may be anything. */
  static Sample read(InputStream source, long skippedLines, byte[] terminator) throws IOException {
    byte[] text = readHead(source);
    boolean whole = text.length < Chunker.CHUNK_BYTES;
    long skipped = 0;
    while (skipped < skippedLines && text.length > 0) {
      int at = 0;
      int safe = whole ? text.length : text.length - terminator.length - 1;
      while (skipped < skippedLines && at < safe) {
        int lineBreak = breakLength(text, at, terminator);
        skipped += lineBreak > 0 ? 1 : 0;
        at += Math.max(lineBreak, 1);
      }
      byte[] more = source.readNBytes(whole ? 0 : at);
      whole |= more.length < at;
      text =
          ByteBuffer.allocate(text.length - at + more.length)
              .put(text, at, text.length - at)
              .put(more)
              .array();
    }
    return new Sample(new Chunk(text, text.length, skipped + 1), whole);
  }

  /** Reads lazily. A record that the sample cuts short is left out. */
  Stream<Line> lines(Dialect dialect) {
    Tokenizer records = new Tokenizer(head.copy(), dialect);
    return Stream.iterate(next(records), Optional::isPresent, previous -> next(records))
        .map(Optional::orElseThrow);
  }

  /** Whether the file goes on, although the sample has no whole record. */
  boolean isCutShort() {
    return !whole;
  }

  /** What follows the line, or everything. */
  Chunker rest(@Nullable Line line, InputStream source, Dialect dialect) {
    byte[] rest = Arrays.copyOfRange(head.text(), line == null ? 0 : line.end(), head.length());
    return new Chunker(
        new Chunk(rest, rest.length, line == null ? head.line() : line.nextLine()),
        whole,
        source,
        dialect);
  }

  /** In two reads at most, and without a large buffer for a small file. */
  private static byte[] readHead(InputStream source) throws IOException {
    byte[] text = new byte[SMALL_FILE_BYTES];
    int length = source.readNBytes(text, 0, text.length);
    if (length == text.length) {
      text = Arrays.copyOf(text, Chunker.CHUNK_BYTES);
      length += source.readNBytes(text, length, text.length - length);
    }
    return length == text.length ? text : Arrays.copyOf(text, length);
  }

  private Optional<Line> next(Tokenizer records) {
    while (records.hasNext()) {
      List<String> fields = records.nextAsText(MAX_FIELDS);
      if (!whole && !records.isComplete()) {
        break;
      }
      if (!records.isBlank()) {
        return Optional.of(
            new Line(
                fields,
                records.recordLine(),
                records.isUtf8(),
                records.position(),
                records.line()));
      }
    }
    return Optional.empty();
  }

  private static int breakLength(byte[] text, int at, byte[] terminator) {
    if (Dialect.startsAt(text, at, text.length, terminator)) {
      return terminator.length;
    }
    if (text[at] == '\r' && at + 1 < text.length && text[at + 1] == '\n') {
      return 2;
    }
    return Dialect.isLineBreak(text[at]) ? 1 : 0;
  }
}

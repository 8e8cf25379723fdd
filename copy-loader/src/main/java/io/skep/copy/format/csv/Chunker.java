package io.skep.copy.format.csv;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Bytes;
import io.skep.copy.format.FormatReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Cuts a stream into chunks of whole records, with far less work than reading them takes. */
final class Chunker {
  /** Fits a core's cache, and is too small for the collector to treat as a large object. */
  static final int CHUNK_BYTES = 480 << 10;

  private final InputStream source;
  private final Dialect dialect;
  private byte[] carried;
  private long line;
  private boolean ended;

  /** The opening and closing quote of each quoted field in the chunk at hand. */
  private int[] quotes = new int[64];

  /** The head is what has already been read from the source. */
  Chunker(Chunk head, boolean ended, InputStream source, Dialect dialect) {
    this.source = source;
    this.dialect = dialect;
    this.carried = Arrays.copyOf(head.text(), head.length());
    this.line = head.line();
    this.ended = ended;
  }

  /** Whether the last chunk that it gave ends the file. */
  boolean hasEnded() {
    return ended;
  }

  @Nullable Chunk next() throws IOException {
    byte[] text = carried;
    int length = carried.length;
    while (true) {
      int wanted =
          ended
              ? length
              : Math.min(Math.max(CHUNK_BYTES, 2 * length), FormatReader.MAX_RECORD_BYTES);
      Batch.coverRecord(wanted);
      text = Arrays.copyOf(text, wanted + Chunk.PADDING);
      length += source.readNBytes(text, length, wanted - length);
      ended |= length < wanted;
      long firstLine = line;
      int cut =
          ended
              ? length
              : dialect.isLocal() ? cutAtLineBreak(text, length) : cutByTokenizing(text, length);
      if (cut > 0 || ended) {
        carried = Arrays.copyOfRange(text, cut, length);
        return cut == 0 ? null : new Chunk(text, cut, firstLine);
      }
      if (length >= FormatReader.MAX_RECORD_BYTES) {
        throw new BadFileException(
            line,
            "a record is longer than the limit of 16 MB"
                + StrayQuotes.neverClosed(dialect, text, length));
      }
    }
  }

  /** Jumps from quote to quote, then looks back for the last line break outside them. */
  private int cutAtLineBreak(byte[] text, int length) {
    int count = 0;
    int at = dialect.nextQuote(text, 0, length);
    while (at < length) {
      if (opensField(text, at)) {
        quotes = count == quotes.length ? Arrays.copyOf(quotes, 2 * count) : quotes;
        quotes[count++] = at;
        at = dialect.closingQuote(text, at + 1, length);
        quotes[count++] = at;
      }
      at = dialect.nextQuote(text, Math.min(at + 1, length), length);
    }
    // A CR at the very end may be half of a CRLF.
    int last = text[length - 1] == '\r' ? length - 2 : length - 1;
    while (last >= 0) {
      if (count > 0 && last <= quotes[count - 1]) {
        count -= 2;
        last = Math.min(last, quotes[count] - 1);
      } else if (Bytes.isLineBreak(text[last])) {
        break;
      } else {
        last--;
      }
    }
    line += Bytes.lineBreaks(text, 0, last + 1);
    return last + 1;
  }

  /** Anywhere else, a quote is data: {@code 5" disk}. */
  private boolean opensField(byte[] text, int quote) {
    int start = quote;
    while (dialect.trim && start > 0 && dialect.isPadding(text[start - 1])) {
      start--;
    }
    if (Dialect.startsAt(text, start - dialect.delimiter.length, start, dialect.delimiter)) {
      return true;
    }
    int mark = start - Dialect.BYTE_ORDER_MARK.length;
    return startsLine(text, start)
        || (Dialect.startsAt(text, mark, start, Dialect.BYTE_ORDER_MARK) && startsLine(text, mark));
  }

  private static boolean startsLine(byte[] text, int at) {
    return at == 0 || Bytes.isLineBreak(text[at - 1]);
  }

  private int cutByTokenizing(byte[] text, int length) {
    Tokenizer records = new Tokenizer(new Chunk(text, length, line).copy(), dialect);
    int cut = 0;
    while (records.hasNext()) {
      records.next(quotes, 0, 0);
      if (records.isComplete()) {
        cut = records.position();
        line = records.line();
      }
    }
    return cut;
  }
}

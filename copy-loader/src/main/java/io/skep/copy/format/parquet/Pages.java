package io.skep.copy.format.parquet;

import io.skep.copy.format.typed.Inflation;
import io.skep.copy.format.typed.PieceMemory;
import io.skep.copy.format.typed.StoredBytes;
import java.io.IOException;
import java.util.zip.CRC32;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.PageHeader;

/** The pages of one column in one row group, fetched as they are needed. */
final class Pages {
  private static final int USUAL_HEADER_BYTES = 1 << 10;

  /** Statistics in a header may hold two whole values. */
  private static final int MAX_HEADER_BYTES = 16 << 20;

  /** What the columns of a row group share. */
  record Context(StoredBytes file, PieceMemory memory, Inflation inflation, int readAhead) {}

  /** The body is as stored, and valid until the next page is read. */
  record Page(PageHeader header, Slice body) {}

  private final Context context;
  private final CompressionCodec codec;
  private final long end;
  private long fetched;
  private Slice buffered = new Slice(new byte[0], 0, 0);
  private byte[] inflated = new byte[0];

  Pages(Context context, Footer.Chunk chunk) {
    this.context = context;
    this.codec = chunk.codec();
    this.fetched = chunk.start();
    this.end = chunk.start() + chunk.length();
  }

  Page next() throws IOException {
    PageHeader header = readHeader();
    int size = header.getCompressed_page_size();
    if (size < 0 || size > remaining()) {
      throw Faults.corrupt("a page runs past the end of its column");
    }
    fetch(size);
    Slice body = buffered.take(size);
    if (header.isSetCrc()) {
      CRC32 crc = new CRC32();
      crc.update(body.bytes(), body.position(), size);
      if ((int) crc.getValue() != header.getCrc()) {
        throw Faults.corrupt("a page does not match its checksum");
      }
    }
    return new Page(header, body);
  }

  /** Valid until the next page is read. */
  Slice decompress(Slice stored, int size) throws IOException {
    if (codec == CompressionCodec.UNCOMPRESSED) {
      return stored;
    }
    Codecs.checkSize(codec, stored.remaining(), size);
    context.inflation().add(size);
    inflated = Slice.ensure(inflated, size, context.memory());
    if (size > 0) {
      Codecs.decompress(codec, stored, inflated, size);
    }
    return new Slice(inflated, 0, size);
  }

  /** A header does not say how long it is, so a parse that fails is tried on more bytes. */
  private PageHeader readHeader() throws IOException {
    for (int guess = USUAL_HEADER_BYTES; guess <= MAX_HEADER_BYTES; guess *= 4) {
      int size = (int) Math.min(guess, remaining());
      fetch(size);
      Slice source = buffered.copy().take(size);
      PageHeader header = new PageHeader();
      if (BoundedThrift.read(source, header)) {
        buffered.advance(size - source.remaining());
        return header;
      }
      if (size < guess) {
        break;
      }
    }
    throw Faults.corrupt("a page's header is missing or cannot be parsed");
  }

  private long remaining() {
    return buffered.remaining() + end - fetched;
  }

  private void fetch(int needed) throws IOException {
    int kept = buffered.remaining();
    if (kept >= needed) {
      return;
    }
    long wanted = Math.max((long) needed + USUAL_HEADER_BYTES, context.readAhead());
    int size = (int) Math.min(Math.min(wanted, remaining()), Integer.MAX_VALUE);
    byte[] buffer = Slice.ensure(buffered.bytes(), size, context.memory());
    System.arraycopy(buffered.bytes(), buffered.position(), buffer, 0, kept);
    context.file().read(fetched, buffer, kept, size - kept);
    fetched += size - kept;
    buffered = new Slice(buffer, 0, size);
  }
}

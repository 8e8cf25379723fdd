package io.skep.copy.format.xlsx;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.format.Compression;
import io.skep.copy.format.Inflating;
import io.skep.copy.format.typed.PieceMemory;
import io.skep.copy.format.typed.StoredBytes;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import java.util.Collections;
import java.util.Enumeration;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.io.input.ChecksumInputStream;
import org.apache.poi.openxml4j.util.ZipFileZipEntrySource;

/** A workbook's ZIP archive, read where it is stored and inflated within the loader's limits. */
final class Archive extends ZipFileZipEntrySource {
  /** For the archive's directory, and for each list of parts or of links between them. */
  private static final int MAX_INDEX_BYTES = 4 << 20;

  /** Those are held as objects. */
  private static final int HEAP_PER_INDEX_BYTE = 30;

  private static final int WINDOW_BYTES = 256 << 10;

  /** POI parses all the properties and links that it is shown, and cells need few of them. */
  private static final Pattern NEEDED =
      Pattern.compile(
          "(?i)(?!docProps/)(([^/]+/)?([^/]+\\.(xml|bin)|_rels/[^/]*\\.rels)|.*sheets/[^/]+\\.xml)");

  private final ZipFile zip;
  private final PieceMemory memory;

  private Archive(ZipFile zip, PieceMemory memory) {
    super(zip);
    this.zip = zip;
    this.memory = memory;
  }

  static Archive open(StoredBytes file, long length, PieceMemory memory) throws IOException {
    Channel channel = new Channel(file, length, memory);
    ZipFile zip =
        ZipFile.builder().setSeekableByteChannel(channel).setIgnoreLocalFileHeader(true).get();
    channel.indexing = false;
    return new Archive(zip, memory);
  }

  @Override
  public Enumeration<? extends ZipArchiveEntry> getEntries() {
    return Collections.enumeration(
        Collections.list(zip.getEntries()).stream()
            .filter(entry -> NEEDED.matcher(entry.getName()).matches())
            .toList());
  }

  @Override
  public InputStream getInputStream(ZipArchiveEntry entry) throws IOException {
    boolean deflated = entry.getMethod() == ZipEntry.DEFLATED;
    if (entry.getGeneralPurposeBit().usesEncryption()
        || !(deflated || entry.getMethod() == ZipEntry.STORED)) {
      throw new BadFileException("it is encrypted or compressed in a way that Excel does not use");
    }
    // Unlike the raw stream, this finds where the entry's data starts.
    zip.getInputStream(entry).close();
    InputStream plain =
        new Inflating(
            zip.getRawInputStream(entry),
            "ZIP",
            packed ->
                ChecksumInputStream.builder()
                    .setInputStream(
                        deflated ? Compression.rawDeflate(new BufferedInputStream(packed)) : packed)
                    .setChecksum(new CRC32())
                    .setExpectedChecksumValue(entry.getCrc())
                    .setCountThreshold(-1)
                    .get());
    return entry.getName().matches("(?i).*(\\.rels|\\[Content_Types]\\.xml)")
        ? whole(plain)
        : plain;
  }

  private InputStream whole(InputStream index) throws IOException {
    try (index) {
      byte[] bytes = index.readNBytes(MAX_INDEX_BYTES + 1);
      reserveIndex(bytes.length, bytes.length, memory);
      return new ByteArrayInputStream(bytes);
    }
  }

  private static void reserveIndex(int more, long total, PieceMemory memory) throws IOException {
    if (total > MAX_INDEX_BYTES) {
      throw BadFileException.tooLarge("the list of its parts is", MAX_INDEX_BYTES);
    }
    memory.reserve((long) HEAP_PER_INDEX_BYTE * more);
  }

  private static final class Channel implements SeekableByteChannel {
    private final StoredBytes file;
    private final long length;
    private final PieceMemory memory;
    private boolean indexing = true;
    private long indexBytes;
    private long position;

    Channel(StoredBytes file, long length, PieceMemory memory) {
      this.file = file;
      this.length = length;
      this.memory = memory;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
      if (position >= length) {
        return -1;
      }
      // The directory is sought backwards, so windows start at fixed places.
      long start = position - position % WINDOW_BYTES;
      int window = (int) Math.min(WINDOW_BYTES, length - start);
      byte[] bytes = new byte[(int) Math.min(target.remaining(), start + window - position)];
      if (indexing) {
        indexBytes += bytes.length;
        reserveIndex(bytes.length, indexBytes, memory);
      }
      file.hold(start, window);
      file.read(position, bytes, 0, bytes.length);
      target.put(bytes);
      position += bytes.length;
      return bytes.length;
    }

    @Override
    public long position() {
      return position;
    }

    @Override
    public SeekableByteChannel position(long next) throws IOException {
      if (next < 0) {
        throw new IOException("A position before the start");
      }
      position = next;
      return this;
    }

    @Override
    public long size() {
      return length;
    }

    @Override
    public int write(ByteBuffer source) {
      throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long size) {
      throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void close() {}
  }
}

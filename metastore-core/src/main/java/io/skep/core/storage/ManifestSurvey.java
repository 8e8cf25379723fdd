package io.skep.core.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.input.BoundedInputStream;

/**
 * A first pass over a manifest or a manifest list, in constant memory. Avro's reader allocates
 * whatever a file's header, schema or blocks claim, so one damaged file could exhaust the heap.
 */
final class ManifestSurvey {
  private static final int LONGEST_SCHEMA = 1 << 20;
  private static final int LONGEST_KEY = 1 << 10;
  private static final int LONGEST_FIXED = 64 << 10;
  private static final int DEEPEST = 50;
  private static final int DECODER_KILOBYTES = 16 << 10;

  /** What a header's entry or a listed manifest takes, apart from its text. */
  static final int HEAP_PER_ENTRY = 400;

  /** What a record takes for each of its bytes, if all its values are small. */
  private static final int HEAP_PER_RECORD_BYTE = 40;

  /**
   * The heap that Iceberg needs for a file.
   *
   * @param whileOpen for the header and one block
   * @param afterwards for a manifest list's entries, which its snapshot keeps
   */
  record Weight(long whileOpen, long afterwards) {}

  private final InputStream file;
  private final BinaryDecoder avro;
  private String codec = DataFileConstants.NULL_CODEC;
  private boolean isList;
  private long header;
  private long typesLeft;

  private ManifestSurvey(InputStream file) {
    this.file = new BufferedInputStream(file);
    this.avro = DecoderFactory.get().directBinaryDecoder(this.file, null);
  }

  /** Fails, with any exception, if the file is damaged. */
  static Weight of(InputStream file) throws IOException {
    return new ManifestSurvey(file).run();
  }

  private Weight run() throws IOException {
    require(
        Arrays.equals(file.readNBytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC));
    readHeader();
    byte[] sync = file.readNBytes(DataFileConstants.SYNC_SIZE);
    require(sync.length == DataFileConstants.SYNC_SIZE);
    long largest = 0;
    long all = 0;
    while (!isAtEnd()) {
      long records = avro.readLong();
      long packed = avro.readLong();
      long bytes = unpackedLength(packed);
      require(
          records >= 0 && records <= bytes && Arrays.equals(file.readNBytes(sync.length), sync));
      largest =
          Math.max(
              largest, packed + 3 * bytes + HEAP_PER_RECORD_BYTE * bytes / Math.max(1, records));
      all += 2 * bytes + HEAP_PER_ENTRY * records;
    }
    return new Weight(header + largest, isList ? all : 0);
  }

  private void readHeader() throws IOException {
    for (long entries = avro.readMapStart(); entries != 0; entries = avro.mapNext()) {
      for (long i = 0; i < entries; i++) {
        String key = text(LONGEST_KEY);
        header += HEAP_PER_ENTRY + key.length();
        switch (key) {
          case DataFileConstants.CODEC -> codec = text(LONGEST_KEY);
          case DataFileConstants.SCHEMA -> checkSchema(text(LONGEST_SCHEMA));
          default -> {
            long length = avro.readLong();
            require(length >= 0);
            file.skipNBytes(length);
            header += 3 * length;
          }
        }
      }
    }
  }

  private void checkSchema(String json) throws IOException {
    Schema schema =
        new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false).parse(json);
    isList = schema.getFields().stream().anyMatch(it -> it.name().equals("manifest_path"));
    header += (long) HEAP_PER_RECORD_BYTE * json.length();
    // A type may be named and used again, but not so often that it stands for a far larger one.
    typesLeft = json.length();
    require(takesBytes(schema, 0));
  }

  /** Refuses an array whose items take no bytes, since it could claim any number of them. */
  private boolean takesBytes(Schema type, int depth) throws IOException {
    require(depth < DEEPEST && --typesLeft > 0);
    boolean takes = type.getType() != Schema.Type.NULL;
    switch (type.getType()) {
      case RECORD -> {
        takes = false;
        for (Schema.Field field : type.getFields()) {
          takes |= takesBytes(field.schema(), depth + 1);
        }
      }
      case UNION -> {
        for (Schema choice : type.getTypes()) {
          takesBytes(choice, depth + 1);
        }
      }
      case ARRAY -> require(takesBytes(type.getElementType(), depth + 1));
      case MAP -> takesBytes(type.getValueType(), depth + 1);
      case FIXED -> {
        require(type.getFixedSize() <= LONGEST_FIXED);
        takes = type.getFixedSize() > 0;
      }
      default -> {}
    }
    return takes;
  }

  /** Passes over a block. */
  private long unpackedLength(long packed) throws IOException {
    require(packed >= 0);
    BoundedInputStream block = bounded(file, packed);
    long bytes =
        switch (codec) {
          case DataFileConstants.NULL_CODEC -> packed;
          case DataFileConstants.SNAPPY_CODEC -> snappyLength(block, packed);
          case DataFileConstants.DEFLATE_CODEC -> inflatedLength(block);
          default -> {
            String name =
                codec.equals(DataFileConstants.ZSTANDARD_CODEC)
                    ? CompressorStreamFactory.ZSTANDARD
                    : codec;
            try (InputStream content =
                new CompressorStreamFactory(true, DECODER_KILOBYTES)
                    .createCompressorInputStream(name, block)) {
              yield length(content);
            }
          }
        };
    file.skipNBytes(packed - block.getCount());
    return bytes;
  }

  /** The block begins with it, and Snappy packs at most 64 bytes into three. */
  private static long snappyLength(InputStream block, long packed) throws IOException {
    long length = 0;
    for (int shift = 0, next = 0x80; next >= 0x80 && shift < Integer.SIZE; shift += 7) {
      next = block.read();
      length |= (long) (next & 0x7f) << shift;
    }
    require(length <= 32 * packed);
    return length;
  }

  private static long inflatedLength(InputStream block) throws IOException {
    Inflater inflater = new Inflater(true);
    try {
      return length(new InflaterInputStream(block, inflater));
    } finally {
      inflater.end();
    }
  }

  /** Stops at a length that no heap would hold. */
  private static long length(InputStream content) throws IOException {
    return bounded(content, 1 << 30).transferTo(OutputStream.nullOutputStream());
  }

  private String text(int longest) throws IOException {
    long length = avro.readLong();
    require(length >= 0 && length <= longest);
    byte[] bytes = file.readNBytes((int) length);
    require(bytes.length == length);
    return new String(bytes, UTF_8);
  }

  private boolean isAtEnd() throws IOException {
    file.mark(1);
    boolean ended = file.read() < 0;
    file.reset();
    return ended;
  }

  private static BoundedInputStream bounded(InputStream content, long bytes) throws IOException {
    return BoundedInputStream.builder()
        .setInputStream(content)
        .setMaxCount(bytes)
        .setPropagateClose(false)
        .get();
  }

  private static void require(boolean condition) throws IOException {
    if (!condition) {
      throw new IOException("The file is no manifest");
    }
  }
}

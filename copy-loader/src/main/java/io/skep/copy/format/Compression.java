package io.skep.copy.format;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.skep.copy.batch.BadFileException;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Locale;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.compress.compressors.deflate.DeflateCompressorInputStream;
import org.apache.commons.compress.compressors.deflate.DeflateParameters;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.snappy.FramedSnappyCompressorInputStream;
import org.apache.commons.compress.compressors.snappy.FramedSnappyDialect;

/** Decompresses a text file. Its signature tells how, or its name if the codec has no signature. */
public final class Compression {
  /** 128 MB, as zstd's own tool allows by default. That is also twice what xz -9 needs. */
  private static final int MAX_WINDOW_LOG = 27;

  /** What snappy's framing allows. The library's default of half that cannot read all files. */
  private static final int SNAPPY_FRAME_BYTES = 64 << 10;

  private static final int BUFFER_BYTES = 64 << 10;
  private static final String NO_SIGNATURE = "";

  private Compression() {}

  /** Returns the stream itself if the file is not compressed. */
  static InputStream open(Peeking file, String name, Charset charset) throws IOException {
    String signature = signature(file.head());
    String suffix = name.substring(name.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
    return switch (signature) {
      case CompressorStreamFactory.GZIP -> new Inflating(file, "gzip", Compression::gzip);
      case CompressorStreamFactory.ZSTANDARD ->
          new Inflating(
              file, "zstd", in -> new ZstdInputStreamNoFinalizer(in).setLongMax(MAX_WINDOW_LOG));
      case CompressorStreamFactory.SNAPPY_FRAMED ->
          new Inflating(file, "snappy", Compression::framedSnappy);
      case CompressorStreamFactory.XZ, CompressorStreamFactory.LZ4_FRAMED ->
          byLibrary(file, signature);
      // Text may start with these two signatures as well: "BZh", and "x^" or "x\1".
      case CompressorStreamFactory.BZIP2 ->
          !suffix.equals("bz2") && isText(file.head(), charset) ? file : byLibrary(file, signature);
      case CompressorStreamFactory.DEFLATE ->
          !suffix.equals("deflate") && isText(file.head(), charset)
              ? file
              : new Inflating(file, "deflate", ZlibStreams::new);
      case NO_SIGNATURE -> bySuffix(file, suffix, charset);
      default ->
          throw new BadFileException(
              "it is compressed with " + signature + ", which Skep does not read");
    };
  }

  private static String signature(byte[] head) {
    try {
      return CompressorStreamFactory.detect(new ByteArrayInputStream(head));
    } catch (CompressorException e) {
      return NO_SIGNATURE;
    }
  }

  private static InputStream bySuffix(Peeking file, String suffix, Charset charset) {
    if (!(suffix.equals("snappy") || suffix.equals("lz4")) || isText(file.head(), charset)) {
      return file;
    }
    return new Inflating(
        file,
        suffix,
        in ->
            new HadoopBlocks(
                buffered(in),
                suffix.equals("lz4") ? new Lz4Decompressor() : new SnappyDecompressor()));
  }

  private static boolean isText(byte[] head, Charset charset) {
    CharBuffer text = CharBuffer.allocate(2 * head.length);
    return !charset.newDecoder().decode(ByteBuffer.wrap(head), text, false).isError()
        && text.flip().chars().noneMatch(character -> character == 0);
  }

  private static InputStream byLibrary(InputStream file, String codec) {
    return new Inflating(
        file, codec, in -> library().createCompressorInputStream(codec, buffered(in)));
  }

  /** Its codecs refuse a window over the limit. */
  public static CompressorStreamFactory library() {
    return new CompressorStreamFactory(true, 1 << (MAX_WINDOW_LOG - 10));
  }

  /** Deflate with no header, as in Avro and ZIP. */
  public static InputStream rawDeflate(InputStream packed) {
    DeflateParameters parameters = new DeflateParameters();
    parameters.setWithZlibHeader(false);
    return new DeflateCompressorInputStream(packed, parameters);
  }

  private static InputStream gzip(InputStream packed) throws IOException {
    InputStream in = buffered(packed);
    return GzipCompressorInputStream.builder()
        .setInputStream(in)
        .setDecompressConcatenated(true)
        .setOnMemberEnd(member -> skipZeros(in))
        .get();
  }

  /** Tapes and some transfer tools pad a file to a whole block, which gzip itself accepts. */
  private static void skipZeros(InputStream in) throws IOException {
    do {
      in.mark(1);
    } while (in.read() == 0);
    in.reset();
  }

  private static InputStream framedSnappy(InputStream packed) throws IOException {
    return new FramedSnappyCompressorInputStream(
        buffered(packed), SNAPPY_FRAME_BYTES, FramedSnappyDialect.STANDARD);
  }

  private static InputStream buffered(InputStream in) {
    return new BufferedInputStream(in, BUFFER_BYTES);
  }
}

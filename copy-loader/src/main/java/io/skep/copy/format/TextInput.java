package io.skep.copy.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.skep.copy.batch.Notes;
import io.skep.copy.convert.JsonCursor;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/**
 * Turns a stored text file into plain UTF-8. Its first bytes tell its compression and its marks.
 */
public final class TextInput {
  public static final String NOT_UTF8 = JsonCursor.NOT_UTF8;

  private static final int HEAD_BYTES = 10;
  private static final int BUFFER_BYTES = 64 << 10;

  /** 128 MB, as zstd's own tool allows by default. */
  private static final int MAX_WINDOW_LOG = 27;

  private TextInput() {}

  /** Without an ENCODING or a mark of UTF-16 or UTF-32, the reader must check the bytes itself. */
  public static InputStream open(InputStream stored, CopyOptions options, Notes notes)
      throws IOException {
    PushbackInputStream text = new PushbackInputStream(decompress(stored), HEAD_BYTES);
    String head = peek(text);
    if (head.matches("(504b0304|d0cf11e0).*")) {
      throw new BadFileException(
          0, "it is a ZIP archive or a spreadsheet, not text. Unpack it, or save it as CSV");
    }
    if (head.startsWith("5041523115")) {
      throw new BadFileException(0, "it is Parquet, not text. Check FILE_FORMAT");
    }
    Optional<Charset> marked = skipMark(text, head);
    Charset charset =
        marked
            .or(() -> options.text(Option.ENCODING).map(Charset::forName))
            .orElseGet(() -> unmarked(head));
    if (charset.equals(UTF_8)) {
      return text;
    }
    notes.add("Read text as " + charset + ".");
    return new Transcoder(text, charset);
  }

  private static InputStream decompress(InputStream stored) throws IOException {
    PushbackInputStream file = new PushbackInputStream(stored, HEAD_BYTES);
    String head = peek(file);
    if (head.startsWith("1f8b")) {
      return new Inflating(
          file, "gzip", packed -> new GzipCompressorInputStream(buffered(packed), true));
    }
    if (head.matches("425a683.(314159265359|177245385090)")) {
      return new Inflating(
          file, "bzip2", packed -> new BZip2CompressorInputStream(buffered(packed), true));
    }
    if (head.matches("(28b52ffd|5.2a4d18).*")) {
      return new Inflating(
          file,
          "zstd",
          packed -> new ZstdInputStreamNoFinalizer(packed).setLongMax(MAX_WINDOW_LOG));
    }
    return file;
  }

  private static Optional<Charset> skipMark(InputStream text, String head) throws IOException {
    for (String name : List.of("UTF-8", "UTF-32LE", "UTF-32BE", "UTF-16LE", "UTF-16BE")) {
      byte[] mark = "\uFEFF".getBytes(Charset.forName(name));
      if (head.startsWith(HexFormat.of().formatHex(mark))) {
        text.skipNBytes(mark.length);
        return Optional.of(Charset.forName(name));
      }
    }
    return Optional.empty();
  }

  /** Text that starts in Latin letters shows UTF-16 by a zero in every other byte. */
  private static Charset unmarked(String head) {
    if (head.matches("((?!00)..00){2}.*")) {
      return StandardCharsets.UTF_16LE;
    }
    return head.matches("(00(?!00)..){2}.*") ? StandardCharsets.UTF_16BE : UTF_8;
  }

  /** In hexadecimal. */
  private static String peek(PushbackInputStream in) throws IOException {
    byte[] head = in.readNBytes(HEAD_BYTES);
    in.unread(head);
    return HexFormat.of().formatHex(head);
  }

  private static InputStream buffered(InputStream in) {
    return new BufferedInputStream(in, BUFFER_BYTES);
  }
}

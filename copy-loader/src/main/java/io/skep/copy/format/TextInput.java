package io.skep.copy.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Notes;
import io.skep.copy.convert.JsonCursor;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.FileFormat;
import io.skep.copy.statement.Option;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;

/** Turns a stored text file into plain UTF-8, and refuses a file that is not text. */
public final class TextInput {
  public static final String NOT_UTF8 = JsonCursor.NOT_UTF8;

  /** In UTF-16 and UTF-32, every line break has a NUL beside it. */
  private static final Pattern NUL_IN_FIRST_LINE_OR_BY_BREAK =
      Pattern.compile("\\A[^\r\n\0]*+\0|[\r\n]\0|\0[\r\n]");

  /** Text may start with ORC too, but has no NUL. */
  private static final Map<FileFormat, Pattern> SIGNATURES =
      Map.of(
          FileFormat.PARQUET, Pattern.compile("PAR1\25"),
          FileFormat.AVRO, Pattern.compile("Obj\1"),
          FileFormat.ORC, Pattern.compile("(?s)ORC.{0,8}\0"));

  private TextInput() {}

  /** If the text is in UTF-8, the reader must check its bytes itself. */
  public static InputStream open(InputStream stored, String name, CopyOptions options, Notes notes)
      throws IOException {
    Optional<Charset> given = options.text(Option.ENCODING).map(Charset::forName);
    Peeking file = new Peeking(stored);
    InputStream plain = Compression.open(file, name, given.orElse(UTF_8));
    try {
      Peeking text = plain instanceof Peeking same ? same : new Peeking(plain);
      String head = new String(text.head(), ISO_8859_1);
      refuseOtherFormats(head, !(plain instanceof Peeking));
      BOMInputStream unmarked = withoutMark(text);
      Optional<Charset> marked =
          Optional.ofNullable(unmarked.getBOMCharsetName()).map(Charset::forName);
      if (marked.isEmpty() && given.isEmpty() && head.indexOf('\0') >= 0) {
        refuseNuls(head, options);
      }
      Charset charset = marked.or(() -> given).orElse(UTF_8);
      if (!charset.equals(UTF_8)) {
        notes.add("Read text as " + charset + ".");
      }
      return charset.equals(UTF_8)
          ? unmarked
          : new Transcoder(unmarked, charset, marked.isPresent());
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(plain);
      throw e;
    }
  }

  private static BOMInputStream withoutMark(InputStream text) throws IOException {
    return BOMInputStream.builder()
        .setInputStream(text)
        .setByteOrderMarks(
            ByteOrderMark.UTF_8,
            ByteOrderMark.UTF_16LE,
            ByteOrderMark.UTF_16BE,
            ByteOrderMark.UTF_32LE,
            ByteOrderMark.UTF_32BE)
        .get();
  }

  private static void refuseOtherFormats(String head, boolean compressed) {
    if (head.startsWith("PK\3\4")) {
      throw new BadFileException(
          "it is a ZIP archive or a spreadsheet, not text. Unpack it, or for an Excel workbook set FILE_FORMAT 'xlsx'");
    }
    if (head.startsWith("\320\317\21\340")) {
      throw new BadFileException(
          "it is an old or encrypted spreadsheet, not text. Save it as .xlsx or CSV");
    }
    SIGNATURES.forEach(
        (format, signature) -> {
          if (signature.matcher(head).lookingAt()) {
            String option = "Set FILE_FORMAT '" + format.name().toLowerCase(Locale.ROOT) + "'";
            throw new BadFileException(
                "it is "
                    + format.title
                    + ", not text. "
                    + (compressed ? "Decompress it first" : option));
          }
        });
  }

  private static void refuseNuls(String head, CopyOptions options) {
    boolean delimits =
        (options.text(Option.FIELD_DELIMITER).orElse("")
                + options.text(Option.RECORD_DELIMITER).orElse(""))
            .contains("\0");
    if (!delimits && NUL_IN_FIRST_LINE_OR_BY_BREAK.matcher(head).find()) {
      throw new BadFileException(
          "it has NUL bytes, so it is binary, compressed in an unknown way, or text in a wide"
              + " encoding. If it is text, set ENCODING, such as 'UTF-16LE' or 'UTF-16BE'");
    }
  }
}

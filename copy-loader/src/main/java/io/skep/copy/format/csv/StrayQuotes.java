package io.skep.copy.format.csv;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.convert.NullMarkers;
import io.skep.copy.format.csv.Sample.Line;
import io.skep.copy.format.csv.Tokenizer.Fault;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Many writers never quote, so a quote at the start of a field may be data. Read as a quote, it
 * makes one value of all the rows up to the next one. This finds such records.
 */
final class StrayQuotes {
  private static final String AS_DATA = "If the file's quotes are data, set QUOTE_CHAR ''";

  private static final String SWALLOWS = "a quote runs over several lines that look like rows";
  private static final Pattern DIGITS = Pattern.compile("[+-]?\\d[\\d.,:/ TZ+-]*");

  /** What the lines of a record have in common with rows, if its quotes are read as data. */
  private enum Evidence {
    NONE,
    /** Most have a row's number of fields. */
    SHAPE,
    /** Three or more have that, and numbers or times wherever a row has them. */
    VALUES
  }

  private final Sample sample;
  private final Dialect dialect;
  private final int width;
  private final Set<Integer> digitFields;
  private final CopyOptions options;
  private final Dialect unquoted;
  private final boolean trusted;
  private volatile @Nullable Boolean needsQuotes;

  /**
   * @param digitFields those that hold numbers or times, where a word shows a line to be no row
   */
  StrayQuotes(
      Sample sample, Dialect dialect, int width, Set<Integer> digitFields, CopyOptions options) {
    this.sample = sample;
    this.dialect = dialect;
    this.width = width;
    this.digitFields = digitFields;
    this.options = options;
    this.unquoted = new Dialect(dialect.delimiterText, options.with(Option.QUOTE_CHAR, ""));
    // With one column every line looks like a row, so only TSV, seldom quoted, is checked.
    this.trusted =
        options.text(Option.QUOTE_CHAR).isPresent()
            || (width == 1 && !dialect.delimiterText.equals("\t"));
  }

  /** The advice for a record that is over the size limit. */
  static String neverClosed(Dialect dialect, byte[] text, int length) {
    return dialect.nextQuote(text, 0, length) == length
        ? ""
        : ". Perhaps a quote is never closed. " + AS_DATA;
  }

  /**
   * Refuses the file if a quote in this record is never closed, or seems to swallow rows.
   *
   * @param whole whether the record makes a good row
   */
  void check(Chunk record, Fault fault, boolean whole) {
    if (fault == Fault.NEVER_CLOSED) {
      throw new BadFileException(record.line(), "a quote is never closed" + advice(record));
    }
    Evidence evidence = whole && trusted ? Evidence.NONE : rowsInside(record);
    if (evidence != Evidence.NONE && !whole) {
      throw new BadFileException(record.line(), SWALLOWS + advice(record));
    }
    // In a file that quotes properly elsewhere, a value's lines may have a row's shape by chance.
    if (evidence == Evidence.VALUES || (evidence == Evidence.SHAPE && !needsQuotes())) {
      throw new BadFileException(
          record.line(),
          "%s%s. If these lines are one value, set QUOTE_CHAR '\"'"
              .formatted(SWALLOWS, needsQuotes() ? "" : ". " + AS_DATA));
    }
  }

  /** The option that would make a row of a bad record with quotes, if there is one. */
  String advice(Chunk record) {
    if (dialect.escape == dialect.quote && isRowWithBackslashes(record)) {
      return ". If a backslash escapes quotes, set ESCAPE_CHAR '\\'";
    }
    return firstWidth(record, unquoted) == width && !needsQuotes() ? ". " + AS_DATA : "";
  }

  private boolean isRowWithBackslashes(Chunk record) {
    Dialect escaped = new Dialect(dialect.delimiterText, options.with(Option.ESCAPE_CHAR, "\\"));
    return firstWidth(record, escaped) == width;
  }

  private Evidence rowsInside(Chunk record) {
    if (firstWidth(record, unquoted) != width) {
      return Evidence.NONE;
    }
    Tokenizer lines = new Tokenizer(record.copy(), unquoted);
    int all = 0;
    int shaped = 0;
    int valued = 0;
    while (lines.hasNext()) {
      List<String> fields = lines.nextAsText(width);
      all += lines.isBlank() ? 0 : 1;
      if (!lines.isBlank() && lines.fields() == width && !hasWordForDigits(fields)) {
        shaped++;
        valued +=
            digitFields.stream().allMatch(at -> DIGITS.matcher(fields.get(at)).matches()) ? 1 : 0;
      }
    }
    if (valued == all && all > 2 && !digitFields.isEmpty()) {
      return Evidence.VALUES;
    }
    return shaped > 1 && 2 * shaped > all ? Evidence.SHAPE : Evidence.NONE;
  }

  private boolean hasWordForDigits(List<String> fields) {
    return digitFields.stream()
        .map(field -> fields.get(field).strip())
        .anyMatch(
            value ->
                !value.isEmpty()
                    && value.chars().noneMatch(Character::isDigit)
                    && !NullMarkers.looksLikeNull(value)
                    && !options.nullIf().contains(value));
  }

  /** Whether the sample shows a writer that quotes. */
  private boolean needsQuotes() {
    Boolean known = needsQuotes;
    if (known == null) {
      known = sample.lines(dialect).anyMatch(this::showsQuoting);
      needsQuotes = known;
    }
    return known;
  }

  private boolean showsQuoting(Line line) {
    if (line.fault() != Fault.NONE || line.fields().size() != width || line.quoted().isEmpty()) {
      return false;
    }
    Chunk record = sample.text(line);
    if (line.nextLine() > line.number() + 1) {
      return rowsInside(record) == Evidence.NONE;
    }
    return firstWidth(record, unquoted) != width
        || (width > 1 && line.quoted().cardinality() == width)
        || line.quoted().stream().anyMatch(at -> line.fields().get(at).indexOf(dialect.quote) >= 0);
  }

  /** The number of fields in the first record, or -1 if its quotes are at fault. */
  private static int firstWidth(Chunk text, Dialect dialect) {
    Tokenizer records = new Tokenizer(text.copy(), dialect);
    records.next(new int[0], 0, 0);
    return records.fault() == Fault.NONE ? records.fields() : -1;
  }
}

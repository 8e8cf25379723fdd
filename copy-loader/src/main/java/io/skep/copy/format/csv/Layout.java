package io.skep.copy.format.csv;

import static java.util.Objects.requireNonNull;

import io.skep.copy.convert.ColumnNames;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.csv.Sample.Line;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A file's delimiter and its first record that counts: the header, or else the first row.
 *
 * @param first null if the sample has no record
 * @param header whether that is a header
 * @param titles how many lines with text stand above it
 * @param score how many of the wanted names it has
 */
record Layout(Dialect dialect, @Nullable Line first, boolean header, int titles, int score) {
  static final int MAX_TITLE_LINES = 30;

  /** Takes the delimiter and the line that match the most of the table's columns. */
  static Layout detect(Sample sample, ReadRequest request, boolean tabsLikely) {
    CopyOptions options = request.options();
    ColumnNames names = request.names();
    boolean header = options.flag(Option.EXTRACT_HEADER);
    if (request.evidence() != null && (!header || names.size() == 0)) {
      return UnknownLayout.detect(sample, options, tabsLikely);
    }
    if (!header || names.size() == 0) {
      Dialect dialect = Delimiters.byShape(sample, request, tabsLikely);
      return new Layout(dialect, sample.lines(dialect).findFirst().orElse(null), header, 0, 0);
    }
    Layout best = null;
    for (Dialect dialect : Delimiters.candidates(options, tabsLikely)) {
      Layout layout = findHeader(sample, dialect, names, options);
      if (best == null
          || layout.score > best.score
          || (layout.score == best.score && layout.width() > best.width())) {
        best = layout;
      }
      if (best.score == names.size() && best.titles == 0) {
        break;
      }
    }
    return requireNonNull(best);
  }

  /** The sample's rows of data. */
  Stream<Line> rows(Sample sample) {
    return sample.lines(dialect).skip(header ? titles + 1 : 0);
  }

  /** Whether the header and the first rows have a space after every delimiter, as in prose. */
  boolean isSpaced(Sample sample) {
    return first != null
        && outsideQuotes(sample, first).contains(dialect.delimiterText + " ")
        && sample
            .lines(dialect)
            .skip(titles)
            .limit(Sample.FIRST_ROWS)
            .allMatch(line -> isSpaced(outsideQuotes(sample, line)));
  }

  /** Writers leave the space out before a quote, or before nothing. */
  private boolean isSpaced(String line) {
    List<String> fields = List.of(line.split(Pattern.quote(dialect.delimiterText), -1));
    return fields.size() > 1
        && !line.startsWith(" ")
        && fields.stream().skip(1).allMatch(field -> field.isBlank() || field.startsWith(" "));
  }

  private String outsideQuotes(Sample sample, Line line) {
    String quote = Pattern.quote(Character.toString(dialect.quote));
    return sample.text(line).decode().replaceAll(quote + "[^" + quote + "]*+" + quote, "");
  }

  int width() {
    return first == null ? 0 : first.fields().size();
  }

  /** Mostly names, with a row of its shape right below. What follows is then data, and no title. */
  private boolean isHeaderOf(Line next) {
    return first != null
        && 2 * score > width()
        && next.number() == first.nextLine()
        && next.fields().size() == width();
  }

  private static Layout findHeader(
      Sample sample, Dialect dialect, ColumnNames names, CopyOptions options) {
    Iterator<Line> lines =
        sample
            .lines(dialect)
            .limit(options.text(Option.SKIP_LINES).isPresent() ? 1 : MAX_TITLE_LINES + 1)
            .iterator();
    if (!lines.hasNext()) {
      return new Layout(dialect, null, true, 0, 0);
    }
    Line top = lines.next();
    Layout best = new Layout(dialect, top, true, 0, names.count(top.names(dialect)));
    Line previous = top;
    for (int titles = 1; best.score < names.size() && lines.hasNext(); titles++) {
      Line line = lines.next();
      if (previous.equals(best.first) && best.isHeaderOf(line)) {
        break;
      }
      int score = names.count(line.names(dialect));
      if (score > best.score && isHeader(line, score, previous)) {
        best = new Layout(dialect, line, true, titles, score);
      }
      previous = line;
    }
    return best;
  }

  /**
   * Rows of data may stand above a line in which a cell happens to hold a column's name. So a
   * header is set apart from what is above it, or is all names directly under the first line.
   */
  private static boolean isHeader(Line line, int score, Line above) {
    return above.nextLine() < line.number()
        || filled(above) < filled(line)
        || above.fields().size() != line.fields().size()
        || (score == filled(line) && above.number() == 1);
  }

  static long filled(Line line) {
    return line.fields().stream().filter(field -> !field.isBlank()).count();
  }
}

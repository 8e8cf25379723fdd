package io.skep.copy.format.csv;

import static io.skep.copy.format.csv.Layout.filled;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.skep.copy.format.csv.Sample.Line;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds the delimiter and the header of a file for which there are no column names to look for. */
final class UnknownLayout {

  /**
   * The first lines under one delimiter.
   *
   * @param width the commonest number of fields
   */
  private record Reading(Dialect dialect, List<Line> lines, int width) {
    long quotedFields() {
      return lines.stream().mapToLong(line -> line.quoted().cardinality()).sum();
    }
  }

  private UnknownLayout() {}

  static Layout detect(Sample sample, CopyOptions options, boolean tabsLikely) {
    List<Dialect> candidates = Delimiters.candidates(options, tabsLikely);
    Comparator<Reading> fit =
        Comparator.<Reading>comparingLong(it -> score(it, options))
            .thenComparingLong(Reading::quotedFields);
    List<Reading> readings =
        candidates.stream()
            .map(dialect -> read(sample, dialect))
            .filter(it -> it.width() > 1 && start(it, options) >= 0)
            .sorted(fit.reversed())
            .toList();
    if (readings.isEmpty()) {
      return layout(byFirstLine(sample, candidates), 0, options);
    }
    Reading best = readings.get(0);
    List<Reading> equal = readings.stream().filter(it -> fit.compare(it, best) == 0).toList();
    if (equal.size() > 1 && !(tabsLikely && best.dialect().equals(candidates.get(0)))) {
      throw Delimiters.ambiguous(equal.stream().map(Reading::dialect).toList());
    }
    return layout(best, start(best, options), options);
  }

  /** The fields that hold numbers in the first rows. */
  static Set<Integer> numberFields(Sample sample, Layout layout) {
    List<List<String>> rows =
        layout.rows(sample).limit(Sample.FIRST_ROWS).map(Line::fields).toList();
    return IntStream.range(0, layout.width())
        .filter(field -> HeaderSigns.holdsNumbers(rows, field))
        .boxed()
        .collect(toSet());
  }

  /** For a file of one column, or one that nothing fits and whose errors should make sense. */
  private static Reading byFirstLine(Sample sample, List<Dialect> candidates) {
    return candidates.stream()
        .map(dialect -> read(sample, dialect))
        .max(Comparator.comparingInt(it -> it.lines().isEmpty() ? 0 : width(it.lines().get(0))))
        .orElseThrow();
  }

  private static Layout layout(Reading reading, int titles, CopyOptions options) {
    List<Line> lines = reading.lines();
    boolean header =
        options.text(Option.EXTRACT_HEADER).isPresent()
            ? options.flag(Option.EXTRACT_HEADER)
            : titles > 0
                || lines.isEmpty()
                || !HeaderSigns.isData(
                    lines.get(0).fields(), fields(lines.subList(1, lines.size())));
    return new Layout(
        reading.dialect(), lines.isEmpty() ? null : lines.get(titles), header, titles, 0);
  }

  private static Reading read(Sample sample, Dialect dialect) {
    List<Line> lines =
        sample.lines(dialect).limit(Layout.MAX_TITLE_LINES + 2L * Sample.FIRST_ROWS).toList();
    Map<Integer, Long> widths =
        lines.stream()
            .filter(line -> line.fault() == Tokenizer.Fault.NONE)
            .collect(groupingBy(UnknownLayout::width, Collectors.counting()));
    return widths.entrySet().stream()
        .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
        .map(most -> new Reading(dialect, lines, most.getKey()))
        .orElse(new Reading(dialect, lines, 0));
  }

  /** The lines that fit, less those below the title that do not. */
  private static long score(Reading reading, CopyOptions options) {
    return reading.lines().stream()
        .skip(start(reading, options))
        .mapToLong(line -> fits(line, reading) ? 1 : -1)
        .sum();
  }

  /** How many lines of title there are. Negative if no line can be the first of the table. */
  private static int start(Reading reading, CopyOptions options) {
    List<Line> lines = reading.lines();
    boolean titled =
        options.text(Option.SKIP_LINES).isEmpty() && options.flag(Option.EXTRACT_HEADER);
    for (int at = 1; titled && at < lines.size() && at <= Layout.MAX_TITLE_LINES; at++) {
      Line above = lines.get(at - 1);
      if (fits(above, reading) && !isPaddedTitle(above) && !(at > 1 && isRemark(above))) {
        break;
      }
      Line line = lines.get(at);
      // Otherwise, what is above may be a header that the rows do not fit.
      if (fits(line, reading)
          && !isPaddedTitle(line)
          && !(fits(above, reading) && filled(above) > 1 && filled(line) < width(line) - 1)
          && (above.nextLine() < line.number()
              || (isRemark(above) && !fits(above, reading))
              || HeaderSigns.standsOut(
                  line.fields(), fields(lines.subList(at + 1, lines.size()))))) {
        return at;
      }
    }
    return fits(lines.get(0), reading) ? 0 : -1;
  }

  private static boolean fits(Line line, Reading reading) {
    return width(line) == reading.width()
        || line.endsInDelimiterAfter(reading.width())
        || (width(line) == reading.width() - 1
            && width(line) > 1
            && reading.lines().get(reading.lines().size() - 1).endsInDelimiter());
  }

  /** A spreadsheet fills a title's row with delimiters. */
  private static boolean isPaddedTitle(Line line) {
    return line.endsInDelimiter() && 2 * filled(line) <= width(line);
  }

  private static boolean isRemark(Line line) {
    return line.fields().get(0).startsWith("#");
  }

  private static List<List<String>> fields(List<Line> lines) {
    return lines.stream().map(Line::fields).toList();
  }

  private static int width(Line line) {
    return line.fields().size();
  }
}

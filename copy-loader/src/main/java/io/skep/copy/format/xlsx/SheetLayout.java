package io.skep.copy.format.xlsx;

import io.skep.copy.convert.ColumnNames;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.csv.HeaderSigns;
import io.skep.copy.statement.Option;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a sheet's table lies, as its first rows show.
 *
 * @param header null if it has none
 * @param titles how many rows stand above the header
 * @param left the first of its columns
 */
record SheetLayout(@Nullable SheetRow header, int titles, int left, int width) {
  private static final int MAX_TITLES = 30;

  /** The sample is not empty. */
  static SheetLayout detect(List<SheetRow> sample, ReadRequest request) {
    boolean headed = request.options().flag(Option.EXTRACT_HEADER);
    int titles =
        headed && request.options().text(Option.SKIP_LINES).isEmpty()
            ? findHeader(sample, request.names())
            : 0;
    IntSummaryStatistics used =
        sample.stream()
            .skip(titles)
            .flatMap(row -> row.filled().stream())
            .mapToInt(Cell::column)
            .summaryStatistics();
    int end = used.getMax() + 1;
    if (headed
        && titles == 0
        && mayLackHeader(request)
        && startsWithData(sample, used.getMin(), end)) {
      return new SheetLayout(null, 0, used.getMin(), end - used.getMin());
    }
    if (headed || request.selected() || request.evidence() != null) {
      return new SheetLayout(
          headed ? sample.get(titles) : null, titles, used.getMin(), end - used.getMin());
    }
    // Empty cells at either end of the rows may be NULLs, so the table says how many there are.
    int all = request.starOnly().inputs().size();
    int fewest = request.starOnly().neededNames().size();
    int left = end > all || end - used.getMin() == fewest ? used.getMin() : 0;
    return new SheetLayout(null, 0, left, end - left <= fewest ? fewest : all);
  }

  List<String> names() {
    return header != null
        ? header.texts(left, left + width)
        : IntStream.rangeClosed(1, width).mapToObj(n -> "$" + n).toList();
  }

  /** As in CSV, only inference for a new table takes a first row for data unless it is told to. */
  private static boolean mayLackHeader(ReadRequest request) {
    return request.evidence() != null
        && request.names().size() == 0
        && request.options().text(Option.EXTRACT_HEADER).isEmpty();
  }

  private static boolean startsWithData(List<SheetRow> sample, int from, int to) {
    List<List<String>> rows =
        sample.stream().limit(MAX_TITLES).map(row -> row.texts(from, to)).toList();
    return HeaderSigns.isData(rows.get(0), rows.subList(1, rows.size()));
  }

  /** The row with the most of the wanted names. Where that settles nothing, the rows' shapes do. */
  private static int findHeader(List<SheetRow> sample, ColumnNames names) {
    List<SheetRow> top = sample.subList(0, Math.min(sample.size(), MAX_TITLES + 1));
    int shaped = byShape(top);
    int best = shaped;
    int bestScore = score(top.get(best), names);
    for (int i = 0; i < top.size(); i++) {
      int score = score(top.get(i), names);
      // A row of data may happen to hold a column's name.
      if (score > bestScore && (i < shaped || isApart(top, i) || score == width(top.get(i)))) {
        best = i;
        bestScore = score;
      }
    }
    return best;
  }

  /** A title is much narrower than the table, or is narrower and has a gap somewhere below it. */
  private static int byShape(List<SheetRow> top) {
    int widest = top.stream().mapToInt(SheetLayout::width).max().orElse(0);
    int widestAbove = 0;
    int first = -1;
    for (int i = 0; i < top.size(); i++) {
      SheetRow row = top.get(i);
      boolean text = row.filled().stream().allMatch(cell -> cell.kind() == Cell.Kind.TEXT);
      if (i > 0 && text && width(row) == widest && widest > widestAbove && hasGapAbove(top, i)) {
        return i;
      }
      if (first < 0 && (2 * width(row) > widest || lacksOnlyFirstName(top, i))) {
        first = i;
      }
      widestAbove = Math.max(widestAbove, width(row));
    }
    return Math.max(first, 0);
  }

  /** As above the index of a data frame. */
  private static boolean lacksOnlyFirstName(List<SheetRow> top, int index) {
    return index + 1 < top.size()
        && !hasGapAbove(top, index + 1)
        && width(top.get(index)) + 1 == width(top.get(index + 1))
        && top.get(index).filled().get(0).column() > top.get(index + 1).filled().get(0).column();
  }

  private static boolean isApart(List<SheetRow> top, int index) {
    return hasGapAbove(top, index) || width(top.get(index - 1)) < width(top.get(index));
  }

  private static boolean hasGapAbove(List<SheetRow> top, int index) {
    return top.get(index - 1).number() + 1 < top.get(index).number();
  }

  private static int width(SheetRow row) {
    return row.filled().size();
  }

  private static int score(SheetRow row, ColumnNames names) {
    return names.count(row.filled().stream().map(Cell::text).toList());
  }
}

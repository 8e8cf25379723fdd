package io.skep.copy.format.csv;

import static java.util.stream.Collectors.groupingBy;

import io.skep.copy.convert.NullMarkers;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.math.NumberUtils;

/** Tells a header from a row of data, by the texts of its fields and of those below. */
public final class HeaderSigns {
  private static final Pattern NUMBER = Pattern.compile("[+-]?[\\d.,]*\\d(?:[eE][+-]?\\d+)?");
  private static final Pattern DATE = Pattern.compile("\\d{1,4}([-/.])\\d\\d?\\1\\d{1,4}\\b.*");
  private static final Pattern YEAR = Pattern.compile("(?:1[89]|2[01])\\d\\d");

  private enum Cell {
    BLANK,
    NUMBER,
    DATE,
    TEXT
  }

  private HeaderSigns() {}

  static boolean holdsNumbers(List<List<String>> rows, int field) {
    return usual(rows, field) == Cell.NUMBER;
  }

  /** Whether it has a word where the rows below have a number or a date. */
  static boolean standsOut(List<String> line, List<List<String>> below) {
    return IntStream.range(0, line.size())
        .anyMatch(field -> cell(line, field) == Cell.TEXT && isValue(usual(below, field)));
  }

  /** Years, or numbers that count up, may be the names of columns. */
  public static boolean isData(List<String> line, List<List<String>> below) {
    List<Integer> values =
        IntStream.range(0, line.size()).filter(it -> isValue(cell(line, it))).boxed().toList();
    List<String> texts = values.stream().map(it -> line.get(it).strip()).toList();
    long first = texts.isEmpty() ? -1 : NumberUtils.toLong(texts.get(0), -1);
    boolean counts =
        texts.size() > 2
            && texts.size() < line.size()
            && IntStream.range(0, texts.size())
                .allMatch(i -> texts.get(i).equals(String.valueOf(first + i)));
    return !texts.stream().allMatch(YEAR.asMatchPredicate())
        && !counts
        && !standsOut(line, below)
        && values.stream().allMatch(it -> below.isEmpty() || cell(line, it) == usual(below, it));
  }

  /** The commonest kind of those of the field's values that are not blank. */
  private static Cell usual(List<List<String>> rows, int field) {
    return rows.stream()
        .map(row -> cell(row, field))
        .filter(cell -> cell != Cell.BLANK)
        .collect(groupingBy(cell -> cell, TreeMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .orElse(Cell.BLANK);
  }

  private static Cell cell(List<String> line, int field) {
    String text = field < line.size() ? line.get(field).strip() : "";
    if (text.isEmpty() || NullMarkers.looksLikeNull(text)) {
      return Cell.BLANK;
    }
    if (DATE.matcher(text).matches()) {
      return Cell.DATE;
    }
    return NUMBER.matcher(text).matches() ? Cell.NUMBER : Cell.TEXT;
  }

  private static boolean isValue(Cell cell) {
    return cell == Cell.NUMBER || cell == Cell.DATE;
  }
}

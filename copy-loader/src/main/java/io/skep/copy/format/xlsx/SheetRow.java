package io.skep.copy.format.xlsx;

import java.util.Arrays;
import java.util.List;

/**
 * A row that shows something.
 *
 * @param number as Excel shows it
 * @param cells from left to right
 */
record SheetRow(long number, List<Cell> cells) {
  private static final int HEAP_PER_CELL = 96;

  static long weightOf(Cell cell) {
    return HEAP_PER_CELL + 2L * cell.text().length();
  }

  long weight() {
    return cells.stream().mapToLong(SheetRow::weightOf).sum();
  }

  List<Cell> filled() {
    return cells.stream().filter(cell -> !cell.text().isBlank()).toList();
  }

  /** The texts from one column up to another, which are empty where there is no cell. */
  List<String> texts(int from, int to) {
    String[] texts = new String[to - from];
    Arrays.fill(texts, "");
    for (Cell cell : cells) {
      if (cell.column() >= from && cell.column() < to) {
        texts[cell.column() - from] = cell.text();
      }
    }
    return List.of(texts);
  }
}

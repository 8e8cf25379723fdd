package io.skep.copy.format.xlsx;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Notes;
import io.skep.copy.format.FormatReader;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.poi.ss.SpreadsheetVersion;
import org.apache.poi.ss.util.CellReference;
import org.jspecify.annotations.Nullable;

/** Streams a sheet's rows. */
final class SheetRows implements Closeable {
  private static final int SHEET = 1;
  private static final int ROWS = 2;
  private static final int ROW = 3;
  private static final int CELL = 4;
  private static final int MAX_COLUMNS = SpreadsheetVersion.EXCEL2007.getMaxColumns();

  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d++\\.?\\d*+|\\.\\d++)([eE][-+]?\\d++)?");

  private final Xml xml;
  private final Workbook workbook;
  private final long skipped;
  private final Notes notes;
  private boolean ended;
  private long number;
  private long lastGiven;

  /** Rows up to the given number are passed over. */
  SheetRows(Xml xml, Workbook workbook, long skipped, Notes notes) throws IOException {
    this.xml = xml;
    this.workbook = workbook;
    this.skipped = skipped;
    this.notes = notes;
    this.ended = !xml.child(SHEET, "sheetData");
  }

  /** Null at the end. */
  @Nullable SheetRow next() throws IOException {
    while (!ended && xml.child(ROWS, "row")) {
      String given = xml.attribute("r");
      long previous = number;
      number = given.isEmpty() ? number + 1 : Integer.parseInt(given);
      if (number <= previous) {
        throw new BadFileException("it is a damaged workbook: its rows are out of order");
      }
      boolean hidden = xml.flag("hidden");
      List<Cell> cells = number > skipped ? cells() : List.of();
      if (cells.stream().anyMatch(cell -> !cell.text().isBlank())) {
        notes.count("Blank rows skipped", lastGiven == 0 ? 0 : number - lastGiven - 1);
        notes.count("Hidden rows, which are read like the others", hidden ? 1 : 0);
        lastGiven = number;
        return new SheetRow(number, cells);
      }
    }
    if (!ended) {
      ended = true;
      if (xml.child(SHEET, "mergeCells")) {
        while (xml.child(ROWS, "mergeCell")) {
          notes.count("Merged ranges, whose value is only in their first cell");
        }
      }
      xml.finish();
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    xml.close();
  }

  private List<Cell> cells() throws IOException {
    List<Cell> cells = new ArrayList<>();
    long weight = 0;
    for (int column = -1; xml.child(ROW, "c"); ) {
      int previous = column;
      String letters = StringUtils.stripEnd(xml.attribute("r"), "0123456789");
      column = letters.isEmpty() ? column + 1 : CellReference.convertColStringToIndex(letters);
      if (column <= previous || column >= MAX_COLUMNS) {
        throw new BadFileException(number, "it is a damaged workbook: its cells are out of order");
      }
      Cell cell = cell(column);
      if (cell != null) {
        cells.add(cell);
        weight += SheetRow.weightOf(cell);
        if (weight > FormatReader.MAX_RECORD_BYTES) {
          throw BadFileException.tooLarge("it has a row", FormatReader.MAX_RECORD_BYTES);
        }
        Batch.coverRecord(weight);
      }
    }
    return cells;
  }

  private @Nullable Cell cell(int column) throws IOException {
    String type = xml.attribute("t");
    String style = xml.attribute("s");
    String formula = null;
    String value = null;
    while (xml.child(CELL)) {
      switch (xml.name()) {
        case "f" -> formula = xml.text();
        case "v" -> value = Xml.unescape(xml.text());
        case "is" -> value = xml.richText();
        default -> {}
      }
    }
    if (value != null && (type.equals("str") || type.equals("inlineStr"))) {
      return Cell.of(column, Cell.Kind.TEXT, value);
    }
    String stored = value == null ? "" : value.strip();
    // Libraries that cannot calculate write no result, or a 0 and a request to recalculate.
    if (formula != null
        && (stored.isEmpty() || (stored.equals("0") && workbook.isUncalculated()))) {
      return Cell.of(column, Cell.Kind.FORMULA, "=" + formula);
    }
    return stored.isEmpty()
        ? null
        : typed(
            column, type, stored, workbook.style(style.isEmpty() ? 0 : NumberUtils.toInt(style)));
  }

  private Cell typed(int column, String type, String stored, NumberStyle style) {
    return switch (type) {
      case "s" -> Cell.of(column, Cell.Kind.TEXT, workbook.string(Integer.parseInt(stored)));
      case "b" -> {
        boolean truth = stored.equals("1") || stored.equalsIgnoreCase("true");
        yield new Cell(column, Cell.Kind.BOOLEAN, Boolean.toString(truth), truth ? 1 : 0);
      }
      case "e" -> Cell.of(column, Cell.Kind.ERROR, stored);
      case "d" -> style.readIso(column, stored);
      default ->
          NUMBER.matcher(stored).matches()
              ? style.read(column, stored, workbook.countsFrom1904())
              : Cell.of(column, Cell.Kind.TEXT, stored);
    };
  }
}

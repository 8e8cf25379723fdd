package io.skep.copy.format.xlsx;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.convert.RawJsonValues;
import io.skep.copy.format.AsIs;
import io.skep.copy.format.FormatReader;
import io.skep.copy.format.Input;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.typed.PieceMemory;
import io.skep.copy.format.typed.StoredBytes;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOSupplier;
import org.apache.iceberg.io.InputFile;
import org.apache.poi.poifs.filesystem.FileMagic;
import org.jspecify.annotations.Nullable;

/** Reads one sheet of a workbook. A sheet is one stream of XML, so it is one piece. */
public final class XlsxReader {
  private static final int SAMPLE_ROWS = 1_000;
  private static final int SAMPLE_BYTES = 4 << 20;
  private static final Pattern TOTAL = Pattern.compile("(?i)\\s*(grand )?(totals?|sum)\\W*");
  private static final int HEAD_BYTES = 64;
  private static final int SEARCH_BYTES = 1 << 20;

  private final StoredBytes file;
  private final PieceMemory memory;
  private final ReadRequest request;

  /** Rows that have been read, and not yet given out. */
  private final Deque<SheetRow> ahead = new ArrayDeque<>();

  private long aheadBytes;
  private long reserved;

  private XlsxReader(StoredBytes file, PieceMemory memory, ReadRequest request) {
    this.file = file;
    this.memory = memory;
    this.request = request;
  }

  public static FormatReader open(InputFile input, ReadRequest request) {
    for (Input column : request.inputs()) {
      AsIs asIs = column.asIs();
      if (asIs != null && column.wanted() == null) {
        asIs.holdsText(new RawJsonValues(request.options(), request.notes()));
      }
    }
    return FormatReader.of(
        List.of(
            (batch, flush) -> {
              try (StoredBytes file = new StoredBytes(input);
                  PieceMemory memory = new PieceMemory()) {
                new XlsxReader(file, memory, request).read(input.getLength(), batch, flush);
              }
            }));
  }

  private void read(long length, Batch batch, Runnable flush) throws IOException {
    requireZip(length);
    CopyOptions options = request.options();
    long skipped = Long.parseLong(options.text(Option.SKIP_LINES).orElse("0"));
    try (Archive archive = parse(() -> Archive.open(file, length, memory))) {
      Workbook workbook = parse(() -> new Workbook(archive, memory));
      String name = options.text(Option.SHEET).orElse(null);
      try (SheetRows rows =
          parse(
              () ->
                  new SheetRows(
                      workbook.open(name, request.notes()), workbook, skipped, request.notes()))) {
        read(rows, batch, flush);
      }
    }
  }

  private void read(SheetRows rows, Batch batch, Runnable flush) throws IOException {
    int footer = request.options().footerLines();
    boolean more = true;
    while (more
        && (ahead.size() <= footer
            || (ahead.size() < SAMPLE_ROWS + footer && aheadBytes < SAMPLE_BYTES))) {
      more = readAhead(rows);
    }
    List<SheetRow> sample = ahead.stream().limit(Math.max(0, ahead.size() - footer)).toList();
    if (sample.isEmpty()) {
      return;
    }
    SheetLayout layout = SheetLayout.detect(sample, request);
    int above = layout.header() == null ? 0 : layout.titles() + 1;
    request.notes().count("Lines of text skipped above the header", layout.titles());
    SheetColumns columns =
        SheetColumns.of(layout, sample.subList(above, sample.size()), request, batch, flush);
    for (int i = 0; i < above; i++) {
      ahead.remove();
    }
    SheetRow last = null;
    while (ahead.size() > footer || readAhead(rows)) {
      if (ahead.size() > footer) {
        SheetRow row = ahead.remove();
        aheadBytes -= row.weight();
        add(row, layout, columns);
        last = row;
      }
    }
    request.notes().count("Footer lines skipped", ahead.size());
    if (footer == 0 && last != null && TOTAL.matcher(last.filled().get(0).text()).matches()) {
      request.notes().add("The last row looks like a total. To leave it out, set SKIP_FOOTER 1.");
    }
    columns.finish();
  }

  private void add(SheetRow row, SheetLayout layout, SheetColumns columns) {
    SheetRow header = layout.header();
    // In a single column, a value may well be the same as its name.
    if (header != null && layout.width() > 1 && row.cells().equals(header.cells())) {
      request.notes().count("Repeated headers skipped");
      return;
    }
    @Nullable Cell[] cells = new Cell[layout.width()];
    for (Cell cell : row.cells()) {
      int index = cell.column() - layout.left();
      if (index >= 0 && index < cells.length) {
        cells[index] = cell;
      } else if (!cell.text().isBlank()) {
        outside(cell, row, header == null && !request.selected());
      }
    }
    columns.add(row.number(), cells);
  }

  /** Without names, only the width of the rows shows that they are the table's. */
  private void outside(Cell cell, SheetRow row, boolean byPosition) {
    if (byPosition && request.evidence() == null) {
      throw new BadFileException(
          row.number(),
          "it has a value in column %s, outside the %d that the table takes. Pick its columns with SELECT $1, $2 and so on"
              .formatted(cell.columnName(), request.starOnly().inputs().size()));
    }
    SheetColumns.noteIgnored(cell, request.notes());
  }

  private boolean readAhead(SheetRows rows) throws IOException {
    SheetRow row = file.<@Nullable SheetRow>parse(rows::next, XlsxReader::damaged);
    if (row != null) {
      ahead.add(row);
      aheadBytes += row.weight();
      if (aheadBytes > reserved) {
        memory.reserve(aheadBytes - reserved);
        reserved = aheadBytes;
      }
    }
    return row != null;
  }

  private void requireZip(long length) throws IOException {
    byte[] head = new byte[HEAD_BYTES];
    file.read(0, head, 0, (int) Math.min(length, head.length));
    switch (FileMagic.valueOf(head)) {
      case OOXML -> {}
      case OLE2 ->
          throw new BadFileException(
              isEncrypted(length)
                  ? "it is encrypted. Save it without a password"
                  : "it is in the old .xls format. Save it as .xlsx or CSV");
      default ->
          throw new BadFileException(
              "it is not an Excel workbook. If it is text, set FILE_FORMAT 'csv'");
    }
  }

  /** Both are OLE files. The names of their streams never cross a boundary of 128 bytes. */
  private boolean isEncrypted(long length) throws IOException {
    String name = new String("EncryptedPackage".getBytes(UTF_16LE), ISO_8859_1);
    for (long start = 0; start < length; start += SEARCH_BYTES) {
      byte[] bytes = new byte[(int) Math.min(SEARCH_BYTES, length - start)];
      file.read(start, bytes, 0, bytes.length);
      if (new String(bytes, ISO_8859_1).contains(name)) {
        return true;
      }
    }
    return false;
  }

  private <T> T parse(IOSupplier<T> step) throws IOException {
    return file.parse(step, XlsxReader::damaged);
  }

  private static BadFileException damaged() {
    return new BadFileException("it is a damaged workbook, or its end is missing");
  }
}

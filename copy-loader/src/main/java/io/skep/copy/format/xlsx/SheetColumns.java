package io.skep.copy.format.xlsx;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Notes;
import io.skep.copy.convert.Evidence;
import io.skep.copy.convert.NullMarkers;
import io.skep.copy.format.ReadRequest;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Takes the rows of a sheet's table: into batches, or as evidence of its columns' types. */
interface SheetColumns {
  /** The cells are by the table's columns. */
  void add(long line, @Nullable Cell[] cells);

  void finish();

  /** The sample is of the table's rows. */
  static SheetColumns of(
      SheetLayout layout, List<SheetRow> sample, ReadRequest request, Batch batch, Runnable flush) {
    Evidence evidence = request.evidence();
    if (evidence == null) {
      return new SheetBatches(layout, sample, request, batch, flush);
    }
    return new Survey(
        layout.header() == null
            ? evidence.positions(layout.width())
            : evidence.header(layout.names()),
        new NullMarkers(request.options()),
        flush);
  }

  static void noteIgnored(Cell cell, Notes notes) {
    if (!cell.text().isBlank()) {
      notes.add("Ignored cells in columns that have no header", cell.columnName());
    }
  }

  record Survey(List<Evidence.Cells> columns, NullMarkers markers, Runnable check)
      implements SheetColumns {
    private static final int ROWS_BETWEEN_CHECKS = 1_024;

    @Override
    public void add(long line, @Nullable Cell[] cells) {
      for (int i = 0; i < cells.length; i++) {
        Cell cell = cells[i];
        if (cell != null && markers.apply(cell.text(), Types.UnknownType.get()) != null) {
          add(cell, columns.get(i));
        }
      }
      if (line % ROWS_BETWEEN_CHECKS == 0) {
        check.run();
      }
    }

    @Override
    public void finish() {}

    private static void add(Cell cell, Evidence.Cells column) {
      switch (cell.kind()) {
        case TEXT, FORMATTED -> column.string(cell.text());
        case NUMBER -> column.number(cell.text());
        // The load will reject these, whatever the column's type.
        case ERROR, FORMULA -> {}
        default -> column.typed(requireNonNull(cell.kind().type));
      }
    }
  }
}

package io.skep.copy.format.xlsx;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.ColumnNames;
import io.skep.copy.convert.DateOrder;
import io.skep.copy.convert.DecimalMarks;
import io.skep.copy.convert.NumberTally;
import io.skep.copy.convert.TextConverters;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.typed.ColumnAdapter;
import io.skep.copy.format.typed.Decoding;
import io.skep.copy.format.typed.FileColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Takes the rows of a sheet's table into batches. */
final class SheetBatches implements SheetColumns {
  private static final int BATCH_BYTES = 2 << 20;

  private final ColumnAdapter adapter;
  private final Map<Integer, Vector> stored = new HashMap<>();
  private final List<Integer> unnamed = new ArrayList<>();
  private final List<String> keys;
  private final Notes notes;
  private final Batch batch;
  private final Runnable flush;
  private long weight;

  SheetBatches(
      SheetLayout layout, List<SheetRow> sample, ReadRequest request, Batch batch, Runnable flush) {
    this.batch = batch;
    this.flush = flush;
    List<String> names = layout.names();
    SheetRow header = layout.header();
    int[] matches =
        header == null && !request.selected()
            ? request.matchByPosition(layout.width())
            : request.match(names, header == null ? 0 : header.number());
    IntStream.of(matches)
        .filter(column -> column >= 0)
        .forEach(column -> stored.put(column, new Vector(CellDecoding.STORED)));
    IntStream.range(0, names.size())
        .filter(
            column ->
                names.get(column).isBlank() && !stored.containsKey(column) && !request.selected())
        .forEach(unnamed::add);
    this.keys = ColumnNames.distinct(names);
    this.notes = request.notes();
    DecimalMarks marks = new DecimalMarks("", () -> NumberTally.NONE, request.notes());
    Map<Integer, List<String>> textsByColumn =
        sample.stream()
            .flatMap(row -> row.cells().stream())
            .filter(cell -> cell.kind() == Cell.Kind.TEXT)
            .collect(groupingBy(Cell::column, Collectors.mapping(Cell::text, Collectors.toList())));
    List<FileColumn> columns = new ArrayList<>();
    for (String name : names) {
      List<String> texts = textsByColumn.getOrDefault(layout.left() + columns.size(), List.of());
      columns.add(new FileColumn(name, wanted -> decoding(wanted, texts, marks, request)));
    }
    this.adapter = new ColumnAdapter(request, columns, matches);
  }

  @Override
  public void add(long line, @Nullable Cell[] cells) {
    int row = batch.addRow(line);
    if (batch.wantsTexts()) {
      batch.setText(row, asJson(cells));
      weight += requireNonNull(batch.text(row)).length;
    }
    for (int column : unnamed) {
      Cell cell = cells[column];
      if (cell != null) {
        SheetColumns.noteIgnored(cell, notes);
      }
    }
    for (Map.Entry<Integer, Vector> column : stored.entrySet()) {
      Cell cell = cells[column.getKey()];
      CellDecoding.store(cell, column.getValue());
      weight += cell == null ? 0 : cell.text().length();
    }
    if (batch.size() == batch.capacity() || weight > BATCH_BYTES) {
      finish();
    }
  }

  @Override
  public void finish() {
    adapter.fill(batch, column -> requireNonNull(stored.get(column)));
    stored.values().forEach(column -> column.clear(BATCH_BYTES / stored.size()));
    weight = 0;
    flush.run();
  }

  private byte[] asJson(@Nullable Cell[] cells) {
    StringJoiner members = new StringJoiner(",", "{", "}");
    for (int i = 0; i < cells.length; i++) {
      Cell cell = cells[i];
      members.add(
          Cell.json(Cell.Kind.TEXT, keys.get(i))
              + ":"
              + (cell == null ? "null" : Cell.json(cell.kind(), cell.text())));
    }
    return members.toString().getBytes(UTF_8);
  }

  /** As in CSV, the column's first texts settle what 1,234 and 03/04/2024 mean. */
  private static Decoding decoding(
      @Nullable Type wanted, List<String> texts, DecimalMarks marks, ReadRequest request) {
    NumberTally tally = NumberTally.of(texts.stream());
    DateOrder order = DateOrder.shownBy(texts.stream());
    TextConverters converters = new TextConverters(request.options(), request.notes());
    CellDecoding cells =
        new CellDecoding(
            wanted,
            type -> converters.forType(type, marks.column(() -> tally), () -> order),
            request);
    return Decoding.decoded(cells.type(), cells);
  }
}

package io.skep.copy.batch;

import static java.util.Objects.requireNonNull;

import io.skep.core.memory.Reservation;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive records of one file. A rejected record keeps its place, with some value or a null in
 * every column, so that all columns are as long as the batch.
 */
public final class Batch {
  private static final int MAX_ROWS = 4_096;
  private static final int MAX_CELLS = 1 << 18;
  private static final long MAX_WEIGHT = 8L << 20;

  /** From this length on, a record takes memory beyond what its load has reserved. */
  private static final long LONG_RECORD = 1 << 20;

  /** Its text, its vector, the encoder, the page before and after compression, and two bounds. */
  private static final int COPIES_OF_A_RECORD = 8;

  private static final RowError LEFT_OUT = new RowError(0, null, null, "");

  private final List<Vector> columns;
  private final long[] lines;
  private final @Nullable RowError[] errors;
  private int size;
  private int rejected;
  private long recordsBefore;
  private long firstPosition;

  /** Null unless rows have been left out. */
  private long @Nullable [] positions;

  /** Null unless the reader is to give each record's text. */
  private byte @Nullable [] @Nullable [] texts;

  public Batch(List<Vector> columns) {
    this(columns, Math.max(1, Math.min(MAX_ROWS, MAX_CELLS / Math.max(1, columns.size()))));
  }

  private Batch(List<Vector> columns, int capacity) {
    this.columns = List.copyOf(columns);
    this.lines = new long[capacity];
    this.errors = new RowError[capacity];
  }

  /** An empty batch with the schema's columns. */
  public static Batch of(Schema schema) {
    return new Batch(schema.columns().stream().map(column -> new Vector(column.type())).toList());
  }

  /** If a record may be this long, waits for the memory that it takes on its way to a data file. */
  public static void coverRecord(long bytes) {
    if (bytes > LONG_RECORD) {
      Reservation.current().cover(COPIES_OF_A_RECORD * bytes);
    }
  }

  public List<Vector> columns() {
    return columns;
  }

  public Vector column(int index) {
    return columns.get(index);
  }

  public int size() {
    return size;
  }

  /** The most rows that it takes. */
  public int capacity() {
    return lines.length;
  }

  /** Whether it has enough rows or bytes to be passed on. Costs a look at every column. */
  public boolean isFull() {
    return size == capacity() || weight() > MAX_WEIGHT;
  }

  /** About how many bytes the values take. */
  public long weight() {
    long weight = 0;
    for (Vector column : columns) {
      weight += column.weight();
    }
    return weight;
  }

  /** Starts a record, whose values the caller adds to the columns now or later. Returns its row. */
  public int addRow(long line) {
    lines[size] = line;
    return size++;
  }

  /** Copies some rows of another batch, whose first columns are of this one's types. */
  public void addRows(Batch source, int[] rows, int count) {
    for (int i = 0; i < count; i++) {
      addRow(source.lines[rows[i]]);
    }
    for (int i = 0; i < columns.size(); i++) {
      columns.get(i).addFrom(source.columns.get(i), rows, count);
    }
  }

  /** A record's first error is the one that is reported. */
  public void reject(int row, @Nullable String column, @Nullable String value, String reason) {
    if (errors[row] == null) {
      errors[row] = new RowError(lines[row], column, value, reason);
      rejected++;
    }
  }

  /** Adds to the reason for which the row was rejected. */
  public void advise(int row, String advice) {
    RowError error = requireNonNull(error(row));
    errors[row] =
        new RowError(error.line(), error.column(), error.value(), error.reason() + advice);
  }

  /** Makes it count as rejected for whatever takes the good rows, but without any error. */
  public void leaveOut(int row) {
    rejected += errors[row] == null ? 1 : 0;
    errors[row] = LEFT_OUT;
  }

  /** Null if the row is good, or is left out. */
  @SuppressWarnings("ReferenceEquality")
  public @Nullable RowError error(int row) {
    return errors[row] == LEFT_OUT ? null : errors[row];
  }

  public boolean hasError(int row) {
    return error(row) != null;
  }

  /** How many records of the file precede it. Kept only for a load that asks for row numbers. */
  public long recordsBefore() {
    return recordsBefore;
  }

  public void setRecordsBefore(long count) {
    recordsBefore = count;
  }

  public long line(int row) {
    return lines[row];
  }

  public boolean isRejected(int row) {
    return errors[row] != null;
  }

  public int rejectedCount() {
    return rejected;
  }

  public List<RowError> errors() {
    return IntStream.range(0, size).mapToObj(this::error).filter(Objects::nonNull).toList();
  }

  /** The same records and errors, with other columns. */
  public Batch withColumns(List<Vector> others) {
    Batch batch = new Batch(others, size);
    System.arraycopy(lines, 0, batch.lines, 0, size);
    System.arraycopy(errors, 0, batch.errors, 0, size);
    batch.size = size;
    batch.rejected = rejected;
    batch.firstPosition = firstPosition;
    batch.positions = positions;
    return batch;
  }

  /** A copy of the wanted rows, with their lines, errors and positions. */
  public Batch only(IntPredicate wanted) {
    int[] rows = IntStream.range(0, size).filter(wanted).toArray();
    Batch batch =
        new Batch(columns.stream().map(it -> new Vector(it.type())).toList(), rows.length);
    batch.addRows(this, rows, rows.length);
    for (int i = 0; i < rows.length; i++) {
      batch.errors[i] = errors[rows[i]];
      batch.rejected += isRejected(rows[i]) ? 1 : 0;
    }
    batch.positions = Arrays.stream(rows).mapToLong(this::position).toArray();
    return batch;
  }

  /** Gives the rows that were read consecutive positions. */
  public void positionFrom(long first) {
    firstPosition = first;
  }

  /** Tells the record from all others in its file, where a line may hold many. */
  public long position(int row) {
    return positions == null ? firstPosition + row : positions[row];
  }

  /** Asks a reader of text for the records as they are in the file. Their values are not needed. */
  public void askForTexts() {
    texts = new byte[capacity()][];
  }

  public boolean wantsTexts() {
    return texts != null;
  }

  public void setText(int row, byte[] text) {
    requireNonNull(texts)[row] = text;
  }

  /** Null if the reader gave none. */
  public byte @Nullable [] text(int row) {
    return requireNonNull(texts)[row];
  }

  public void clear() {
    // Otherwise each column would keep the memory of the largest values that it ever held.
    if (columns.stream().mapToLong(Vector::reserved).sum() > 2 * MAX_WEIGHT) {
      columns.forEach(Vector::release);
    }
    columns.forEach(column -> column.truncate(0));
    Arrays.fill(errors, 0, size, null);
    if (texts != null) {
      Arrays.fill(texts, 0, size, null);
    }
    size = 0;
    rejected = 0;
  }
}

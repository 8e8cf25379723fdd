package io.skep.copy.rule;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Notes;
import io.skep.copy.batch.RowError;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.RawJsonValues;
import io.skep.copy.convert.UntypedValues;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Selected;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Names;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * The WHERE and the computed items of a load's SELECT, for one file. An expression that does not
 * suit the file's types is a {@link BadValueException}. Safe for several threads once it is sealed.
 */
public final class FileSelect {
  /** Leaves a new column room for whole digits when a product has more decimals than this. */
  private static final int GENEROUS_SCALE = 18;

  private static final long FREE_WEIGHT = 4 << 20;
  private static final long MAX_WEIGHT = 64 << 20;

  private record Item(String column, String text, Type type, Stores.Store store) {}

  private final String name;
  private final Functions functions;
  private final CopyOptions options;
  private final Notes notes;
  private final Stores stores;
  private final Map<Selected, Operand> operands = new LinkedHashMap<>();
  private final List<Item> items = new ArrayList<>();
  private @Nullable Expr where;
  private int columns;

  FileSelect(
      String name, List<FileOperand> given, Functions functions, CopyOptions options, Notes notes) {
    this.name = name;
    this.functions = functions;
    this.options = options;
    this.notes = notes;
    this.stores = new Stores(options, notes);
    given.forEach(operand -> operands.put(operand.source(), new Operand(operand, newColumn())));
  }

  /** The type of a literal that is written without quotes. */
  public static Type typeOf(String literal) {
    try {
      return typeOf(
          literal.matches("true|false") ? Literals.word(literal) : Literals.number(literal),
          Types.TimestampType.withoutZone());
    } catch (Unevaluable e) {
      throw new BadValueException(String.valueOf(e.getMessage()));
    }
  }

  public void filterBy(Selected.Computed condition) {
    where = compiled(() -> Logic.condition(compiler(true).expression(condition.tree())));
  }

  /** Adds the next column of {@link #apply}. */
  public void add(Selected.Computed item, Type type, String column) {
    Stores.Store store = compiled(() -> stores.into(compiler(false).expression(item.tree()), type));
    items.add(new Item(column, item.text(), type, store));
  }

  /** The type of a column that is to hold the item's values. */
  public Type typeOf(Selected.Computed item) {
    ItemCompiler compiler = compiler(false);
    return typeOf(compiled(() -> compiler.expression(item.tree())), compiler.timestampType());
  }

  /**
   * Ends the adding.
   *
   * @param wholeFile whether every record will be read, so that a path which none has is a fault
   */
  public void seal(boolean wholeFile) {
    operands.values().forEach(Operand::seal);
    if (wholeFile) {
      notes.addLater(() -> operands.values().forEach(it -> it.requirePaths(options)));
    }
  }

  /** Leaves out the rows that fail the WHERE, and gives each item's values for the batch. */
  public List<Vector> apply(Batch read, List<Vector> operandValues) {
    Vector[] all = Arrays.copyOf(operandValues.toArray(Vector[]::new), columns);
    BitSet undecided = new BitSet();
    operands.values().forEach(operand -> operand.split(all, read, undecided));
    Row row = new Row(List.of(all), read.recordsBefore());
    if (where != null) {
      filter(where, read, row, undecided);
    }
    List<Vector> computed = new ArrayList<>();
    long weight = 0;
    for (Item item : items) {
      Vector column = compute(item, read, row, weight);
      computed.add(column);
      weight += column.weight();
    }
    return computed;
  }

  String name() {
    return name;
  }

  Operand operand(Selected source) {
    return requireNonNull(operands.get(source));
  }

  int newColumn() {
    return columns++;
  }

  /** For one path, whose numbers show their decimal mark only to each other. */
  UntypedValues json() {
    return new RawJsonValues(options, notes);
  }

  private ItemCompiler compiler(boolean filters) {
    return new ItemCompiler(this, functions, options, stores, filters);
  }

  private void filter(Expr condition, Batch read, Row row, BitSet undecided) {
    for (int index = 0; index < read.size(); index++) {
      if (read.isRejected(index) && (undecided.get(index) || isUnread(read, row, index))) {
        continue;
      }
      row.moveTo(index);
      try {
        if (!Boolean.TRUE.equals(condition.at(row))) {
          read.leaveOut(index);
        }
      } catch (BadOperand e) {
        read.reject(index, e.label(), e.value(), e.getMessage() + ", so the WHERE cannot decide");
      } catch (ArithmeticException | DateTimeException e) {
        read.reject(index, null, null, "the WHERE cannot be computed for it: " + e.getMessage());
      }
    }
  }

  /** Whether the row's error has kept from the WHERE a value that it needs. */
  private boolean isUnread(Batch read, Row row, int index) {
    RowError error = read.error(index);
    String column = error == null ? null : error.column();
    return column == null
        || operands.values().stream()
            .anyMatch(
                it -> it.filters && it.label.equals(column) && row.column(it.column).isNull(index));
  }

  private static Vector compute(Item item, Batch read, Row row, long weightBefore) {
    Vector out = new Vector(item.type());
    for (int index = 0; index < read.size(); index++) {
      try {
        if (!read.isRejected(index)) {
          row.moveTo(index);
          item.store().add(row, out);
          if (out.layout() != Vector.Layout.LONG) {
            cover(weightBefore + out.weight());
          }
          continue;
        }
      } catch (BadOperand e) {
        boolean other = e.label() != null && !e.label().equalsIgnoreCase(item.column());
        read.reject(
            index,
            item.column(),
            e.value(),
            (other ? "in " + e.label() + ", " : "") + e.getMessage());
      } catch (ArithmeticException | DateTimeException e) {
        String reason =
            Names.abbreviate(item.text()) + " cannot be computed for it: " + e.getMessage();
        read.reject(index, item.column(), null, reason);
      }
      out.truncate(index);
      out.addNull();
    }
    return out;
  }

  /** A function such as repeat can make far more than the file holds. */
  private static void cover(long weight) {
    if (weight > MAX_WEIGHT) {
      throw new BadFileException(
          "the SELECT computes more than %d MiB for a few thousand of its rows"
              .formatted(MAX_WEIGHT >> 20));
    }
    if (weight > FREE_WEIGHT) {
      // A vector has room to grow, and is copied as it does.
      Reservation.current().cover(4 * Long.highestOneBit(weight));
    }
  }

  private static <T> T compiled(Supplier<T> compiler) {
    try {
      return compiler.get();
    } catch (Unevaluable | ArithmeticException | DateTimeException e) {
      throw new BadValueException(String.valueOf(e.getMessage()));
    } catch (BadOperand e) {
      throw new BadValueException(
          "'%s' does not suit: %s".formatted(Names.abbreviate(e.value()), e.getMessage()));
    }
  }

  private static Type typeOf(Expr value, Type timestamp) {
    ValueType type = value.type();
    if (type.stored() != null && value.kind() != Kind.NULL) {
      return type.stored();
    }
    int scale =
        Math.min(type.scale(), Math.max(GENEROUS_SCALE, ValueType.MAX_DIGITS - type.whole()));
    return switch (value.kind()) {
      case NULL, STRING -> Types.StringType.get();
      case BOOLEAN -> Types.BooleanType.get();
      case INTEGER -> Types.LongType.get();
      case DECIMAL ->
          Types.DecimalType.of(
              Math.max(1, Math.min(ValueType.MAX_DIGITS, type.whole() + scale)), scale);
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case BINARY -> Types.BinaryType.get();
      case DATE -> Types.DateType.get();
      case TIME -> Types.TimeType.get();
      case TIMESTAMP -> timestamp;
      case MONTH_INTERVAL, DAY_INTERVAL, NESTED ->
          throw new BadValueException("no column can hold an interval");
    };
  }
}

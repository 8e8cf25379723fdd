package io.skep.copy.format.xlsx;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.Casts;
import io.skep.copy.convert.NullMarkers;
import io.skep.copy.convert.TextConverter;
import io.skep.copy.convert.TextConverters;
import io.skep.copy.convert.ValueCast;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.typed.Nesting;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Converts a column's cells, each of which has a type of its own, to the type that is wanted. */
final class CellDecoding implements ValueCast {
  /** A cell's text, kind and value. */
  static final Type STORED =
      Nesting.storedStruct(
          List.of(Types.StringType.get(), Types.LongType.get(), Types.LongType.get()));

  private static final List<Cell.Kind> KINDS = List.of(Cell.Kind.values());

  private final Type type;
  private final boolean asJson;
  private final TextConverter texts;
  private final TextConverter numbers;
  private final NullMarkers markers;
  private final Casts casts;
  private final CopyOptions options;
  private final Map<Type, ValueCast> typed = new HashMap<>();

  /**
   * @param wanted null for an expression, which gets each cell as JSON
   * @param texts makes the converter for cells that hold text
   */
  CellDecoding(@Nullable Type wanted, Function<Type, TextConverter> texts, ReadRequest request) {
    this.type = wanted == null ? Types.StringType.get() : wanted;
    this.asJson = wanted == null;
    this.texts = texts.apply(type);
    this.options = request.options();
    this.numbers = new TextConverters(options.withDecimalPoint(), request.notes()).forType(type);
    this.markers = new NullMarkers(options);
    this.casts = new Casts(options, request.notes());
  }

  Type type() {
    return type;
  }

  static void store(@Nullable Cell cell, Vector stored) {
    if (cell == null) {
      stored.addNull();
      return;
    }
    stored.child(0).addBytes(cell.text().getBytes(UTF_8));
    stored.child(1).addLong(KINDS.indexOf(cell.kind()));
    stored.child(2).addLong(cell.value());
    stored.addNested();
  }

  @Override
  public void add(Vector from, int row, Vector to) {
    Cell.Kind kind = KINDS.get((int) from.child(1).getLong(row));
    long value = from.child(2).getLong(row);
    String text = markers.apply(String.valueOf(Values.get(from.child(0), row)), type);
    if (text == null) {
      to.addNull();
      return;
    }
    if (asJson && kind != Cell.Kind.ERROR && kind != Cell.Kind.FORMULA) {
      texts.add(Cell.json(kind, text), to);
      return;
    }
    switch (kind) {
      case TEXT -> texts.add(text, to);
      case NUMBER -> addNumber(text, value, to);
      case FORMATTED -> {
        switch (type.typeId()) {
          case INTEGER, LONG, DECIMAL, FLOAT, DOUBLE ->
              addNumber(NumberStyle.digits(Double.longBitsToDouble(value)), value, to);
          default -> texts.add(text, to);
        }
      }
      case ERROR ->
          throw new BadValueException(
              "the cell holds an error. If it means NULL, put it in NULL_IF");
      case FORMULA ->
          throw new BadValueException(
              "it is a formula whose result is not in the file. Open the workbook in a spreadsheet program, and save it");
      default -> {
        Vector one = new Vector(requireNonNull(kind.type));
        one.addLong(value);
        typed.computeIfAbsent(one.type(), own -> casts.between(own, type)).add(one, 0, to);
      }
    }
  }

  private void addNumber(String digits, long bits, Vector to) {
    switch (type.typeId()) {
      // Excel's numbers are doubles, so this column can have all of one.
      case DOUBLE -> to.addLong(bits);
      case DATE -> addSpelt(Option.DATE_FORMAT, digits, to);
      case TIME -> addSpelt(Option.TIME_FORMAT, digits, to);
      case TIMESTAMP, TIMESTAMP_NANO -> addSpelt(Option.TIMESTAMP_FORMAT, digits, to);
      // The digits would pass for Base64.
      case BINARY, FIXED, GEOMETRY, GEOGRAPHY, UUID ->
          throw new BadValueException("it is a number, so it cannot be loaded as " + type);
      default -> numbers.add(digits, to);
    }
  }

  private void addSpelt(Option format, String digits, Vector to) {
    if (options.text(format).isEmpty()) {
      throw new BadValueException(
          "it is a number that Excel does not show as a date or a time. Format the cell as one, or if its digits spell one, set "
              + format);
    }
    numbers.add(digits, to);
  }
}

package io.skep.copy.format.parquet;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Filler;
import io.skep.copy.batch.Notes;
import io.skep.copy.format.Input;
import io.skep.copy.format.typed.Inflation;
import io.skep.copy.format.typed.StoredBytes;
import io.skep.copy.format.typed.TimeDecodings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;

/**
 * Reads a Parquet file of an Iceberg table, whose columns are matched by their field ids. It takes
 * only the files that it reads exactly as Iceberg does, which are those of Iceberg's writers.
 */
public final class DataFileReader {
  private final StoredBytes file;
  private final Footer footer;
  private final Inflation inflation;
  private final List<Target> targets = new ArrayList<>();
  private final Map<Integer, Filler> fillers = new HashMap<>();

  private DataFileReader(InputFile input) throws IOException {
    try (StoredBytes bytes = new StoredBytes(input)) {
      this.footer = Footer.read(bytes, input.getLength(), null);
      this.file = bytes.fork();
    }
    this.inflation = new Inflation(input.getLength());
  }

  /**
   * Empty if the file has no field ids, or stores a column in another shape than the schema's.
   *
   * @param constants the values of columns that are not to be read from the file, by field id
   */
  public static Optional<DataFileReader> open(
      InputFile input, Schema schema, Map<Integer, ?> constants) throws IOException {
    DataFileReader reader = new DataFileReader(input);
    return reader.match(schema, constants) ? Optional.of(reader) : Optional.empty();
  }

  /**
   * Fills the empty batch, which has the schema's columns, again and again. Values that it cannot
   * read are rejected rows, or a {@link BadFileException}.
   *
   * @param flush consumes and clears the batch, and returns whether to go on
   */
  public void read(Batch batch, BooleanSupplier flush) throws IOException {
    for (Footer.RowGroup group : footer.rowGroups()) {
      if (!new RowGroupScan(file, inflation, targets, fillers).read(group, batch, flush)) {
        return;
      }
    }
  }

  private boolean match(Schema schema, Map<Integer, ?> constants) {
    Map<Integer, Field> byId = new HashMap<>();
    for (Field field : footer.root().children()) {
      if (!field.element().isSetField_id()
          || byId.put(field.element().getField_id(), field) != null) {
        return false;
      }
    }
    if (!footer.conventions().isStandard()) {
      return false;
    }
    Leaves leaves = new Leaves(new TimeDecodings(footer.conventions(), new Notes()));
    for (int i = 0; i < schema.columns().size(); i++) {
      Types.NestedField column = schema.columns().get(i);
      Field field = byId.get(column.fieldId());
      if (constants.containsKey(column.fieldId())) {
        fillers.put(i, Filler.of(column.type(), constants.get(column.fieldId())));
      } else if (column.type().isNestedType() && hasFieldAmong(column, constants.keySet())) {
        return false;
      } else if (field == null && (column.isOptional() || column.initialDefault() != null)) {
        fillers.put(i, Filler.of(column.type(), column.initialDefault()));
      } else if (field == null || !add(i, column, field, leaves)) {
        return false;
      }
    }
    return true;
  }

  private boolean add(int index, Types.NestedField column, Field field, Leaves leaves) {
    Shape shape = Shape.of(field, column.type(), leaves);
    // An int that has become a long is held in the same way.
    boolean widened =
        shape.type().typeId() == Type.TypeID.INTEGER && column.type().typeId() == Type.TypeID.LONG;
    if (!widened && !isSame(shape, column.type(), column.fieldId())) {
      return false;
    }
    Input input = new Input(column.name(), column.name(), index, column.type(), Filler.NULL);
    targets.add(new Target(index, input, field, shape, (from, row, to) -> to.addFrom(from, row)));
    return true;
  }

  private static boolean hasFieldAmong(Types.NestedField column, Set<Integer> ids) {
    return TypeUtil.indexById(Types.StructType.of(column)).keySet().stream()
        .anyMatch(ids::contains);
  }

  /** Whether every leaf has the id, the place and the type that the table gives it. */
  private static boolean isSame(Shape shape, Type type, int id) {
    if (shape instanceof Shape.Optional optional) {
      return isSame(optional.present(), type, id);
    } else if (shape instanceof Shape.Scalar scalar) {
      SchemaElement element = scalar.field().element();
      return element.isSetField_id()
          && element.getField_id() == id
          && scalar.type().equals(type)
          && isInIcebergsUnit(element, type);
    }
    List<Shape> parts =
        shape instanceof Shape.Struct struct
            ? struct.fields()
            : shape instanceof Shape.Repeated repeated ? repeated.parts() : List.of();
    if (!type.isNestedType() || shape.type().typeId() != type.typeId()) {
      return false;
    }
    List<Types.NestedField> fields = type.asNestedType().fields();
    return fields.size() == parts.size()
        && IntStream.range(0, parts.size())
            .allMatch(i -> isSame(parts.get(i), fields.get(i).type(), fields.get(i).fieldId()));
  }

  /** For any other way to store a time, a load has rules of its own. */
  private static boolean isInIcebergsUnit(SchemaElement element, Type type) {
    LogicalType logical = Annotations.of(element);
    boolean timestamp = logical != null && logical.isSetTIMESTAMP();
    return switch (type.typeId()) {
      case TIME -> logical != null && logical.getTIME().getUnit().isSetMICROS();
      case TIMESTAMP -> timestamp && requireNonNull(logical).getTIMESTAMP().getUnit().isSetMICROS();
      case TIMESTAMP_NANO ->
          timestamp && requireNonNull(logical).getTIMESTAMP().getUnit().isSetNANOS();
      default -> true;
    };
  }
}

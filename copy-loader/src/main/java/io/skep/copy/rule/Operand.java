package io.skep.copy.rule;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.ColumnNames;
import io.skep.copy.convert.JsonKeys;
import io.skep.copy.convert.JsonParts;
import io.skep.copy.convert.RawJsonValues;
import io.skep.copy.convert.UntypedValues;
import io.skep.copy.statement.CopyOptions;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * A column that a load's expressions use, or a path into one that holds JSON text. The paths form a
 * tree, so that each value is taken apart once.
 */
final class Operand {
  final String label;
  final int column;
  final Type type;
  final @Nullable UntypedValues values;
  final boolean untyped;

  /** Whether the WHERE needs it. */
  boolean filters;

  /** False below a subscript, which may rightly find nothing in any record. */
  private final boolean required;

  private final Map<String, Operand> fields = new LinkedHashMap<>();
  private final Map<Object, Operand> subscripts = new LinkedHashMap<>();
  private @Nullable JsonParts parts;
  private volatile boolean seenInGoodRow;

  Operand(FileOperand root, int column) {
    this(root.label(), column, root.type(), root.values(), root.untyped(), true);
  }

  private Operand(
      String label,
      int column,
      Type type,
      @Nullable UntypedValues values,
      boolean untyped,
      boolean required) {
    this.label = label;
    this.column = column;
    this.type = type;
    this.values = values;
    this.untyped = untyped;
    this.required = required;
  }

  Operand field(String name, IntSupplier column, UntypedValues json) {
    return fields.computeIfAbsent(name, it -> part("." + name, column, json, required));
  }

  /** The key is a Long or a String. */
  Operand subscript(Object key, IntSupplier column, UntypedValues json) {
    String step = key instanceof String ? "['" + key + "']" : "[" + key + "]";
    return subscripts.computeIfAbsent(key, it -> part(step, column, json, false));
  }

  /** Ends the adding of paths. */
  void seal() {
    if (!fields.isEmpty() || !subscripts.isEmpty()) {
      parts =
          new JsonParts(
              values instanceof RawJsonValues,
              List.copyOf(fields.keySet()),
              List.copyOf(subscripts.keySet()));
      children().forEach(Operand::seal);
    }
  }

  /** Fills the columns of its paths. Marks the rows for which the WHERE lacks a value. */
  void split(Vector[] columns, Batch read, BitSet undecided) {
    if (parts == null) {
      return;
    }
    Vector whole = columns[column];
    List<Vector> found =
        parts.split(
            whole,
            (row, reason) -> {
              read.reject(row, label, Values.show(whole, row), reason);
              undecided.set(row, filters || undecided.get(row));
            });
    if (read.rejectedCount() < read.size()) {
      seenInGoodRow = true;
    }
    List<Operand> children = children();
    for (int i = 0; i < children.size(); i++) {
      columns[children.get(i).column] = found.get(i);
      children.get(i).split(columns, read, undecided);
    }
  }

  /** Throws a {@link BadValueException} for a path that no record of the file has had. */
  void requirePaths(CopyOptions options) {
    if (parts == null) {
      return;
    }
    JsonKeys keys = parts.seen();
    keys.requireOneMeaning(options);
    List<Operand> children = children();
    List<String> missing =
        IntStream.range(0, fields.size())
            .filter(field -> !keys.has(field))
            .mapToObj(field -> children.get(field).label)
            .toList();
    if (!missing.isEmpty() && (!keys.all().isEmpty() || (required && seenInGoodRow))) {
      throw new BadValueException(
          "it has no column named %s. %s"
              .formatted(
                  ColumnNames.show(missing),
                  keys.all().isEmpty()
                      ? "Its " + label + " has no fields"
                      : "The fields of its %s are %s"
                          .formatted(label, ColumnNames.show(keys.all()))));
    }
    children.forEach(child -> child.requirePaths(options));
  }

  private List<Operand> children() {
    return Stream.concat(fields.values().stream(), subscripts.values().stream()).toList();
  }

  private Operand part(String step, IntSupplier index, UntypedValues json, boolean needed) {
    return new Operand(label + step, index.getAsInt(), Types.StringType.get(), json, true, needed);
  }
}

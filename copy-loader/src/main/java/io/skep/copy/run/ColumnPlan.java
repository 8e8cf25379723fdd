package io.skep.copy.run;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Filler;
import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.Casts;
import io.skep.copy.convert.TextConverters;
import io.skep.copy.convert.ValueCast;
import io.skep.copy.format.Input;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.rule.RowRules;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.Option;
import io.skep.copy.statement.Selected;
import io.skep.core.model.Failure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** What to read from each file, and how that becomes the table's columns. */
final class ColumnPlan {
  /** Gives one column for the rows of a batch that was read. */
  @FunctionalInterface
  private interface Maker {
    Vector make(Batch read, SourceFile file);
  }

  private final List<Input> inputs = new ArrayList<>();
  private final List<Maker> makers = new ArrayList<>();
  private final ReadRequest request;
  private final TextConverters literals;
  private final Casts casts;

  ColumnPlan(CopyStatement statement, Schema schema, RowRules rules, Notes notes) {
    this.literals = new TextConverters(CopyOptions.NONE.with(Option.DECIMAL_SEPARATOR, "."), notes);
    this.casts = new Casts(new TextConverters(statement.options(), notes), notes);
    List<Selected> select = statement.select();
    List<NestedField> targets = targets(statement, schema);
    Map<Integer, Maker> byField = new HashMap<>();
    for (int i = 0; i < targets.size(); i++) {
      NestedField target = targets.get(i);
      try {
        byField.put(
            target.fieldId(),
            select.isEmpty()
                ? read(
                    new Input(
                        target.name(), target.name(), i, target.type(), rules.defaultOf(target)))
                : select(select.get(i), target.type(), target.name(), rules.defaultOf(target)));
      } catch (BadValueException e) {
        throw Failure.INVALID_INPUT.because(
            "Item %d of the SELECT does not suit the column %s: %s",
            i + 1, target.name(), e.getMessage());
      }
    }
    for (NestedField column : schema.columns()) {
      Filler filler = rules.defaultOf(column);
      makers.add(byField.getOrDefault(column.fieldId(), filled(column.type(), file -> filler)));
    }
    this.request =
        new ReadRequest(List.copyOf(inputs), !select.isEmpty(), statement.options(), notes);
    request.noteUnmatched(
        schema.columns().stream()
            .filter(column -> !targets.contains(column))
            .map(NestedField::name)
            .toList());
  }

  ReadRequest request() {
    return request;
  }

  /** The same records with the table's columns, which last until the batch is cleared. */
  Batch toTable(Batch read, SourceFile file) {
    return read.withColumns(makers.stream().map(maker -> maker.make(read, file)).toList());
  }

  private static List<NestedField> targets(CopyStatement statement, Schema schema) {
    int items = statement.select().size();
    List<NestedField> targets =
        statement.columns().isEmpty()
            ? schema.columns().stream().limit(items == 0 ? Long.MAX_VALUE : items).toList()
            : statement.columns().stream().map(name -> column(statement, schema, name)).toList();
    if (items > 0 && items != targets.size()) {
      throw Failure.INVALID_INPUT.because(
          "The SELECT has %d items, for %d columns", items, targets.size());
    }
    if (Set.copyOf(targets).size() < targets.size()) {
      throw Failure.INVALID_INPUT.because(
          "The column list %s names a column twice", statement.columns());
    }
    return targets;
  }

  private static NestedField column(CopyStatement statement, Schema schema, String name) {
    return schema.columns().stream()
        .filter(column -> column.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () -> Failure.INVALID_INPUT.because("%s has no column %s", statement.table(), name));
  }

  private Maker select(Selected item, Type type, String column, Filler ifAbsent) {
    if (item instanceof Selected.Named named) {
      return read(new Input(column, named.name(), -1, type, ifAbsent));
    }
    if (item instanceof Selected.Numbered numbered) {
      return read(new Input(column, null, numbered.position() - 1, type, ifAbsent));
    }
    if (item instanceof Selected.Constant constant) {
      Filler value = constant(constant.text(), type);
      return filled(type, file -> value);
    }
    if (item instanceof Selected.Cast cast) {
      return cast.type().equals(type)
          ? select(cast.value(), type, column, ifAbsent)
          : cast(select(cast.value(), cast.type(), column, Filler.NULL), cast.type(), type, column);
    }
    Type string = Types.StringType.get();
    Maker names = filled(string, file -> constant(file.name(), string));
    return type.equals(string) ? names : cast(names, string, type, column);
  }

  private Maker read(Input input) {
    int index = inputs.size();
    inputs.add(input);
    return (read, file) -> read.column(index);
  }

  private Filler constant(@Nullable String text, Type type) {
    if (text == null) {
      return Filler.NULL;
    }
    Vector value = new Vector(type);
    literals.forType(type).add(text, value);
    return Filler.constant(value);
  }

  private static Maker filled(Type type, Function<SourceFile, Filler> fillers) {
    return (read, file) -> {
      Filler filler = fillers.apply(file);
      Vector column = new Vector(type);
      for (int row = 0; row < read.size(); row++) {
        filler.addTo(column);
      }
      return column;
    };
  }

  private Maker cast(Maker source, Type from, Type to, String name) {
    ValueCast cast = casts.between(from, to);
    return (read, file) -> {
      Vector values = source.make(read, file);
      Vector column = new Vector(to);
      for (int row = 0; row < read.size(); row++) {
        try {
          cast.add(values, row, column);
        } catch (BadValueException e) {
          column.truncate(row);
          column.addNull();
          read.reject(row, name, Values.show(values, row), e.getMessage());
        }
      }
      return column;
    };
  }
}

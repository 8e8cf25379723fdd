package io.skep.copy.pipeline;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Filler;
import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.Casts;
import io.skep.copy.convert.ColumnMismatch;
import io.skep.copy.convert.ColumnNames;
import io.skep.copy.convert.JoinedNames;
import io.skep.copy.convert.TextConverters;
import io.skep.copy.convert.ValueCast;
import io.skep.copy.format.Input;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.ReadRequest.NamedBy;
import io.skep.copy.pipeline.FileColumns.Maker;
import io.skep.copy.pipeline.Folders.Folder;
import io.skep.copy.rule.RowRules;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.SelectList;
import io.skep.copy.statement.Selected;
import io.skep.core.model.Failure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Where each of the table's columns comes from, in every file of a load. */
final class ColumnPlan {
  @FunctionalInterface
  private interface Recipe {
    Maker forFile(SourceFile file, ReadRequest request);
  }

  private final CopyOptions options;
  private final Notes notes;
  private final List<Input> inputs = new ArrayList<>();
  private final List<Recipe> recipes = new ArrayList<>();
  private final @Nullable ComputedColumns computed;
  private final NamedBy namedBy;
  private final ColumnNames names;

  ColumnPlan(CopyStatement statement, Schema schema, RowRules rules, Notes notes) {
    this.options = statement.options();
    this.notes = notes;
    SelectList select = statement.select();
    this.computed =
        select.expressions().isEmpty()
            ? null
            : new ComputedColumns(select, options, rules.selectCompiler(options));
    if (computed != null) {
      inputs.addAll(computed.newInputs());
    }
    Targets targets = Targets.of(statement, schema);
    Map<Integer, Recipe> byField = new HashMap<>();
    List<SelectList.Item> items = select.others();
    for (int i = 0; i < items.size(); i++) {
      NestedField target = targets.ofItems().get(i);
      try {
        byField.put(
            target.fieldId(),
            select(items.get(i).value(), target.type(), target.name(), rules.defaultOf(target)));
      } catch (BadValueException e) {
        throw Failure.INVALID_INPUT.because(
            "Item %d of the SELECT does not suit the column %s: %s",
            select.items().indexOf(items.get(i)) + 1, target.name(), e.getMessage());
      }
    }
    List<@Nullable String> selected = inputs.stream().map(Input::name).toList();
    for (NestedField target : targets.byName()) {
      Input input =
          new Input(target.name(), target.name(), -1, target.type(), rules.defaultOf(target));
      byField.put(target.fieldId(), read(input));
    }
    List<String> leftOut = new ArrayList<>();
    for (NestedField column : schema.columns()) {
      Recipe recipe = byField.get(column.fieldId());
      if (recipe == null) {
        leftOut.add(column.name());
        recipe = always(filled(column.type(), rules.defaultOf(column)));
      }
      recipes.add(recipe);
    }
    new ColumnMismatch(List.of(), leftOut).noteColumns(notes);
    if (select.hasStar()) {
      List<String> wanted = targets.byName().stream().map(NestedField::name).toList();
      ColumnNames columns = ColumnNames.ofColumns(wanted, leftOut).withFileNames(schema.columns());
      NamedBy unlisted = select.isEmpty() ? NamedBy.TABLE : NamedBy.STAR;
      this.namedBy = statement.columns().isEmpty() ? unlisted : NamedBy.COLUMN_LIST;
      this.names =
          select.isEmpty()
              ? columns
              : new JoinedNames(selected, columns, ColumnNames.of(targets.ofItems()));
    } else {
      this.namedBy = NamedBy.SELECT;
      this.names = ColumnNames.ofSelect(selected);
    }
  }

  /** Whether the statement uses the number of a record in its file. */
  boolean numbersRecords() {
    return computed != null && computed.numbersRecords();
  }

  /** The notes of the whole load. */
  Notes notes() {
    return notes;
  }

  Batch newBatch() {
    return new ReadRequest(inputs, namedBy, names, List.of(), options, notes).newBatch();
  }

  FileColumns forFile(SourceFile file, Notes fileNotes) {
    Map<String, List<Folder>> folders = Folders.of(file.name());
    List<String> keys = List.copyOf(folders.keySet());
    List<String> spare = new ArrayList<>(keys);
    List<Input> own = new ArrayList<>(inputs);
    List<Input> operands = computed == null ? List.of() : computed.newInputs();
    Collections.copy(own, operands);
    Map<Integer, List<Folder>> ofOperands = new HashMap<>();
    int[] matches;
    try {
      matches = names.match(keys, "folder");
    } catch (BadValueException e) {
      throw new BadFileException(e.getMessage());
    }
    for (int i = 0; i < matches.length; i++) {
      if (matches[i] != ColumnNames.ABSENT) {
        String key = keys.get(matches[i]);
        List<Folder> named = requireNonNull(folders.get(key));
        Filler value = Filler.NULL;
        if (i < operands.size()) {
          // Its type is known only once the file is open.
          ofOperands.put(i, named);
        } else {
          value = new FolderValue(named, own.get(i), options, fileNotes);
        }
        own.set(i, own.get(i).withFolderValue(value));
        spare.remove(key);
      }
    }
    spare.removeIf(names::isReplaced);
    spare.replaceAll(key -> key + "=");
    ReadRequest request = new ReadRequest(own, namedBy, names, spare, options, fileNotes);
    ComputedColumns expressions = computed;
    return new FileColumns(
        request,
        recipes.stream().map(recipe -> recipe.forFile(file, request)).toList(),
        expressions == null ? null : () -> expressions.forFile(file, request, ofOperands));
  }

  private Recipe select(Selected item, Type type, String column, Filler ifAbsent) {
    if (item instanceof Selected.Named named) {
      return read(new Input(column, named.name(), -1, type, ifAbsent));
    }
    if (item instanceof Selected.Numbered numbered) {
      return read(new Input(column, null, numbered.position() - 1, type, ifAbsent));
    }
    if (item instanceof Selected.Computed expression) {
      int index = requireNonNull(computed).add(expression, type, column);
      return always(read -> read.column(inputs.size() + index));
    }
    if (item instanceof Selected.Constant constant) {
      return always(filled(type, constant(constant.text(), type)));
    }
    if (item instanceof Selected.Cast cast) {
      return cast.type().equals(type)
          ? select(cast.value(), type, column, ifAbsent)
          : cast(select(cast.value(), cast.type(), column, Filler.NULL), cast.type(), type, column);
    }
    Type string = Types.StringType.get();
    Recipe fileName = (file, request) -> filled(string, constant(file.name(), string));
    return type.equals(string) ? fileName : cast(fileName, string, type, column);
  }

  private Recipe read(Input input) {
    int index = inputs.size();
    inputs.add(input);
    return (file, request) ->
        request.inputs().get(index).ifAbsent() instanceof FolderValue folder
            ? read -> folder.complete(read.column(index), read)
            : read -> read.column(index);
  }

  private Filler constant(@Nullable String text, Type type) {
    if (text == null) {
      return Filler.NULL;
    }
    Vector value = new Vector(type);
    new TextConverters(options.forLiterals(), notes).forType(type).add(text, value);
    notes.finish();
    return Filler.constant(value);
  }

  private static Recipe always(Maker maker) {
    return (file, request) -> maker;
  }

  private static Maker filled(Type type, Filler filler) {
    return read -> {
      Vector column = new Vector(type);
      for (int row = 0; row < read.size(); row++) {
        filler.addTo(column);
      }
      return column;
    };
  }

  private Recipe cast(Recipe source, Type from, Type to, String name) {
    // Refuses a cast that no value could take before any file is opened.
    new Casts(options, new Notes()).between(from, to);
    return (file, request) -> {
      Maker maker = source.forFile(file, request);
      ValueCast cast = new Casts(options, request.notes()).between(from, to);
      return read -> {
        Vector values = maker.make(read);
        Vector column = new Vector(to);
        for (int row = 0; row < read.size(); row++) {
          cast.addOrReject(values, row, column, read, name);
        }
        return column;
      };
    };
  }
}

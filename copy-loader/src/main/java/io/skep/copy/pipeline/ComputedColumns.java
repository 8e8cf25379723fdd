package io.skep.copy.pipeline;

import static java.util.Objects.requireNonNull;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Filler;
import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.RawJsonValues;
import io.skep.copy.convert.TextValues;
import io.skep.copy.convert.UntypedValues;
import io.skep.copy.format.AsIs;
import io.skep.copy.format.Input;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.pipeline.Folders.Folder;
import io.skep.copy.rule.FileOperand;
import io.skep.copy.rule.FileSelect;
import io.skep.copy.rule.SelectCompiler;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.SelectList;
import io.skep.copy.statement.Selected;
import io.skep.core.model.Failure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** A load's WHERE and the items that it computes, and the columns of a file that these use. */
final class ComputedColumns {
  private record Item(Selected.Computed value, Type type, String column) {}

  /** Computes the items for a batch that was read, and leaves out what fails the WHERE. */
  @FunctionalInterface
  interface ForFile {
    List<Vector> apply(Batch read);
  }

  private final SelectList select;
  private final CopyOptions options;
  private final SelectCompiler compiler;
  private final List<Selected> operands;
  private final List<Item> items = new ArrayList<>();

  /** Refuses a WHERE that no file could suit. */
  ComputedColumns(SelectList select, CopyOptions options, SelectCompiler compiler) {
    this.select = select;
    this.options = options;
    this.compiler = compiler;
    this.operands = operands(select);
    if (select.where() != null) {
      try {
        onText().filterBy(select.where());
      } catch (BadValueException e) {
        throw Failure.INVALID_INPUT.because("The WHERE cannot be evaluated: %s", e.getMessage());
      }
    }
  }

  /** The columns of a file that the expressions name. */
  static List<Selected> operands(SelectList select) {
    return select.expressions().stream()
        .flatMap(expression -> expression.uses().stream())
        .filter(it -> it instanceof Selected.Named || it instanceof Selected.Numbered)
        .distinct()
        .toList();
  }

  /** A variant's values have no one type, so they are read as those of JSON are. */
  static FileOperand ofVariant(Selected source, CopyOptions options, Notes notes) {
    return new FileOperand(
        source, label(source), Types.StringType.get(), new RawJsonValues(options, notes), true);
  }

  static String label(Selected operand) {
    return operand instanceof Selected.Named named
        ? named.name()
        : "$" + ((Selected.Numbered) operand).position();
  }

  boolean numbersRecords() {
    return select.expressions().stream()
        .anyMatch(it -> it.uses().contains(new Selected.RowNumber()));
  }

  int operandCount() {
    return operands.size();
  }

  /** These are the first inputs of a file, so that no other's error keeps them from being read. */
  List<Input> newInputs() {
    return operands.stream().map(this::input).toList();
  }

  /** Returns the item's index. Throws a {@link BadValueException} if no file could suit it. */
  int add(Selected.Computed value, Type type, String column) {
    onText().add(value, type, column);
    items.add(new Item(value, type, column));
    return items.size() - 1;
  }

  /**
   * Call it once the file's reader is open.
   *
   * @param folders for an operand's index, those that give it a value
   */
  ForFile forFile(SourceFile file, ReadRequest request, Map<Integer, List<Folder>> folders) {
    List<FileOperand> held = new ArrayList<>();
    Map<Integer, FolderValue> fillers = new HashMap<>();
    for (int i = 0; i < operands.size(); i++) {
      Input input = request.inputs().get(i);
      held.add(held(operands.get(i), input, request.notes()));
      if (folders.containsKey(i)) {
        Input own = new Input(input.column(), input.name(), -1, input.batchType(), Filler.NULL);
        fillers.put(i, new FolderValue(folders.get(i), own, options, new Notes()));
      }
    }
    FileSelect compiled = compiler.forFile(file.name(), held, request.notes());
    try {
      if (select.where() != null) {
        compiled.filterBy(select.where());
      }
      items.forEach(item -> compiled.add(item.value(), item.type(), item.column()));
    } catch (BadValueException e) {
      throw new BadFileException("its columns do not suit the SELECT: " + e.getMessage());
    }
    compiled.seal(file.part().start() == 0);
    return read -> {
      List<Vector> values = new ArrayList<>(read.columns().subList(0, operands.size()));
      fillers.forEach((i, folder) -> values.set(i, folder.complete(values.get(i), read)));
      values.replaceAll(
          column -> column.type().isVariantType() ? RawJsonValues.of(column) : column);
      return compiled.apply(read, values);
    };
  }

  private FileOperand held(Selected source, Input input, Notes notes) {
    AsIs asIs = requireNonNull(input.asIs());
    Type type = input.batchType();
    if (type.isVariantType()) {
      return ofVariant(source, options, notes);
    }
    UntypedValues values = asIs.untyped();
    if (values == null && type.typeId() == Type.TypeID.STRING) {
      TextValues text = TextValues.of(options, notes);
      values = input.inFolder() ? TextValues.of(options.forLiterals(), notes).or(text) : text;
    }
    return new FileOperand(source, input.column(), type, values, asIs.type() == null);
  }

  /** Text can be taken for any type, so what does not suit it suits no file. */
  private FileSelect onText() {
    Notes unread = new Notes();
    return compiler.forFile(
        "", operands.stream().map(it -> held(it, input(it), unread)).toList(), unread);
  }

  private Input input(Selected operand) {
    return new Input(
        label(operand),
        operand instanceof Selected.Named named ? named.name() : null,
        operand instanceof Selected.Numbered numbered ? numbered.position() - 1 : -1,
        Types.StringType.get(),
        Filler.NULL,
        false,
        new AsIs(select.where() != null && select.where().uses().contains(operand)));
  }
}

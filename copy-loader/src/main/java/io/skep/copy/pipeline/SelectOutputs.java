package io.skep.copy.pipeline;

import static java.util.stream.Collectors.toSet;

import io.skep.copy.batch.Notes;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.ColumnNames;
import io.skep.copy.convert.TextValues;
import io.skep.copy.convert.UntypedValues;
import io.skep.copy.rule.FileOperand;
import io.skep.copy.rule.FileSelect;
import io.skep.copy.rule.SelectCompiler;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.SelectList;
import io.skep.copy.statement.Selected;
import io.skep.core.model.Failure;
import io.skep.core.model.Names;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The columns that a query of files gives. */
public final class SelectOutputs {
  /**
   * One column that the query gives.
   *
   * @param name its alias, or the last name of its column or path; null for any other item
   * @param fromFile whether it is a column of the files that a {@code *} stands for
   */
  public record Output(@Nullable String name, Type type, boolean fromFile) {}

  private final List<NestedField> columns;
  private final List<String> names;

  private SelectOutputs(Types.StructType fileColumns) {
    this.columns = fileColumns.fields();
    this.names = columns.stream().map(NestedField::name).toList();
  }

  /**
   * A {@code *} stands for the files' columns other than those whose names other items have.
   * Refuses a SELECT that does not suit the columns.
   *
   * @param fileColumns under the names that the files use, and with those of folders last
   */
  public static List<Output> of(CopyStatement statement, Types.StructType fileColumns) {
    try {
      return new SelectOutputs(fileColumns).of(statement.select(), statement.options());
    } catch (BadValueException e) {
      throw Failure.INVALID_INPUT.because("The SELECT does not suit the files: %s", e.getMessage());
    }
  }

  private List<Output> of(SelectList select, CopyOptions options) {
    if (select.isEmpty()) {
      return star(List.of());
    }
    Notes unread = new Notes();
    List<FileOperand> operands = new ArrayList<>();
    for (Selected source : ComputedColumns.operands(select)) {
      Type type = column(source).type();
      UntypedValues text =
          type.typeId() == Type.TypeID.STRING ? TextValues.of(options, unread) : null;
      operands.add(
          type.isVariantType()
              ? ComputedColumns.ofVariant(source, options, unread)
              : new FileOperand(source, ComputedColumns.label(source), type, text, false));
    }
    FileSelect expressions = SelectCompiler.forTypes(options).forFile("", operands, unread);
    if (select.where() != null) {
      expressions.filterBy(select.where());
    }
    List<Output> outputs = new ArrayList<>();
    for (SelectList.Item item : select.items()) {
      if (item.isStar()) {
        outputs.addAll(star(select.others()));
      } else {
        outputs.add(new Output(item.name(), typeOf(item.value(), expressions), false));
      }
    }
    return outputs;
  }

  private List<Output> star(List<SelectList.Item> others) {
    ColumnNames taken =
        ColumnNames.ofSelect(others.stream().<@Nullable String>map(SelectList.Item::name).toList());
    Set<Integer> replaced = IntStream.of(taken.match(names, "column")).boxed().collect(toSet());
    return IntStream.range(0, columns.size())
        .filter(index -> !replaced.contains(index))
        .mapToObj(index -> new Output(names.get(index), columns.get(index).type(), true))
        .toList();
  }

  private Type typeOf(Selected value, FileSelect expressions) {
    if (value instanceof Selected.Computed computed) {
      return expressions.typeOf(computed);
    }
    if (value instanceof Selected.Cast cast) {
      typeOf(cast.value(), expressions);
      return cast.type();
    }
    if (value instanceof Selected.Constant constant
        && constant.text() != null
        && !constant.quoted()) {
      return FileSelect.typeOf(constant.text());
    }
    return value instanceof Selected.Named || value instanceof Selected.Numbered
        ? column(value).type()
        : Types.StringType.get();
  }

  private NestedField column(Selected source) {
    String label = ComputedColumns.label(source);
    int index =
        source instanceof Selected.Numbered numbered
            ? numbered.position() - 1
            : ColumnNames.ofSelect(Collections.singletonList(label)).match(names, "column")[0];
    if (index == ColumnNames.ABSENT || index >= columns.size()) {
      throw new BadValueException(
          "they have no column named %s. Their columns are %s"
              .formatted(Names.abbreviate(label), ColumnNames.show(names)));
    }
    return columns.get(index);
  }
}

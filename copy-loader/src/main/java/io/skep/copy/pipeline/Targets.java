package io.skep.copy.pipeline;

import static java.util.Objects.requireNonNull;

import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.ColumnNames;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.SelectList;
import io.skep.core.model.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The columns that a statement fills.
 *
 * @param ofItems one for each item of the SELECT other than {@code *}
 * @param byName those that take the file's column of their own name
 */
record Targets(List<NestedField> ofItems, List<NestedField> byName) {
  static Targets of(CopyStatement statement, Schema schema) {
    List<SelectList.Item> items = statement.select().others();
    List<NestedField> all =
        statement.columns().isEmpty()
            ? schema.columns()
            : find(statement.columns(), statement, schema);
    if (!statement.select().hasStar()) {
      if (items.size() > all.size()
          || (items.size() < all.size() && !statement.columns().isEmpty())) {
        throw Failure.INVALID_INPUT.because(
            "The SELECT has %d items, for %d columns", items.size(), all.size());
      }
      return new Targets(all.subList(0, items.size()), List.of());
    }
    List<NestedField> named =
        find(items.stream().map(item -> requireNonNull(item.name())).toList(), statement, schema);
    for (NestedField column : named) {
      if (!all.contains(column)) {
        throw Failure.INVALID_INPUT.because(
            "The SELECT names the column %s, which the column list lacks", column.name());
      }
    }
    return new Targets(named, all.stream().filter(column -> !named.contains(column)).toList());
  }

  private static List<NestedField> find(
      List<String> names, CopyStatement statement, Schema schema) {
    if (names.isEmpty()) {
      return List.of();
    }
    ColumnNames columns = ColumnNames.of(schema.columns());
    List<NestedField> found = new ArrayList<>();
    for (String name : names) {
      int index;
      try {
        index = columns.find(name, "name");
      } catch (BadValueException e) {
        throw Failure.INVALID_INPUT.because("The column list is unclear: %s", e.getMessage());
      }
      if (index < 0) {
        throw Failure.INVALID_INPUT.because("%s has no column %s", statement.table(), name);
      }
      found.add(schema.columns().get(index));
    }
    if (Set.copyOf(found).size() < found.size()) {
      throw Failure.INVALID_INPUT.because("The column list %s names a column twice", names);
    }
    return found;
  }
}

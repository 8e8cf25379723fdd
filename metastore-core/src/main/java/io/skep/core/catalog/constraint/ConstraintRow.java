package io.skep.core.catalog.constraint;

import io.skep.core.model.TableKey;
import org.jspecify.annotations.Nullable;

/**
 * One column of a constraint of any kind, which is how Thrift carries them.
 *
 * @param name null until one is generated
 * @param column null for a table-level CHECK
 */
record ConstraintRow(
    ConstraintKind kind,
    TableKey table,
    @Nullable String name,
    @Nullable String column,
    int sequence,
    Flags flags,
    @Nullable String expression,
    @Nullable Reference reference) {

  record Flags(boolean enable, boolean validate, boolean rely) {}

  /** What a foreign key's column points at. The key's name is known only once it is stored. */
  record Reference(
      TableKey table,
      @Nullable String column,
      @Nullable String keyName,
      int updateRule,
      int deleteRule) {

    Reference toKey(String name) {
      return new Reference(table, column, name, updateRule, deleteRule);
    }
  }

  ConstraintRow restated(@Nullable String newColumn, @Nullable String newExpression) {
    return new ConstraintRow(
        kind, table, name, newColumn, sequence, flags, newExpression, reference);
  }

  /** Without the flags that play no part in the checking of a row. */
  ConstraintRow withOnlyEnable(boolean enable) {
    Flags only = new Flags(enable, false, false);
    return new ConstraintRow(kind, table, name, column, sequence, only, expression, reference);
  }

  ConstraintRow resolved(String newName, @Nullable String keyName) {
    Reference resolved = reference == null || keyName == null ? null : reference.toKey(keyName);
    return new ConstraintRow(kind, table, newName, column, sequence, flags, expression, resolved);
  }
}

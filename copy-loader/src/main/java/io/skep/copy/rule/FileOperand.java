package io.skep.copy.rule;

import io.skep.copy.convert.UntypedValues;
import io.skep.copy.statement.Selected;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * A column that a load's expressions use, as one file holds it.
 *
 * @param source how the statement names it
 * @param values how to read it as another type. Null unless it is text
 * @param untyped whether the file leaves its type open
 */
public record FileOperand(
    Selected source, String label, Type type, @Nullable UntypedValues values, boolean untyped) {}

package io.skep.copy.key;

import static java.util.stream.Collectors.joining;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.FieldPath;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.rule.RowRules;
import io.skep.core.catalog.constraint.RowConstraint;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Names;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/**
 * A key's columns in one table.
 *
 * @param types what their values are compared as. Either end of a foreign key may have been widened
 */
record KeyColumns(List<NestedField> fields, List<Type> types) {
  /** Refuses columns whose values have no one form to compare. */
  static KeyColumns of(RowConstraint key, Schema schema, List<String> names) {
    List<NestedField> fields = new ArrayList<>();
    for (String name : names) {
      NestedField field =
          RowRules.column(schema, name)
              .orElseThrow(() -> refusal(key, "its table has no column " + name));
      if (!isComparable(field.type())) {
        throw refusal(key, "the column %s is of type %s".formatted(name, field.type()));
      }
      fields.add(field);
    }
    return new KeyColumns(fields, fields.stream().map(NestedField::type).toList());
  }

  static MetastoreException refusal(RowConstraint key, String reason) {
    return Failure.INVALID_INPUT.because(
        "Skep cannot check %s: %s.%s",
        key.describe(),
        reason,
        key.enabled() ? " To load this table, drop the constraint or declare it DISABLE" : "");
  }

  /** These columns, in types that the other end of the foreign key has too. */
  KeyColumns against(RowConstraint key, KeyColumns other) {
    List<Type> common = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      Type.PrimitiveType own = fields.get(i).type().asPrimitiveType();
      Type.PrimitiveType theirs = other.fields.get(i).type().asPrimitiveType();
      if (TypeUtil.isPromotionAllowed(own, theirs)) {
        common.add(theirs);
      } else if (TypeUtil.isPromotionAllowed(theirs, own)) {
        common.add(own);
      } else if (own.typeId() == theirs.typeId() && own.typeId() != Type.TypeID.DECIMAL) {
        // Timestamps with and without a zone, whose counts are compared as they are.
        common.add(own);
      } else {
        throw refusal(key, "it compares %s with %s".formatted(own, theirs));
      }
    }
    return new KeyColumns(fields, common);
  }

  Schema projection() {
    return new Schema(fields);
  }

  /** The key's values in a batch of this schema. Equal values have the same bits. */
  List<Vector> in(Schema schema, Batch batch) {
    List<Vector> key = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      Vector values = FieldPath.of(schema, fields.get(i).fieldId()).in(batch.columns());
      key.add(canonical(values, types.get(i)));
    }
    return key;
  }

  String names() {
    return fields.stream().map(NestedField::name).collect(joining(", "));
  }

  static String show(List<Vector> key, int row) {
    return key.stream().map(it -> Names.abbreviate(Values.show(it, row))).collect(joining(", "));
  }

  /** Such a key equals no other, and references nothing. */
  static boolean hasNull(List<Vector> key, int row) {
    for (int i = 0; i < key.size(); i++) {
      if (key.get(i).isNull(row)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isComparable(Type type) {
    return switch (type.typeId()) {
      case STRUCT, LIST, MAP, VARIANT, GEOMETRY, GEOGRAPHY, UNKNOWN -> false;
      default -> true;
    };
  }

  /** As in SQL, zero equals minus zero, and NaN equals itself. */
  private static Vector canonical(Vector values, Type type) {
    boolean floating = type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE;
    if (!floating && values.type().equals(type)) {
      return values;
    }
    Vector converted = new Vector(type);
    for (int row = 0; row < values.size(); row++) {
      Object value = Values.get(values, row);
      if (value instanceof Number number && type.typeId() == Type.TypeID.DOUBLE) {
        value = number.doubleValue() + 0.0;
      } else if (value instanceof Float number) {
        value = number + 0.0f;
      }
      Values.add(converted, value);
    }
    return converted;
  }
}

package io.skep.upkeep.query;

import static java.util.stream.Collectors.joining;

import io.skep.core.model.Failure;
import io.skep.core.model.Names;
import io.skep.core.model.TableKey;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Finds the column or nested field that a statement names. */
public final class Columns {
  private Columns() {}

  /** In any letter case, since other engines keep capitals in an Iceberg schema. */
  public static Optional<NestedField> find(Schema schema, List<String> path) {
    String name = String.join(".", path);
    return Optional.ofNullable(schema.findField(name))
        .or(() -> Optional.ofNullable(schema.caseInsensitiveFindField(name)));
  }

  /** The field's id, and those of the fields inside it. */
  public static Set<Integer> idsIn(NestedField field) {
    return TypeUtil.indexById(Types.StructType.of(field)).keySet();
  }

  /** Whether it lies in a list or a map. Iceberg has an accessor for every other field. */
  public static boolean isRepeated(Schema schema, NestedField field) {
    return schema.accessorForField(field.fieldId()) == null;
  }

  public static NestedField require(TableKey table, Schema schema, List<String> path) {
    return find(schema, path)
        .orElseThrow(
            () ->
                Failure.INVALID_INPUT.because(
                    "%s has no column %s. It has these: %s",
                    table,
                    Names.abbreviate(String.join(".", path)),
                    Names.abbreviate(
                        schema.columns().stream().map(NestedField::name).collect(joining(", ")))));
  }
}

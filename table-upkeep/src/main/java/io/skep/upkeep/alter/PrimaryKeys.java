package io.skep.upkeep.alter;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.skep.copy.rule.RowRules;
import io.skep.core.model.Failure;
import io.skep.upkeep.query.TableReader;
import io.skep.upkeep.query.TableReader.Nulls;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.hadoop.hive.metastore.api.SQLPrimaryKey;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** Tells Iceberg of an enabled primary key, whose columns are required and identify a row. */
public final class PrimaryKeys {
  private PrimaryKeys() {}

  /** The columns of the enabled primary key among these constraints, or none. */
  public static List<String> columnsIn(SQLAllTableConstraints constraints) {
    return requireNonNullElse(constraints.getPrimaryKeys(), List.<SQLPrimaryKey>of()).stream()
        .filter(SQLPrimaryKey::isEnable_cstr)
        .map(SQLPrimaryKey::getColumn_name)
        .toList();
  }

  /** The ids that become identifier fields. Iceberg allows only exact, primitive types there. */
  public static Set<Integer> identifiers(Schema schema, List<String> key) {
    List<NestedField> columns = fields(schema, key);
    return columns.stream().map(NestedField::type).allMatch(PrimaryKeys::mayIdentify)
        ? columns.stream().map(NestedField::fieldId).collect(toSet())
        : Set.of();
  }

  /**
   * Stages the change of the schema, as far as the table's rows allow it.
   *
   * @param onNull is told of a column that is NULL in a row of some branch, and may throw
   * @return why it fell short, if it did
   */
  public static Optional<String> declare(
      BaseTable table, List<String> key, Runnable checkWanted, Consumer<String> onNull) {
    Schema schema = table.schema();
    UpdateSchema update = table.updateSchema().allowIncompatibleChanges();
    for (NestedField column : fields(schema, key)) {
      Nulls nulls =
          TableReader.ofBranches(table, checkWanted).stream()
              .filter(branch -> column.isOptional())
              .map(branch -> branch.findNulls(column))
              .max(Comparator.naturalOrder())
              .orElse(Nulls.NONE);
      if (nulls == Nulls.SOME) {
        onNull.accept(column.name());
      }
      if (nulls != Nulls.NONE) {
        return Optional.of(
            "The key's Iceberg fields stay optional, since %s may be NULL in deleted rows or on another branch. After OPTIMIZE TABLE, VALIDATE CONSTRAINT tries again."
                .formatted(column.name()));
      }
      update.requireColumn(column.name());
    }
    Set<Integer> ids = identifiers(schema, key);
    boolean hasOthers =
        !schema.identifierFieldIds().isEmpty() && !schema.identifierFieldIds().equals(ids);
    if (!hasOthers) {
      update.setIdentifierFields(ids.stream().map(schema::findColumnName).toList());
    }
    if (!update.apply().sameSchema(schema)) {
      NameMappings.keepDuring(table, update::commit);
    }
    return Optional.of(
            "The table keeps the identifier fields that it has, since its writers may rely on them.")
        .filter(notice -> hasOthers);
  }

  private static List<NestedField> fields(Schema schema, List<String> key) {
    return key.stream()
        .map(
            name ->
                RowRules.column(schema, name)
                    .orElseThrow(
                        () ->
                            Failure.INVALID_OBJECT.because(
                                "The table has no column %s for its primary key", name)))
        .toList();
  }

  private static boolean mayIdentify(Type type) {
    return type.isPrimitiveType()
        && type.typeId() != Type.TypeID.FLOAT
        && type.typeId() != Type.TypeID.DOUBLE;
  }
}

package io.skep.core.catalog.constraint;

import static java.util.Objects.requireNonNullElse;

import io.skep.core.catalog.constraint.ConstraintRow.Reference;
import io.skep.core.model.Names;
import io.skep.core.model.TableKey;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.hadoop.hive.metastore.api.SQLForeignKey;
import org.jspecify.annotations.Nullable;

/**
 * One constraint, for code that checks rows against it.
 *
 * @param name empty if it is yet to be added, and has none
 * @param validated whether it is to be added with VALIDATE. False for any that is stored
 * @param parent set for a foreign key
 * @param asEnabled the constraint alone in Thrift's form, enabled even if it is not
 */
public record RowConstraint(
    String name,
    ConstraintKind kind,
    boolean enabled,
    boolean validated,
    List<String> columns,
    @Nullable Parent parent,
    SQLAllTableConstraints asEnabled) {

  /** The key that a foreign key points at. Its name is known only once the latter is stored. */
  public record Parent(TableKey table, @Nullable String keyName, List<String> columns) {}

  /** In the order of {@link ConstraintKind}. */
  public static List<RowConstraint> split(SQLAllTableConstraints all) {
    return Constraint.group(ThriftConstraints.read(all, Names.DEFAULT_CATALOG)).stream()
        .map(constraint -> of(constraint, all))
        .toList();
  }

  /** What messages call it, such as "the PRIMARY KEY constraint pk". */
  public String describe() {
    return "the %s constraint%s".formatted(kind.label(), name.isEmpty() ? "" : " " + name);
  }

  /** Reading Thrift's form drops this name, since a client's word for it does not count. */
  private static @Nullable String keyName(Constraint foreignKey, SQLAllTableConstraints all) {
    return all.getForeignKeys().stream()
        .filter(row -> Objects.equals(row.getFk_name(), foreignKey.first().name()))
        .findFirst()
        .map(SQLForeignKey::getPk_name)
        .orElse(null);
  }

  private static RowConstraint of(Constraint constraint, SQLAllTableConstraints all) {
    Reference reference = constraint.first().reference();
    return new RowConstraint(
        requireNonNullElse(constraint.first().name(), ""),
        constraint.kind(),
        constraint.first().flags().enable(),
        constraint.first().flags().validate(),
        constraint.columns(),
        reference == null
            ? null
            : new Parent(
                reference.table(),
                keyName(constraint, all),
                constraint.references().stream()
                    .map(it -> requireNonNullElse(it.column(), ""))
                    .toList()),
        ThriftConstraints.write(
            constraint.rows().stream().map(row -> row.withOnlyEnable(true)).toList()));
  }
}

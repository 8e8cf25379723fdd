package io.skep.upkeep.validate;

import io.skep.copy.key.Key;
import io.skep.copy.key.Violations;
import io.skep.core.catalog.constraint.RowConstraint;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.TableKey;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** What the reading has shown of one constraint so far. */
final class Finding {
  static final List<String> COLUMNS =
      List.of("constraint_name", "constraint_type", "is_valid", "violating_rows", "notes");

  final RowConstraint constraint;
  final Violations violations = new Violations();

  /** Set for a key that can be checked. */
  @Nullable Key key;

  /** The columns that a row is judged by on its own. Null if no row can be at fault by itself. */
  @Nullable List<Types.NestedField> judgedBy;

  /** Why the constraint cannot be checked, if it cannot. */
  @Nullable MetastoreException obstacle;

  Finding(RowConstraint constraint) {
    this.constraint = constraint;
  }

  boolean holds() {
    return obstacle == null && violations.rows() == 0;
  }

  /** The failure of a statement that needs the constraint to hold. */
  MetastoreException failure(TableKey table) {
    if (obstacle != null) {
      return obstacle;
    }
    long rows = violations.rows();
    return Failure.INVALID_INPUT.because(
        "%d %s of %s %s %s. For example: %s",
        rows,
        rows == 1 ? "row" : "rows",
        table,
        rows == 1 ? "violates" : "violate",
        constraint.describe(),
        violations.examples());
  }

  /** The note is for a constraint that holds. */
  List<@Nullable Object> toRow(@Nullable String note) {
    String name = constraint.name().isEmpty() ? null : constraint.name();
    String kind = constraint.kind().label();
    return obstacle != null
        ? Arrays.asList(name, kind, null, null, obstacle.getMessage())
        : Arrays.asList(
            name, kind, holds(), violations.rows(), holds() ? note : violations.examples());
  }
}

package io.skep.copy.key;

import io.skep.core.catalog.constraint.ConstraintKind;
import io.skep.core.catalog.constraint.RowConstraint;
import io.skep.core.model.TableKey;

/**
 * A primary, unique or foreign key, in the fields of the tables as they were when it was resolved.
 *
 * @param targetId the table in which its values are looked up: the parent, or else its own
 * @param targetColumns the columns there
 */
public record Key(
    RowConstraint constraint,
    KeyColumns columns,
    long targetId,
    TableKey targetName,
    KeyColumns targetColumns) {

  public boolean isForeign() {
    return constraint.kind() == ConstraintKind.FOREIGN_KEY;
  }
}

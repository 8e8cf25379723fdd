package io.skep.copy.key;

import io.skep.core.catalog.constraint.ConstraintKind;
import io.skep.core.catalog.constraint.RowConstraint;

/**
 * A primary, unique or foreign key, in the fields of the tables as they were when it was resolved.
 *
 * @param targetId the table in which its values are looked up: the parent, or else its own
 * @param targetName what messages call it
 * @param targetColumns the columns there
 */
public record Key(
    RowConstraint constraint,
    KeyColumns columns,
    long targetId,
    String targetName,
    KeyColumns targetColumns) {

  public boolean isForeign() {
    return constraint.kind() == ConstraintKind.FOREIGN_KEY;
  }
}

package io.skep.copy.key;

import io.skep.copy.history.TargetTable;
import io.skep.copy.key.StoredRows.LiveFile;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.pipeline.Resources;
import io.skep.core.catalog.constraint.Constraints.Child;
import io.skep.core.catalog.constraint.RowConstraint;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.iceberg.TableChange;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.TableMetadata;

/**
 * Keeps a statement of Skep's that removes rows from taking the parent of a row that an enabled
 * foreign key protects. Its commit must begin with {@link #holdChildren}.
 */
public final class ReferencedRows {
  private final TargetTable target;
  private final List<Child> children;
  private final KeyedTables tables;
  private final KeyAudit audit;

  private ReferencedRows(
      TargetTable target, List<Child> children, KeyedTables tables, KeyAudit audit) {
    this.target = target;
    this.children = children;
    this.tables = tables;
    this.audit = audit;
  }

  /** Empty if no enabled foreign key of an Iceberg table points at the table. */
  public static Optional<ReferencedRows> of(
      TargetTable target, Resources resources, Progress progress) {
    List<Child> children =
        target.children().stream().filter(child -> KeyedTables.isReadable(child.table())).toList();
    if (children.isEmpty()) {
      return Optional.empty();
    }
    KeyedTables tables = new KeyedTables(target, target.find());
    children.forEach(child -> tables.open(child.table()));
    return Optional.of(
        new ReferencedRows(
            target, children, tables, new KeyAudit(tables, resources, progress, false)));
  }

  /** The parts of the commit that keep a load from adding to a child meanwhile. */
  public List<TableChange> holdChildren() {
    return tables.holdOthers(tables::advance);
  }

  /** Refuses the change if it orphans a row. Both versions have the same schema. */
  public void check(TableMetadata before, TableMetadata after) {
    tables.advance(target.id(), before);
    StoredRows old = tables.own();
    tables.advance(target.id(), after);
    List<FileScanTask> removed = StoredRows.without(old.files(), LiveFile.of(tables.own().files()));
    for (Child child : children) {
      StoredRows rows = tables.rows(child.table().id());
      if (!removed.isEmpty() && !rows.files().isEmpty()) {
        tables
            .constraintOf(child.table().id(), child.name())
            .ifPresent(key -> check(child, key, old, removed));
      }
    }
  }

  /** The refusal shows no key, since the user may have no right to read either table. */
  private void check(
      Child child, RowConstraint foreignKey, StoredRows old, List<FileScanTask> removed) {
    StoredRows rows = tables.rows(child.table().id());
    KeyColumns referencing =
        KeyColumns.of(foreignKey, rows.metadata().schema(), foreignKey.columns());
    KeyColumns referenced = tables.referencedBy(foreignKey, target.id());
    KeyColumns keys = referenced.against(foreignKey, referencing);
    KeyColumns references = referencing.against(foreignKey, referenced);
    audit.withIndex(
        keys,
        index -> {
          audit.read(old, removed, keys, values -> index.addRows(values, row -> 0));
          audit.addStored(index, tables.own(), tables.own().files(index.filter(keys)), keys);
          audit.read(
              rows,
              rows.files(index.filter(references)),
              references,
              values -> index.addOthers(values, row -> 0));
          index.join(
              (group, values) -> {
                if (group.matched && !group.stored) {
                  throw refusal(child);
                }
                return false;
              });
        });
  }

  private MetastoreException refusal(Child child) {
    return Failure.REFUSED.because(
        "The statement would remove rows of %s that %s references, so nothing was changed. Remove"
            + " the rows that reference them first, or drop the foreign key",
        target.name(),
        child.visible()
            ? "the foreign key %s of %s".formatted(child.name(), child.table().key())
            : "an enabled foreign key of another table");
  }
}

package io.skep.copy.key;

import static java.util.stream.Collectors.toSet;

import io.skep.copy.commit.OvertakenException;
import io.skep.copy.history.TargetTable;
import io.skep.copy.key.StoredRows.LiveFile;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.pipeline.Resources;
import io.skep.core.catalog.constraint.Constraints.Child;
import io.skep.core.catalog.constraint.RowConstraint;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.postgres.Transaction;
import io.skep.iceberg.TableChange;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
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

  public ReferencedRows(
      TargetTable target, StoredTable stored, Resources resources, Progress progress) {
    this.target = target;
    this.children = readable(target.children());
    this.tables = new KeyedTables(target, stored);
    this.audit = new KeyAudit(tables, resources, progress, false);
    children.forEach(child -> discreetly(child, () -> tables.open(child.table())));
  }

  /** The parts of the commit that keep a load from adding to a child meanwhile. */
  public List<TableChange> holdChildren() {
    return tables.holdOthers(tables::advance);
  }

  /** Refuses the change if it orphans a row. Both versions have the same schema. */
  public void check(TableMetadata before, TableMetadata after) {
    if (children.isEmpty()) {
      return;
    }
    tables.advance(target.id(), before);
    StoredRows old = tables.own();
    tables.advance(target.id(), after);
    List<FileScanTask> removed = StoredRows.without(old.files(), LiveFile.of(tables.own().files()));
    for (Child child : children) {
      AtomicBoolean orphans = new AtomicBoolean();
      discreetly(
          child,
          () ->
              tables
                  .constraintOf(child.table().id(), child.name())
                  .ifPresent(key -> orphans.set(orphans(child, key, old, removed))));
      if (orphans.get()) {
        throw refusal(child);
      }
    }
  }

  /** Call it in the commit's transaction. It throws an OvertakenException for a new foreign key. */
  public void requireSameChildren(Transaction transaction) {
    if (!names(children).containsAll(names(readable(target.children(transaction))))) {
      throw OvertakenException.byChange();
    }
  }

  private static List<Child> readable(List<Child> all) {
    return all.stream().filter(child -> KeyedTables.isReadable(child.table())).toList();
  }

  private static Set<String> names(List<Child> keys) {
    return keys.stream().map(it -> it.table().id() + " " + it.name()).collect(toSet());
  }

  /** A failure would name the files or the columns of a table that the user may not see. */
  private static void discreetly(Child child, Runnable work) {
    try {
      work.run();
    } catch (MetastoreException e) {
      if (child.visible()) {
        throw e;
      }
      throw new MetastoreException(
          e.failure(), "Cannot check the foreign key of another table, so nothing was changed", e);
    }
  }

  private boolean orphans(
      Child child, RowConstraint foreignKey, StoredRows old, List<FileScanTask> removed) {
    StoredRows rows = tables.rows(child.table().id());
    if (removed.isEmpty() || rows.files().isEmpty()) {
      return false;
    }
    KeyColumns referencing =
        KeyColumns.of(foreignKey, rows.metadata().schema(), foreignKey.columns());
    KeyColumns referenced = tables.referencedBy(foreignKey, target.id());
    KeyColumns keys = referenced.against(foreignKey, referencing);
    KeyColumns references = referencing.against(foreignKey, referenced);
    AtomicBoolean found = new AtomicBoolean();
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
                found.compareAndSet(false, group.matched && !group.stored);
                return false;
              });
        });
    return found.get();
  }

  /** It shows no key, since the user may have no right to read either table. */
  private MetastoreException refusal(Child child) {
    return Failure.REFUSED.because(
        "The statement would remove rows of %s that %s references, so nothing was changed. Remove"
            + " the rows that reference them first, or drop the foreign key or the key that it references",
        target.name(),
        child.visible()
            ? "the foreign key %s of %s".formatted(child.name(), child.table().key())
            : "an enabled foreign key of another table");
  }
}

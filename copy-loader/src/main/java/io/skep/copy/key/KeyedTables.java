package io.skep.copy.key;

import static java.util.Objects.requireNonNull;

import io.skep.copy.commit.OvertakenException;
import io.skep.copy.history.CurrentVersion;
import io.skep.copy.history.TargetTable;
import io.skep.core.catalog.constraint.RowConstraint;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.TableKey;
import io.skep.iceberg.EntryKind;
import io.skep.iceberg.MetadataVersion;
import io.skep.iceberg.TableChange;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.iceberg.TableMetadata;

/** A table whose keys are being checked, and the tables that they lead to, as last seen. */
public final class KeyedTables {
  private final TargetTable target;
  private final Map<Long, StoredRows> versions = new HashMap<>();
  private final Map<Long, TableKey> others = new HashMap<>();

  /** Starts at the version that the stored table points at. */
  public KeyedTables(TargetTable target, StoredTable stored) {
    this.target = target;
    versions.put(target.id(), current(stored));
  }

  public long ownId() {
    return target.id();
  }

  public StoredRows own() {
    return rows(target.id());
  }

  public StoredRows rows(long tableId) {
    return requireNonNull(versions.get(tableId));
  }

  public boolean isOwn(long tableId) {
    return tableId == target.id();
  }

  /**
   * Refuses a key that cannot be checked. Whether a row passes a foreign key tells what its parent
   * holds, so the user must be allowed to read that.
   */
  public Key resolve(RowConstraint constraint) {
    KeyColumns columns = KeyColumns.of(constraint, own().metadata().schema(), constraint.columns());
    if (constraint.parent() == null) {
      return new Key(constraint, columns, target.id(), target.name().toString(), columns);
    }
    StoredTable parent = target.parent(constraint);
    // Whoever may read this table may read the statement's errors, but may not know the parent.
    String name = target.hasHiddenTables() ? "the parent table" : parent.key().toString();
    if (!isReadable(parent)) {
      throw KeyColumns.refusal(constraint, name + " is not an Iceberg table");
    }
    open(parent);
    KeyColumns theirs = referencedBy(constraint, parent.id());
    return new Key(
        constraint,
        columns.against(constraint, theirs),
        parent.id(),
        name,
        theirs.against(constraint, columns));
  }

  /** Moves on to the table's newest version. False if its columns are no longer the same. */
  public boolean advance(long tableId, TableMetadata privateCopy) {
    StoredRows earlier = rows(tableId);
    StoredRows next = new StoredRows(privateCopy, earlier.io());
    versions.put(tableId, next);
    return next.isShapedAs(earlier);
  }

  /** As {@link #advance}, but throws an OvertakenException if the columns have changed. */
  public void advanceUnaltered(long tableId, TableMetadata privateCopy) {
    if (!advance(tableId, privateCopy)) {
      throw OvertakenException.byChange();
    }
  }

  /** The table as it is now. Throws an OvertakenException if it has been renamed. */
  public StoredTable findUnderSameName(StoredTable earlier) {
    StoredTable now = target.find();
    if (!now.key().equals(earlier.key())) {
      throw OvertakenException.byChange();
    }
    return now;
  }

  /**
   * The parts of a commit that change nothing in the other tables, but make it start over if one of
   * them moves on. From its second try the commit holds their locks too, so it cannot starve. If
   * one has been renamed, it throws an OvertakenException.
   *
   * @param onVersion is told each one's id and newest metadata, on every try
   */
  public List<TableChange> holdOthers(BiConsumer<Long, TableMetadata> onVersion) {
    return others.keySet().stream().map(id -> hold(id, onVersion)).toList();
  }

  static boolean isReadable(StoredTable table) {
    return EntryKind.TABLE.holds(table);
  }

  void open(StoredTable table) {
    if (!versions.containsKey(table.id())) {
      versions.put(table.id(), current(table));
      others.put(table.id(), table.key());
    }
  }

  /** A stored key is found by its name, since its columns may have been renamed a moment ago. */
  KeyColumns referencedBy(RowConstraint foreignKey, long parentId) {
    RowConstraint.Parent parent = requireNonNull(foreignKey.parent());
    List<String> names =
        parent.keyName() == null
            ? parent.columns()
            : constraintOf(parentId, parent.keyName())
                .orElseThrow(() -> CurrentVersion.keptChanging(target))
                .columns();
    return KeyColumns.of(foreignKey, rows(parentId).metadata().schema(), names);
  }

  Optional<RowConstraint> constraintOf(long tableId, String name) {
    return target.constraint(tableId, rows(tableId).metadata(), name);
  }

  private StoredRows current(StoredTable table) {
    MetadataVersion version = target.tables().currentToCopy(target.caller(), table);
    return new StoredRows(version.privateCopy(), target.readers().apply(table));
  }

  private TableChange hold(long id, BiConsumer<Long, TableMetadata> onVersion) {
    TableKey name = requireNonNull(others.get(id));
    return new TableChange.Update(
        () -> target.read(transaction -> target.tables().find(transaction, id, name)),
        (stored, version) -> {
          if (!stored.key().equals(name)) {
            throw OvertakenException.byChange();
          }
          boolean same = version.pointer().equals(rows(id).metadata().metadataFileLocation());
          onVersion.accept(id, same ? rows(id).metadata() : version.privateCopy());
          return Optional.empty();
        });
  }
}

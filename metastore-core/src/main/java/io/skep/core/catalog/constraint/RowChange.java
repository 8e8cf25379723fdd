package io.skep.core.catalog.constraint;

import static java.util.Objects.requireNonNullElse;

import io.skep.core.catalog.schema.DeclaredSchemas;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.postgres.Transaction;
import java.util.Objects;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.jspecify.annotations.Nullable;

/**
 * What a commit may have done to an Iceberg table's rows, which decides the validate flags that it
 * clears. New rows can break the table's own constraints, and lost rows the foreign keys to it.
 *
 * @param checked whether the new rows are known to satisfy every enabled constraint
 */
public record RowChange(boolean adds, boolean removes, boolean checked) {
  public static final RowChange NONE = new RowChange(false, false, false);
  public static final RowChange ADDITION = new RowChange(true, false, false);
  public static final RowChange REMOVAL = new RowChange(false, true, false);
  public static final RowChange ANY = new RowChange(true, true, false);

  /** Believes the operation that each new snapshot of the main branch declares. */
  public static RowChange between(TableMetadata base, TableMetadata next) {
    String mapping = TableProperties.DEFAULT_NAME_MAPPING;
    if ((base.uuid() != null && !base.uuid().equals(next.uuid()))
        || !(Objects.equals(base.property(mapping, null), next.property(mapping, null))
            || followsSchema(base, next))) {
      return ANY;
    }
    Snapshot from = base.currentSnapshot();
    Snapshot snapshot = next.currentSnapshot();
    if (from == null || snapshot == null) {
      return new RowChange(snapshot != null, from != null, false);
    }
    RowChange change = NONE;
    // The bound only matters for a corrupt file, whose parent ids form a cycle.
    for (int left = next.snapshots().size(); snapshot != null && left > 0; left--) {
      if (snapshot.snapshotId() == from.snapshotId()) {
        return Objects.equals(snapshot.manifestListLocation(), from.manifestListLocation())
            ? change
            : ANY;
      }
      change = change.and(of(snapshot));
      Long parent = snapshot.parentId();
      boolean expired = Objects.equals(parent, from.snapshotId()) && next.snapshot(parent) == null;
      if (expired) {
        return change;
      }
      snapshot = parent == null ? null : next.snapshot(parent);
    }
    return ANY;
  }

  public RowChange asChecked() {
    return new RowChange(adds, removes, true);
  }

  /**
   * Clears the flags, in the transaction of an alter that holds the table's exclusive lock. Skep
   * does not see the writes to other kinds of table, so their flags stay as clients sent them,
   * until the table becomes an Iceberg table.
   */
  public void follow(Transaction transaction, StoredTable before, Table after) {
    String from = DeclaredSchemas.pointer(before.definition());
    String to = DeclaredSchemas.pointer(after);
    if (!Objects.equals(from, to) && (adds || removes)) {
      ValidationStore.clear(transaction, before.id(), this);
    }
  }

  /** Iceberg's {@code SchemaUpdate} extends the name mapping with each change of the schema. */
  private static boolean followsSchema(TableMetadata base, TableMetadata next) {
    String old = base.property(TableProperties.DEFAULT_NAME_MAPPING, null);
    String now = next.property(TableProperties.DEFAULT_NAME_MAPPING, null);
    if (old == null || now == null) {
      return false;
    }
    try {
      NameMapping before = NameMappingParser.fromJson(old);
      NameMapping after = NameMappingParser.fromJson(now);
      return base.schema().idToName().keySet().stream()
          .filter(id -> next.schema().findField(id) != null)
          .allMatch(id -> keepsNames(before.find(id), after.find(id)));
    } catch (RuntimeException e) {
      return false;
    }
  }

  private static boolean keepsNames(@Nullable MappedField before, @Nullable MappedField after) {
    if (before == null || after == null) {
      return Objects.equals(before, after);
    }
    return after.names().containsAll(before.names());
  }

  private static RowChange of(Snapshot snapshot) {
    return switch (requireNonNullElse(snapshot.operation(), "")) {
      case DataOperations.REPLACE -> NONE;
      case DataOperations.APPEND -> ADDITION;
      case DataOperations.DELETE -> REMOVAL;
      default -> ANY;
    };
  }

  private RowChange and(RowChange other) {
    return new RowChange(adds || other.adds, removes || other.removes, false);
  }
}

package io.skep.core.catalog.constraint;

import static java.util.Objects.requireNonNullElse;

import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.constraint.ConstraintStore.Removal;
import io.skep.core.catalog.schema.FieldIds;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.event.EventLog;
import io.skep.core.model.Caller;
import io.skep.core.model.TableKey;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.SqlFragment;
import io.skep.core.postgres.Transaction;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.TableMetadata;

/**
 * Which constraints depend on an Iceberg table, for a statement that is about to change it. They
 * stay as they are while a transaction holds the table's exclusive lock.
 */
public record ConstraintUses(
    Postgres postgres, Access access, EventLog events, PendingConstraints pending) {
  /** One of the table's own constraints, and the ids of the fields that it names. */
  public record Use(String name, String kind, boolean enabled, Set<Integer> fieldIds) {
    public boolean isNotNull() {
      return is(ConstraintKind.NOT_NULL);
    }

    public boolean isDefault() {
      return is(ConstraintKind.DEFAULT);
    }

    public boolean isPrimaryKey() {
      return is(ConstraintKind.PRIMARY_KEY);
    }

    private boolean is(ConstraintKind other) {
      return kind.equals(other.label());
    }
  }

  /**
   * Another table's foreign key.
   *
   * @param key the name of the key that it refers to
   */
  public record Referrer(TableKey table, String name, boolean enabled, String key) {}

  /** All that depends on the table. */
  public record Uses(List<Use> own, List<Referrer> referrers) {}

  /** It reads metadata files if some constraint's field ids are not known yet. */
  public Uses of(Caller reader, StoredTable table, TableMetadata version) {
    if (postgres.snapshot(it -> BindingStore.of(it, table.id())).stream()
        .anyMatch(binding -> binding.fields() == null)) {
      pending.settle(table.id(), reader);
    }
    return postgres.snapshot(transaction -> of(transaction, table, version));
  }

  public Uses of(Transaction transaction, StoredTable table, TableMetadata version) {
    FieldIds schema = FieldIds.of(version);
    return new Uses(
        BindingStore.of(transaction, table.id()).stream().map(it -> use(it, schema)).toList(),
        referrers(transaction, table));
  }

  public List<Referrer> referrers(StoredTable table) {
    return postgres.autocommit(transaction -> referrers(transaction, table));
  }

  public List<Referrer> referrers(Transaction transaction, StoredTable table) {
    SqlFragment inbound =
        SqlFragment.equal("k.referenced_table_id", table.id())
            .and(SqlFragment.of("k.table_id <> k.referenced_table_id"));
    return Constraint.group(ConstraintStore.select(transaction, inbound)).stream()
        .map(
            key ->
                new Referrer(
                    key.table(),
                    key.name(),
                    key.first().flags().enable(),
                    requireNonNullElse(key.references().get(0).keyName(), "")))
        .toList();
  }

  /** For a message. It names neither the key nor its table if the caller may not see them. */
  public String describe(Caller caller, Referrer referrer) {
    return postgres.autocommit(it -> access.allows(it, caller, Permission.SEE, referrer.table()))
        ? "the foreign key %s of %s".formatted(referrer.name(), referrer.table())
        : "a foreign key of another table";
  }

  /** Drops some of the table's constraints. The caller has its exclusive lock, and ALTER. */
  public void drop(Transaction transaction, Caller caller, StoredTable table, List<String> names) {
    if (!names.isEmpty()) {
      events.record(
          transaction,
          caller,
          Removal.events(ConstraintStore.delete(transaction, table.id(), names)));
    }
  }

  private static Use use(Binding binding, FieldIds schema) {
    Constraint constraint = binding.constraint();
    FieldIds fields = requireNonNullElse(binding.fields(), schema.only(constraint.paths(schema)));
    return new Use(
        constraint.name(),
        constraint.kind().label(),
        constraint.first().flags().enable(),
        Set.copyOf(fields.byPath().values()));
  }
}

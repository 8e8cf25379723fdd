package io.skep.core.catalog.constraint;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.Permission;
import io.skep.core.auth.access.VisibleObjects;
import io.skep.core.catalog.constraint.ConstraintStore.Addition;
import io.skep.core.catalog.constraint.ConstraintStore.Removal;
import io.skep.core.catalog.schema.FieldIds;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.event.Event;
import io.skep.core.event.EventLog;
import io.skep.core.model.Caller;
import io.skep.core.model.DatabaseKey;
import io.skep.core.model.Failure;
import io.skep.core.model.Names;
import io.skep.core.model.TableKey;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.SqlFragment;
import io.skep.core.postgres.Transaction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.hadoop.hive.metastore.api.ForeignKeysRequest;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.hadoop.hive.metastore.api.SQLForeignKey;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Adds, drops and reads constraints. Methods that join a caller's transaction need the table's
 * exclusive lock, and return the events to record.
 */
public record Constraints(
    Postgres postgres, Access access, Tables tables, EventLog events, PendingConstraints pending) {
  /** How long a call waits for the metadata file of an Iceberg table's last commit. */
  private static final Duration SCHEMA_WAIT = Duration.ofSeconds(5);

  private static final class OnlyTried extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** An enabled foreign key, and whether some caller may see the table that holds it. */
  public record Child(StoredTable table, String name, boolean visible) {}

  /** A table that does not exist has none, as in the Hive Metastore. */
  public SQLAllTableConstraints of(TableKey table) {
    return select(named(table));
  }

  /** Without the foreign keys to tables that the caller may not see. */
  public SQLAllTableConstraints of(Caller caller, TableKey table) {
    SQLAllTableConstraints all = of(table);
    all.setForeignKeys(visible(caller, all.getForeignKeys()));
    return all;
  }

  /** The foreign keys of which the caller may see both tables. */
  public List<SQLForeignKey> visible(Caller caller, List<SQLForeignKey> keys) {
    Map<DatabaseKey, VisibleObjects> byDatabase = new HashMap<>();
    Predicate<TableKey> sees =
        table ->
            byDatabase
                .computeIfAbsent(table.database(), it -> access.visibleObjects(caller, it))
                .has(table);
    return keys.stream()
        .filter(
            key ->
                sees.test(
                    TableKey.of(key.getCatName(), key.getFktable_db(), key.getFktable_name())))
        .filter(
            key ->
                sees.test(
                    TableKey.of(key.getCatName(), key.getPktable_db(), key.getPktable_name())))
        .toList();
  }

  /** The constraints cannot change while the caller holds the table's exclusive lock. */
  public SQLAllTableConstraints of(Transaction transaction, long tableId) {
    return ThriftConstraints.write(
        ConstraintStore.shown(transaction, SqlFragment.equal("t.id", tableId)));
  }

  /**
   * The enabled constraints of an Iceberg table, in the names that one of its versions gives their
   * fields. It reads metadata files if their field ids are not known yet.
   */
  public SQLAllTableConstraints onRows(Caller reader, long tableId, TableMetadata version) {
    return bound(reader, tableId, version, Constraints::isEnabled);
  }

  /** The same, but reads no file: a constraint whose field ids are unknown keeps its names. */
  public SQLAllTableConstraints onRows(
      Transaction transaction, long tableId, TableMetadata version) {
    return restate(bindings(transaction, tableId, Constraints::isEnabled), version);
  }

  /** As {@link #onRows}, for the constraints with these names, whether enabled or not. */
  public List<RowConstraint> chosen(
      Caller reader, long tableId, TableMetadata version, Predicate<String> names) {
    return RowConstraint.split(bound(reader, tableId, version, it -> names.test(it.name())));
  }

  /** The same, but reads no file. */
  public List<RowConstraint> chosen(
      Transaction transaction, long tableId, TableMetadata version, Predicate<String> names) {
    return RowConstraint.split(
        restate(bindings(transaction, tableId, it -> names.test(it.name())), version));
  }

  /** The table that a foreign key points at, for a caller who is about to look up keys in it. */
  public StoredTable parent(Caller caller, long childId, RowConstraint foreignKey) {
    TableKey key = requireNonNull(foreignKey.parent()).table();
    return postgres.snapshot(
        transaction -> {
          StoredTable parent = tables.require(transaction, key, RowLock.NONE);
          // The denial is kept with the statement, for readers who may not know the parent.
          if (parent.id() != childId
              && !access.allows(transaction, caller, Permission.SELECT, key)) {
            throw Access.denial(caller, "SELECT on the table that a foreign key references");
          }
          return parent;
        });
  }

  /** Whether permissions apply to the caller, and so to others who read its errors. */
  public boolean mayHideTables(Caller caller) {
    return access.checks(caller);
  }

  /** The enabled foreign keys that point at the table. */
  public List<Child> children(Transaction transaction, Caller caller, long tableId) {
    SqlFragment inbound =
        SqlFragment.equal("k.referenced_table_id", tableId).and(SqlFragment.of("k.enabled"));
    return Constraint.group(ConstraintStore.select(transaction, inbound)).stream()
        .map(
            key ->
                new Child(
                    tables.require(transaction, key.table(), RowLock.NONE),
                    key.name(),
                    access.allows(transaction, caller, Permission.SEE, key.table())))
        .toList();
  }

  private SQLAllTableConstraints bound(
      Caller reader, long tableId, TableMetadata version, Predicate<Constraint> wanted) {
    List<Binding> bindings = postgres.snapshot(it -> bindings(it, tableId, wanted));
    for (int tried = 0; tried < 2 && unbound(bindings).isPresent(); tried++) {
      pending.settle(tableId, reader);
      bindings = postgres.snapshot(it -> bindings(it, tableId, wanted));
    }
    Optional<Constraint> unbound = unbound(bindings);
    if (unbound.isPresent()) {
      String fault =
          "names columns that have changed, and the metadata file that would tell how is gone.";
      throw unbound.get().invalid(fault + " Drop the constraint and add it again");
    }
    return restate(bindings, version);
  }

  /** The foreign keys that match every name which the request gives. */
  public List<SQLForeignKey> foreignKeys(ForeignKeysRequest request) {
    return select(
            SqlFragment.of("k.referenced_table_id IS NOT NULL")
                .and(SqlFragment.named("c.name", Names.catalog(request.getCatName())))
                .and(SqlFragment.named("pd.name", request.getParent_db_name()))
                .and(SqlFragment.named("pt.name", request.getParent_tbl_name()))
                .and(SqlFragment.named("d.name", request.getForeign_db_name()))
                .and(SqlFragment.named("t.name", request.getForeign_tbl_name())))
        .getForeignKeys();
  }

  public void add(Caller caller, SQLAllTableConstraints sent) {
    postgres.execute(prepareAdd(caller, sent));
  }

  /** Fails as {@link #add} would, but adds nothing. */
  public void tryAdding(Caller caller, SQLAllTableConstraints sent) {
    Consumer<Transaction> addition = prepareAdd(caller, sent);
    try {
      postgres.execute(
          transaction -> {
            addition.accept(transaction);
            throw new OnlyTried();
          });
    } catch (OnlyTried e) {
      // The transaction has been rolled back.
    }
  }

  /** Call it outside any transaction, and run the result in the caller's transaction. */
  public Consumer<Transaction> prepareAdd(Caller caller, SQLAllTableConstraints sent) {
    List<Constraint> additions =
        Constraint.group(ThriftConstraints.read(sent, Names.DEFAULT_CATALOG));
    additions.stream()
        .filter(constraint -> constraint.kind() == ConstraintKind.FOREIGN_KEY)
        .map(key -> key.references().get(0).table())
        .distinct()
        .forEach(parent -> pending.catchUp(named(parent), SCHEMA_WAIT));
    Map<TableKey, RowLock> locks = tablesLocked(sent);
    return transaction -> {
      if (locks.size() > 1) {
        tables.lock(transaction, locks);
      }
      Map<TableKey, ConstraintRules> rules = new HashMap<>();
      for (Constraint constraint : additions) {
        rules.computeIfAbsent(
            constraint.table(), key -> rules(transaction, key, RowLock.EXCLUSIVE));
      }
      rules.keySet().forEach(key -> access.require(transaction, caller, Permission.ALTER, key));
      events.record(transaction, caller, insert(transaction, caller, additions, rules));
    };
  }

  /** The locks that adding the constraints takes, for a caller who locks other tables too. */
  public static Map<TableKey, RowLock> tablesLocked(SQLAllTableConstraints sent) {
    Map<TableKey, RowLock> locks = tablesReferenced(Names.DEFAULT_CATALOG, sent);
    ThriftConstraints.read(sent, Names.DEFAULT_CATALOG)
        .forEach(row -> locks.put(row.table(), RowLock.EXCLUSIVE));
    return locks;
  }

  /** The locks on the tables that the foreign keys point at. */
  public static Map<TableKey, RowLock> tablesReferenced(
      String catalog, SQLAllTableConstraints sent) {
    Map<TableKey, RowLock> locks = new HashMap<>();
    if (sent.getForeignKeysSize() > 0) {
      for (ConstraintRow row : ThriftConstraints.read(sent, catalog)) {
        if (row.reference() != null) {
          locks.put(row.reference().table(), RowLock.SHARED);
        }
      }
    }
    return locks;
  }

  public List<Event> addToNewTable(
      Transaction transaction, Caller caller, StoredTable table, SQLAllTableConstraints sent) {
    List<Constraint> additions =
        Constraint.group(ThriftConstraints.read(sent, table.key().catalog()));
    for (Constraint constraint : additions) {
      if (!constraint.table().equals(table.key())) {
        throw constraint.invalid("came with the creation of another table, " + table.key());
      }
    }
    Map<TableKey, ConstraintRules> rules = new HashMap<>();
    rules.put(table.key(), new ConstraintRules(table, List.of()));
    return insert(transaction, caller, additions, rules);
  }

  /** Dropping a key drops the foreign keys that point at it. */
  public void drop(Caller caller, TableKey key, @Nullable String sentName) {
    String name = Names.normalize(sentName, "constraint");
    postgres.execute(
        transaction -> {
          StoredTable table =
              tables.require(transaction, key, RowLock.EXCLUSIVE, Failure.INVALID_OBJECT);
          access.require(transaction, caller, Permission.ALTER, key);
          List<Removal> removed = ConstraintStore.delete(transaction, table.id(), List.of(name));
          if (removed.isEmpty()) {
            removed = dropThroughParent(transaction, caller, table, name);
          }
          if (removed.isEmpty()) {
            throw Failure.INVALID_OBJECT.because(
                "The constraint %s does not exist on table %s", name, key);
          }
          events.record(transaction, caller, Removal.events(removed));
        });
  }

  /** Drops other tables' foreign keys to tables that are about to be dropped. */
  public List<Event> release(Transaction transaction, List<Long> tableIds) {
    return Removal.events(ConstraintStore.deleteReferencesTo(transaction, tableIds));
  }

  private List<Event> insert(
      Transaction transaction,
      Caller caller,
      List<Constraint> sent,
      Map<TableKey, ConstraintRules> rules) {
    if (sent.isEmpty()) {
      return List.of();
    }
    List<Addition> additions = new ArrayList<>();
    List<ConstraintRow> rows = new ArrayList<>();
    for (Constraint constraint : sent) {
      ConstraintRules parent =
          constraint.kind() != ConstraintKind.FOREIGN_KEY
              ? null
              : rules.computeIfAbsent(
                  constraint.references().get(0).table(),
                  key -> rules(transaction, key, RowLock.SHARED));
      if (parent != null) {
        // An enabled key reads the parent's rows, and keeps statements from removing them.
        Permission needed =
            constraint.first().flags().enable() ? Permission.SELECT : Permission.SEE;
        access.require(transaction, caller, needed, parent.table().key());
      }
      ConstraintRules own = requireNonNull(rules.get(constraint.table()));
      Constraint admitted = own.admit(constraint, parent);
      additions.add(new Addition(admitted, own.table(), parent == null ? null : parent.table()));
      rows.addAll(admitted.rows());
    }
    ConstraintStore.insert(transaction, additions);
    return Event.addConstraints(ThriftConstraints.write(rows));
  }

  /** Hive's {@code ObjectStore.dropConstraint} also finds a foreign key by its parent table. */
  private List<Removal> dropThroughParent(
      Transaction transaction, Caller caller, StoredTable parent, String name) {
    SqlFragment inbound = SqlFragment.equal("k.referenced_table_id", parent.id());
    List<TableKey> holders =
        ConstraintStore.select(transaction, inbound.and(SqlFragment.named("k.name", name))).stream()
            .map(ConstraintRow::table)
            .distinct()
            .filter(holder -> access.allows(transaction, caller, Permission.SEE, holder))
            .toList();
    if (holders.size() > 1) {
      throw Failure.REFUSED.because(
          "Each of %s has a foreign key named %s: drop it from the table that holds it",
          holders, name);
    }
    return holders.stream()
        .findFirst()
        .flatMap(holder -> tables.find(transaction, holder, RowLock.NONE))
        .map(holder -> ConstraintStore.deleteReference(transaction, holder.id(), name, parent.id()))
        .orElse(List.of());
  }

  private ConstraintRules rules(Transaction transaction, TableKey key, RowLock lock) {
    StoredTable table = tables.require(transaction, key, lock, Failure.INVALID_OBJECT);
    return new ConstraintRules(table, BindingStore.of(transaction, table.id()));
  }

  private SQLAllTableConstraints select(SqlFragment where) {
    pending.catchUp(where, SCHEMA_WAIT);
    return ThriftConstraints.write(
        postgres.autocommit(transaction -> ConstraintStore.shown(transaction, where)));
  }

  private static List<Binding> bindings(
      Transaction transaction, long tableId, Predicate<Constraint> wanted) {
    return BindingStore.of(transaction, tableId).stream()
        .filter(binding -> wanted.test(binding.constraint()))
        .toList();
  }

  private static boolean isEnabled(Constraint constraint) {
    return constraint.first().flags().enable();
  }

  private static Optional<Constraint> unbound(List<Binding> bindings) {
    return bindings.stream().filter(it -> it.fields() == null).map(Binding::constraint).findFirst();
  }

  private static SQLAllTableConstraints restate(List<Binding> bindings, TableMetadata version) {
    List<ConstraintRow> rows = new ArrayList<>();
    if (!bindings.isEmpty()) {
      FieldIds schema = FieldIds.of(version);
      for (Binding binding : bindings) {
        FieldIds before = requireNonNullElse(binding.fields(), schema);
        binding.constraint().following(before, schema).ifPresent(it -> rows.addAll(it.rows()));
      }
    }
    rows.replaceAll(row -> row.withOnlyEnable(row.flags().enable()));
    return ThriftConstraints.write(rows);
  }

  private static SqlFragment named(TableKey table) {
    return SqlFragment.named("c.name", table.catalog())
        .and(SqlFragment.named("d.name", table.database().name()))
        .and(SqlFragment.named("t.name", table.name()));
  }
}

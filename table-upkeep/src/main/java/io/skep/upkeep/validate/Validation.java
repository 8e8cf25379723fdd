package io.skep.upkeep.validate;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.skep.copy.commit.OvertakenException;
import io.skep.copy.history.TargetTable;
import io.skep.copy.key.KeyedTables;
import io.skep.copy.queue.JobReport;
import io.skep.core.catalog.constraint.ConstraintKind;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.catalog.constraint.RowConstraint;
import io.skep.core.catalog.constraint.ValidationStore;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Failure;
import io.skep.core.model.TableKey;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.Transaction;
import io.skep.iceberg.CommitHook;
import io.skep.iceberg.MetadataVersion;
import io.skep.iceberg.TableChange;
import io.skep.upkeep.alter.PrimaryKeys;
import io.skep.upkeep.job.JobContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.BaseTable;
import org.jspecify.annotations.Nullable;

/**
 * One try at a validation. It reads with no lock, and then sets the flags in a commit that holds
 * the table and its parents at the versions that were read. It throws an OvertakenException if
 * their columns, names or constraints change meanwhile.
 */
final class Validation implements CommitHook {
  private final JobContext context;
  private final Constraints constraints;
  private final TargetTable target;
  private final StoredTable stored;
  private final @Nullable String name;
  private final @Nullable SQLAllTableConstraints added;
  private final KeyedTables tables;
  private final List<RowConstraint> chosen;
  private final TableScanner scanner;
  private Optional<String> notice = Optional.empty();

  /** With neither a name nor constraints to add, it reports on all of the table's. */
  Validation(
      JobContext context,
      Constraints constraints,
      StoredTable stored,
      @Nullable String name,
      @Nullable SQLAllTableConstraints added) {
    this.context = context;
    this.constraints = constraints;
    this.target = context.target();
    this.stored = stored;
    this.name = name;
    this.added = added;
    this.tables = new KeyedTables(target, stored);
    this.chosen =
        added != null
            ? RowConstraint.split(added).stream().filter(RowConstraint::validated).toList()
            : constraints.chosen(
                target.caller(),
                stored.id(),
                tables.own().metadata(),
                it -> name == null || name.equals(it));
    if (name != null && chosen.isEmpty()) {
      throw Failure.INVALID_OBJECT.because(
          "The constraint %s does not exist on table %s", name, stored.key());
    }
    this.scanner = new TableScanner(context, tables, chosen);
  }

  void run() {
    catchUp();
    List<TableChange> changes = new ArrayList<>(tables.holdOthers(tables::advanceUnaltered));
    changes.add(
        TableChange.of(
            () -> tables.findUnderSameName(stored),
            target.io(),
            table -> stage((BaseTable) table)));
    context.commit(changes, this);
  }

  @Override
  public Map<TableKey, RowLock> locks() {
    return added == null ? Map.of() : Constraints.tablesLocked(added);
  }

  @Override
  public Consumer<Transaction> prepare(List<MetadataVersion> next) {
    Consumer<Transaction> change =
        added == null ? this::setFlags : constraints.prepareAdd(target.caller(), added);
    return change.andThen(transaction -> context.succeed(transaction, report()));
  }

  private void stage(BaseTable table) {
    tables.advanceUnaltered(stored.id(), table.operations().current());
    catchUp();
    List<String> key = added == null ? validPrimaryKey() : PrimaryKeys.columnsIn(added);
    if (!key.isEmpty()) {
      notice = PrimaryKeys.declare(table, key, context::check, column -> {});
    }
  }

  private List<String> validPrimaryKey() {
    return scanner.findings().stream()
        .filter(
            it ->
                it.holds()
                    && it.constraint.enabled()
                    && it.constraint.kind() == ConstraintKind.PRIMARY_KEY)
        .flatMap(it -> it.constraint.columns().stream())
        .toList();
  }

  /** Only VALIDATE TABLE goes on past a constraint that is false. */
  private void catchUp() {
    scanner.catchUp();
    Optional<Finding> broken = scanner.findings().stream().filter(it -> !it.holds()).findFirst();
    if (broken.isEmpty() || (name == null && added == null)) {
      return;
    }
    if (added == null) {
      // A client may have claimed the flag when it added the constraint.
      target.write(
          transaction -> {
            target.lock(transaction);
            setFlags(transaction);
          });
    }
    throw broken.get().failure(stored.key());
  }

  private void setFlags(Transaction transaction) {
    Set<String> names = chosen.stream().map(RowConstraint::name).collect(toSet());
    if (!constraints
        .chosen(transaction, stored.id(), tables.own().metadata(), names::contains)
        .equals(chosen)) {
      throw OvertakenException.byChange();
    }
    ValidationStore.set(
        transaction,
        stored.id(),
        scanner.findings().stream()
            .filter(it -> it.obstacle == null)
            .collect(toMap(it -> it.constraint.name(), Finding::holds)));
  }

  private JobReport report() {
    List<Finding> findings = scanner.findings();
    long holding = findings.stream().filter(Finding::holds).count();
    String summary = "Constraints found valid: %d of %d.".formatted(holding, findings.size());
    return new JobReport(
        summary,
        Finding.COLUMNS,
        findings.stream()
            .map(
                it ->
                    it.toRow(
                        it.constraint.kind() == ConstraintKind.PRIMARY_KEY
                            ? notice.orElse(null)
                            : null))
            .toList(),
        holding == findings.size() ? null : summary);
  }
}

package io.skep.iceberg;

import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.Permission;
import io.skep.core.catalog.constraint.RowChange;
import io.skep.core.catalog.database.DatabaseStore;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.lock.EngineTurnStore;
import io.skep.core.lock.Locks;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.Hints;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Names;
import io.skep.core.model.Settings;
import io.skep.core.model.TableKey;
import io.skep.core.operations.AlterTable;
import io.skep.core.operations.CreateTable;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.RowLock;
import io.skep.core.postgres.Transaction;
import io.skep.core.storage.FileChanges;
import io.skep.core.storage.Warehouse;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.CreateTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/**
 * The commit protocol: write the new metadata files, take the lock that Thrift writers take, and
 * swap the pointers in one transaction if none has moved.
 *
 * <p>The first try holds the lock only inside its transaction. If another writer gets ahead, the
 * next try queues for the lock before it reads, so that it cannot starve.
 */
record Commits(
    Settings settings,
    Postgres postgres,
    Warehouse warehouse,
    Access access,
    DatabaseStore databases,
    Tables tables,
    Locks locks,
    MetadataFiles files,
    CreateTable createTable,
    AlterTable alterTable) {
  /** The counts come from the snapshot, so the core must not count the files in the directory. */
  static final Hints OWN_STATISTICS = Hints.NONE.with(Hints.KEEP_STATISTICS, "true");

  /** One table's part in one try. */
  private sealed interface Step {
    TableKey key();

    MetadataVersion next();

    default boolean changes() {
      return true;
    }
  }

  private record Insert(TableKey key, MetadataVersion next, CreateTableRequest request)
      implements Step {}

  private record Swap(StoredTable stored, MetadataVersion base, MetadataVersion next)
      implements Step {
    @Override
    public TableKey key() {
      return stored.key();
    }

    /** In a commit to several tables, one may have requirements but no updates. */
    @Override
    public boolean changes() {
      return !base.pointer().equals(next.pointer());
    }

    RowChange rows() {
      return base.metadata() instanceof Metadata.OfTable
          ? RowChange.between(base.table(), next.table())
          : RowChange.NONE;
    }

    Table applyTo(StoredTable table) {
      Table definition = table.copy();
      next.metadata().advance(definition, base.metadata(), next.pointer());
      return definition;
    }
  }

  /** Rolls back a try that another writer got ahead of. */
  private static final class Overtaken extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  List<MetadataVersion> commit(
      Caller caller, List<TableChange> changes, CommitHook extra, RetryPolicy retries) {
    List<TableKey> keys = List.of();
    String subject = "";
    for (int tried = 0; tried < retries.tries(); tried++) {
      try (TableLock lock = tried == 0 ? null : queue(caller, keys, subject, retries);
          Reservation memory = Reservation.current().part("The commit")) {
        List<Step> steps = changes.stream().map(change -> plan(caller, change)).toList();
        keys = steps.stream().map(Step::key).toList();
        subject = subjectOf(steps);
        List<MetadataVersion> next = steps.stream().map(Step::next).toList();
        if (steps.stream().anyMatch(Step::changes) || !extra.equals(CommitHook.NONE)) {
          publish(caller, steps, lock, extra, extra.prepare(next));
        }
        memory.shrinkTo(next.stream().mapToLong(it -> it.footprint().held()).sum());
        memory.keep();
        return next;
      } catch (Overtaken e) {
        // The change may still apply to the newer version.
      }
    }
    throw new CommitFailedException("Other writers kept changing %s", subject);
  }

  /**
   * What messages call the commit's tables. Those that it only holds come first, and are not named,
   * since the user may have no right to see them.
   */
  private static String subjectOf(List<Step> steps) {
    List<String> named =
        IntStream.range(0, steps.size())
            .filter(at -> at == steps.size() - 1 || steps.get(at).changes())
            .mapToObj(at -> steps.get(at).key().toString())
            .sorted()
            .toList();
    return String.join(", ", named) + (named.size() < steps.size() ? " or a related table" : "");
  }

  void checkRights(Caller caller, TableChange.Create create) {
    planInsert(caller, create);
  }

  void giveTurn(TableKey key) {
    EngineTurnStore.grant(postgres, key);
  }

  private TableLock queue(Caller caller, List<TableKey> keys, String subject, RetryPolicy retries) {
    try {
      return TableLock.acquire(postgres, settings, caller, keys, subject, retries.whileWaiting());
    } catch (MetastoreException e) {
      throw e.failure() == Failure.NO_SUCH_LOCK ? new Overtaken() : e;
    }
  }

  /** Checks the caller's rights, since the metadata file is written before the core sees it. */
  private Step plan(Caller caller, TableChange change) {
    return change instanceof TableChange.Create create
        ? planInsert(caller, create)
        : planSwap(caller, (TableChange.Update) change);
  }

  private Step planInsert(Caller caller, TableChange.Create create) {
    Names.checkNew(create.key().name(), "table", Failure.INVALID_OBJECT);
    MetadataVersion first = files.name(create.first(), null);
    Reservation.charge(first.footprint().held());
    CreateTableRequest request =
        new CreateTableRequest(first.metadata().define(create.key(), caller, first.pointer()));
    create.complete().accept(request);
    createTable.checkRights(caller, request.getTable());
    return new Insert(create.key(), first, request);
  }

  private Step planSwap(Caller caller, TableChange.Update update) {
    StoredTable stored = update.table().get();
    access.require(caller, Permission.WRITE, stored.key());
    MetadataVersion base = files.current(caller, stored, Footprint::changing);
    Optional<Metadata> next = update.next().apply(stored, base);
    next.ifPresent(
        it ->
            alterTable.checkProperties(
                caller, stored.key(), base.metadata().properties(), it.properties()));
    Swap swap = new Swap(stored, base, next.map(it -> files.name(it, base)).orElse(base));
    Reservation.charge(Math.max(0, swap.next().footprint().held() - base.footprint().held()));
    if (next.isPresent()
        && !warehouse.qualify(next.get().location()).equals(stored.location())
        && access.checks(caller)) {
      alterTable.checkRights(caller, stored, swap.applyTo(stored));
    }
    return swap;
  }

  private void publish(
      Caller caller,
      List<Step> steps,
      @Nullable TableLock lock,
      CommitHook hook,
      Consumer<Transaction> extra) {
    List<Runnable> undo = new ArrayList<>();
    List<Runnable> afterCommit = new ArrayList<>();
    try {
      for (Step step : steps.stream().filter(Step::changes).toList()) {
        Runnable discard =
            step instanceof Swap
                ? () -> files.discard(caller, step.next())
                : () -> files.discardFirst(caller, step.next());
        MetadataFiles.Written written = write(caller, step, discard);
        undo.add(discard);
        if (step instanceof Swap swap) {
          afterCommit.add(() -> files.supersede(caller, swap.stored(), swap.base(), written));
        }
      }
      warehouse.execute(
          caller,
          (transaction, directories) -> {
            Map<TableKey, StoredTable> locked = lockRows(transaction, steps, hook.locks());
            requireLock(transaction, caller, steps, lock);
            if (!hook.stillApplies(transaction)) {
              throw new Overtaken();
            }
            steps.stream()
                .sorted(Comparator.comparing(Step::key))
                .forEach(
                    step ->
                        apply(
                            transaction, directories, caller, step, locked.get(step.key()), hook));
            extra.accept(transaction);
          });
    } catch (RuntimeException e) {
      if (!(e instanceof MetastoreException failure
          && failure.failure() == Failure.OUTCOME_UNKNOWN)) {
        undo.forEach(Runnable::run);
      }
      throw e;
    }
    if (lock != null) {
      lock.forget();
    }
    afterCommit.forEach(Runnable::run);
  }

  /** A write that storage broke off may have left a new table's directory. */
  private MetadataFiles.Written write(Caller caller, Step step, Runnable discard) {
    try {
      return files.write(caller, step.next());
    } catch (MetastoreException e) {
      if (e.failure() == Failure.UNAVAILABLE) {
        discard.run();
      }
      throw e;
    }
  }

  /** Locks in the order of {@link RowLock}, and returns the tables that exist. */
  private Map<TableKey, StoredTable> lockRows(
      Transaction transaction, List<Step> steps, Map<TableKey, RowLock> extraLocks) {
    Map<TableKey, RowLock> wanted = new TreeMap<>(extraLocks);
    for (Step step : steps) {
      if (step instanceof Swap) {
        wanted.put(step.key(), RowLock.EXCLUSIVE);
      } else if (steps.size() > 1) {
        databases.find(transaction, step.key().database(), RowLock.KEEP);
      }
    }
    Map<TableKey, StoredTable> locked = new HashMap<>();
    wanted.forEach(
        (key, lock) -> tables.find(transaction, key, lock).ifPresent(it -> locked.put(key, it)));
    return locked;
  }

  private void requireLock(
      Transaction transaction, Caller caller, List<Step> steps, @Nullable TableLock lock) {
    List<TableKey> keys = steps.stream().map(Step::key).toList();
    // The name of a new table needs no lock: only one row can have it.
    boolean locked =
        lock != null
            ? lock.releaseOnCommit(transaction, keys)
            : steps.stream().allMatch(Insert.class::isInstance)
                || TableLock.holdIfFree(transaction, locks, caller, keys);
    if (!locked) {
      throw new Overtaken();
    }
  }

  private void apply(
      Transaction transaction,
      FileChanges directories,
      Caller caller,
      Step step,
      @Nullable StoredTable now,
      CommitHook hook) {
    if (step instanceof Insert insert) {
      insert(transaction, directories, caller, insert.key(), insert.request());
      requireWritten(caller, step);
      return;
    }
    Swap swap = (Swap) step;
    if (now == null || now.id() != swap.stored().id() || !swap.base().isCurrentIn(now)) {
      throw new Overtaken();
    }
    if (swap.changes()) {
      RowChange rows = hook.checksRows() ? swap.rows().asChecked() : swap.rows();
      alterTable.alter(
          transaction, directories, caller, swap.key(), swap.applyTo(now), OWN_STATISTICS, rows);
      if (!swap.next().metadata().directory().equals(swap.base().metadata().directory())) {
        requireWritten(caller, step);
      }
    }
  }

  /**
   * Until this transaction claimed the file's directory, dropping a table whose location contains
   * it could have deleted the file. The next try writes it again.
   */
  private void requireWritten(Caller caller, Step step) {
    if (!warehouse.exists(caller, step.next().pointer())) {
      throw new Overtaken();
    }
  }

  /** Checks the database first, since the core reports a missing one as a bad definition. */
  void insert(
      Transaction transaction,
      FileChanges directories,
      Caller caller,
      TableKey key,
      CreateTableRequest request) {
    databases.require(transaction, key.database(), RowLock.KEEP, Failure.UNKNOWN_DATABASE);
    createTable.create(transaction, directories, caller, request);
  }
}

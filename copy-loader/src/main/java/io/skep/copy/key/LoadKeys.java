package io.skep.copy.key;

import static java.util.Objects.requireNonNull;

import io.skep.copy.commit.KeyRecheck;
import io.skep.copy.commit.OvertakenException;
import io.skep.copy.history.TargetTable;
import io.skep.copy.key.StoredRows.LiveFile;
import io.skep.copy.pipeline.KeyCheck;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.pipeline.Resources;
import io.skep.core.catalog.constraint.RowConstraint;
import io.skep.core.catalog.table.StoredTable;
import io.skep.iceberg.TableChange;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expression;
import org.jspecify.annotations.Nullable;

/**
 * The enabled keys of one try at a load. It remembers which files the load's rows were compared
 * with, so that the commit has to read only what other writers have changed since.
 */
public final class LoadKeys implements KeyRecheck {
  /** The files of a key's target that could match the load's rows, in one version. */
  private record Compared(Expression filter, StoredRows version, Set<LiveFile> files) {}

  private final KeyedTables tables;
  private final KeyAudit audit;
  private final List<Key> keys;
  private final IdentityHashMap<Key, Compared> compared = new IdentityHashMap<>();

  private LoadKeys(KeyedTables tables, List<Key> keys, Resources resources, Progress progress) {
    this.tables = tables;
    this.keys = keys;
    this.audit = new KeyAudit(tables, resources, progress, false);
  }

  /**
   * Null if the table has no enabled key. Refuses one that cannot be checked.
   *
   * @param evolved the table with the columns that the load will commit, if it changes any
   */
  public static @Nullable LoadKeys of(
      TargetTable target,
      StoredTable stored,
      @Nullable TableMetadata evolved,
      SQLAllTableConstraints enabled,
      Resources resources,
      Progress progress) {
    List<RowConstraint> declared =
        RowConstraint.split(enabled).stream().filter(it -> it.kind().isComposite()).toList();
    if (declared.isEmpty()) {
      return null;
    }
    KeyedTables tables = new KeyedTables(target, stored);
    if (evolved != null) {
      tables.advance(stored.id(), evolved);
    }
    return new LoadKeys(
        tables, declared.stream().map(tables::resolve).toList(), resources, progress);
  }

  /** For a load that runs here, and so can reject single rows. */
  public KeyCheck beforeWriting() {
    return new StagedKeys(keys, audit, this::lookUp);
  }

  /** Whether the keys hold in files that were written without regard to them. */
  public boolean holdIn(List<DataFile> written) {
    return keys.stream().allMatch(key -> holds(key, written, filter -> lookUp(key, filter)));
  }

  @Override
  public void recheck(TableMetadata base, List<DataFile> written) {
    recheck(tables.ownId(), base, written);
  }

  @Override
  public List<TableChange> holdParents(List<DataFile> written) {
    return tables.holdOthers((id, version) -> recheck(id, version, written));
  }

  private void recheck(long tableId, TableMetadata version, List<DataFile> written) {
    tables.advanceUnaltered(tableId, version);
    if (!keys.stream().allMatch(key -> key.targetId() != tableId || stillHolds(key, written))) {
      throw OvertakenException.byRival();
    }
  }

  /** Only new rows can break a unique key, and only lost ones a foreign key. */
  private boolean stillHolds(Key key, List<DataFile> written) {
    Compared before = requireNonNull(compared.get(key));
    if (before.version().isSameAs(tables.rows(key.targetId()))) {
      return true;
    }
    List<FileScanTask> now = lookUp(key, before.filter());
    if (key.isForeign()) {
      return LiveFile.of(now).containsAll(before.files()) || holds(key, written, filter -> now);
    }
    List<FileScanTask> added = StoredRows.without(now, before.files());
    return added.isEmpty() || holds(key, written, filter -> added);
  }

  private boolean holds(
      Key key, List<DataFile> written, Function<Expression, List<FileScanTask>> stored) {
    List<FileScanTask> own = written.stream().map(tables.own()::taskOf).toList();
    List<FileScanTask> parents = key.isForeign() && tables.isOwn(key.targetId()) ? own : List.of();
    Violations found = new Violations();
    audit.check(
        key,
        own,
        filter -> Stream.concat(stored.apply(filter).stream(), parents.stream()).toList(),
        found);
    return found.rows() == 0;
  }

  private List<FileScanTask> lookUp(Key key, Expression filter) {
    StoredRows version = tables.rows(key.targetId());
    List<FileScanTask> files = version.files(filter);
    compared.put(key, new Compared(filter, version, LiveFile.of(files)));
    return files;
  }
}

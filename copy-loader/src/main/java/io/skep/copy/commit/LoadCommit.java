package io.skep.copy.commit;

import static java.util.stream.Collectors.groupingBy;

import io.skep.copy.history.HistoryEntry;
import io.skep.copy.history.LoadFileStore;
import io.skep.copy.history.LoadedPart;
import io.skep.copy.history.MovedFiles;
import io.skep.copy.history.Origin;
import io.skep.copy.history.TargetTable;
import io.skep.copy.infer.Evolution;
import io.skep.copy.pipeline.FileOutcome;
import io.skep.copy.pipeline.LoadResult;
import io.skep.copy.queue.LoadAttempt;
import io.skep.copy.queue.LoadStore;
import io.skep.copy.reject.RejectStore;
import io.skep.core.postgres.Transaction;
import io.skep.iceberg.TableChange;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Publishes what a load wrote: its snapshot, history, errors and result, in one transaction. */
public record LoadCommit(
    TargetTable target,
    LoadAttempt attempt,
    Origin origin,
    LoadPlan plan,
    Evolution evolution,
    @Nullable KeyRecheck keys,
    LoadResult result,
    List<HistoryEntry> files)
    implements SnapshotCommit.Change {
  /** Throws OvertakenException if the load must start over, and nothing was committed. */
  public void run() {
    if (result.dataFiles().isEmpty()) {
      target.write(this::commitWithoutSnapshot);
      return;
    }
    new SnapshotCommit(
            target,
            attempt,
            plan.lineage(),
            result.dataFiles().stream().map(DataFile::location).toList(),
            loaded(files))
        .run(this);
  }

  @Override
  public AppendFiles update(Table table, TableMetadata base) {
    if (!plan.fits(base)) {
      throw OvertakenException.byChange();
    }
    // A column that was added and dropped meanwhile has used up an id that the files have.
    if (!evolution.isEmpty() && base.lastColumnId() != plan.table().lastColumnId()) {
      throw OvertakenException.byChange();
    }
    evolution.applyTo(table);
    if (keys != null) {
      keys.recheck(((HasTableOperations) table).operations().current(), result.dataFiles());
    }
    return append(table, origin, result);
  }

  static AppendFiles append(Table table, Origin origin, LoadResult result) {
    AppendFiles append = table.newAppend().set(Origin.PROPERTY, origin.uri());
    result.dataFiles().forEach(append::appendFile);
    return append;
  }

  /** The files that the snapshot itself names, for the history to be recovered from. */
  static List<HistoryEntry> loaded(List<HistoryEntry> files) {
    return files.stream()
        .filter(file -> file.hash() != null)
        .map(HistoryEntry::withoutError)
        .toList();
  }

  @Override
  public List<TableChange> heldTables() {
    return keys == null ? List.of() : keys.holdParents(result.dataFiles());
  }

  @Override
  public boolean checksRows() {
    return true;
  }

  @Override
  public void finish(Transaction transaction, long snapshotId) {
    requireUnchanged(transaction);
    requireNoRival(transaction);
    succeed(transaction, snapshotId);
  }

  @Override
  public void record(Transaction transaction, long commit) {
    target.history(plan.table()).add(transaction, commit, files);
    target.commits().setOrigin(transaction, commit, origin);
  }

  void commitWithoutSnapshot(Transaction transaction) {
    if (plan.dryRun() || result.files().isEmpty()) {
      succeed(transaction, null);
      return;
    }
    target.lock(transaction);
    succeed(transaction, null);
    long commit =
        target.commits().add(transaction, attempt.claim().load(), plan.table(), null, null);
    target.history(plan.table()).add(transaction, commit, files);
  }

  private void succeed(Transaction transaction, @Nullable Long snapshotId) {
    UUID load = attempt.claim().load();
    LoadStore.succeed(transaction, attempt, plan.result(load, result, snapshotId));
    LoadStore.addErrors(transaction, load, result.errors());
    new RejectStore(load).add(transaction, result.files());
  }

  /** The constraints must be as planned, and the loads that made it skip files must stand. */
  private void requireUnchanged(Transaction transaction) {
    if (!target.rowConstraints(transaction, plan.table()).equals(plan.constraints())
        || (plan.selection().reliesOnHistory()
            && !target.commits().stillStands(transaction, plan.lineage()))) {
      throw OvertakenException.byChange();
    }
  }

  /** Checks that no concurrent load has taken these files, under these names or others. */
  private void requireNoRival(Transaction transaction) {
    LoadFileStore history = target.history(plan.table());
    if (plan.force() || history.isEmpty(transaction)) {
      return;
    }
    if (history.unknownLoad(transaction).isPresent()) {
      throw OvertakenException.byChange();
    }

    List<String> uris = files.stream().map(HistoryEntry::uri).toList();
    Map<String, List<FileOutcome>> byHash =
        result.files().stream()
            .filter(it -> !it.skipped() && it.file().isReadToEnd())
            .collect(groupingBy(it -> Objects.requireNonNull(it.hash())));
    List<LoadedPart> parts = history.at(transaction, uris);
    if (!plan.selection().keepsOrigins(parts)) {
      throw OvertakenException.byChange();
    }
    if (parts.stream().anyMatch(this::isUnknownToPlan)
        || history.withHash(transaction, byHash.keySet()).stream()
            .filter(this::isUnknownToPlan)
            .anyMatch(
                part ->
                    byHash.getOrDefault(part.hash(), List.of()).stream()
                        .anyMatch(it -> MovedFiles.mayComeFrom(it.file(), part)))) {
      throw OvertakenException.byRival();
    }
  }

  private boolean isUnknownToPlan(LoadedPart part) {
    return part.counts() && part.hasRows() && !plan.selection().considered().contains(part.key());
  }
}

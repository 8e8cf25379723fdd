package io.skep.copy.job;

import io.skep.copy.commit.LoadCommit;
import io.skep.copy.commit.LoadPlan;
import io.skep.copy.commit.OvertakenException;
import io.skep.copy.history.CheckpointStore;
import io.skep.copy.history.CurrentVersion;
import io.skep.copy.history.FileHashes;
import io.skep.copy.history.FileSelector;
import io.skep.copy.history.HistoryEntry;
import io.skep.copy.history.Origin;
import io.skep.copy.history.RetrySelector;
import io.skep.copy.history.Selection;
import io.skep.copy.history.TargetTable;
import io.skep.copy.pipeline.LoadResult;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.queue.LoadAttempt;
import io.skep.copy.queue.LoadStatus;
import io.skep.copy.queue.LoadStore;
import io.skep.copy.source.ListedFiles;
import io.skep.copy.source.SourceFile;
import io.skep.copy.source.Sources;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.Option;
import io.skep.copy.write.DataFileOutput;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import io.skep.core.model.Settings;
import io.skep.iceberg.IcebergTables;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.LocationProvider;

/** Plans, writes and commits a load, and does so again if the table has moved on meanwhile. */
record CopyExecution(
    Settings settings,
    TargetTable target,
    LoadAttempt attempt,
    CopyStatement statement,
    Sources sources,
    ListedFiles listed,
    FileHashes hashes,
    Resources resources) {
  static final int MAX_TABLE_CHANGES = 5;

  void run() {
    if (statement.options().flag(Option.ASSUME_LOADED)) {
      assume();
      return;
    }
    Origin origin =
        new Origin(Sources.uriIn(statement, settings), attempt.claim().caller().userName());
    // Losing to a concurrent load is not counted, since each such loss leaves fewer to load.
    for (int changes = 0; changes < MAX_TABLE_CHANGES; ) {
      Reservation memory = resources.forMetadata();
      try (memory) {
        LoadPlan plan = plan();
        requireKnownHistory(plan);
        DataFileOutput output =
            DataFileOutput.inTable(target.io(), target.files(), plan.locations());
        LoadWriter writer =
            new LoadWriter(
                settings,
                attempt,
                attempt.claim().statements(),
                target.caller(),
                target.announce(),
                resources);
        EvolvingLoad.Written written =
            new EvolvingLoad(target, plan, statement, writer, output, attempt.progress(), resources)
                .run();
        LoadResult result = written.result().withUnread(plan.selection().setAside());
        List<HistoryEntry> entries = HistoryEntry.of(result, statement.options());
        try {
          new LoadCommit(
                  target,
                  attempt,
                  origin,
                  plan,
                  written.evolution(),
                  written.keys(),
                  result,
                  entries)
              .run();
          return;
        } catch (OvertakenException e) {
          output.discardAll();
          hashes.learn(result.files());
          changes += e.isByRival() ? 0 : 1;
        }
      }
    }
    throw CurrentVersion.keptChanging(target);
  }

  private LoadPlan plan() {
    CurrentVersion current = CurrentVersion.of(target, attempt::check);
    TableMetadata table = current.version().table();
    LocationProvider locations = IcebergTables.dataLocations(current.stored(), table);
    SQLAllTableConstraints constraints = target.rowConstraints(table);
    boolean force = statement.options().flag(Option.FORCE);
    return new LoadPlan(
        current.stored(),
        table,
        locations,
        constraints,
        current.lineage(),
        force ? Selection.ofAll(listed.files()) : select(table).settle(statement.options()),
        listed.notes(),
        force,
        statement.options().flag(Option.VALIDATE));
  }

  private Selection select(TableMetadata table) {
    attempt.lease().awaitSlot();
    UUID retried = attempt.claim().retried();
    if (retried != null) {
      return new RetrySelector(
              target, table, sources, statement, retried, attempt.progress(), resources.threads())
          .select();
    }
    return new FileSelector(target, table, sources, hashes, statement.options(), attempt.progress())
        .select(listed.files())
        .within(listed, statement.options());
  }

  /** Any file that the history lacks may have been in a load whose files are not known. */
  private void requireKnownHistory(LoadPlan plan) {
    if (plan.force() || plan.selection().toRead().isEmpty()) {
      return;
    }
    Optional<String> cause = target.read(target.history(plan.table())::unknownLoad);
    if (cause.isPresent()) {
      throw Failure.REFUSED.because(
          "%s has had loads that its history lacks, as after a restore or a register, so this one"
              + " might load files twice. %s. To settle it, run COPY INTO with ASSUME_LOADED true"
              + " on the files that are in the table already. FORCE true loads regardless",
          target.name(), cause.get());
    }
  }

  /** Records the files as loaded, and reads no row. */
  private void assume() {
    CurrentVersion current = CurrentVersion.of(target, attempt::check);
    TableMetadata table = current.version().table();
    if (table.currentSnapshot() == null) {
      throw Failure.REFUSED.because(
          "ASSUME_LOADED names files whose rows are in the table, and %s has no rows",
          target.name());
    }
    List<SourceFile> files =
        select(table).choices().stream()
            .filter(choice -> !choice.isLoaded())
            .map(Selection.Choice::file)
            .toList();
    attempt.expect(files);
    hashes.prepare(files, file -> List.of(file.size()));
    List<HistoryEntry> assumed =
        files.stream().map(file -> HistoryEntry.assumed(file, hashes.of(file))).toList();
    long all = listed.files().size() + listed.omitted();
    String note =
        "Recorded as loaded already, without loading them: %d of %d files."
            .formatted(assumed.size(), all);
    target.write(
        transaction -> {
          target.lock(transaction);
          LoadStore.succeed(
              transaction,
              attempt,
              new LoadStatus.Result(0, 0, 0, all, all, 0L, null, null, List.of(note)));
          Long head = current.lineage().head();
          if (head == null) {
            // The files then count for as long as the table descends from its present snapshot.
            UUID load = attempt.claim().load();
            head = target.commits().add(transaction, load, table, table.currentSnapshot(), null);
            CheckpointStore.save(transaction, target.id(), current.version(), head);
          }
          target.history(table).settle(transaction, head, assumed);
        });
  }
}

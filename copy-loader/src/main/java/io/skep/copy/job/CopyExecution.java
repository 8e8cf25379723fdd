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
import io.skep.copy.key.LoadKeys;
import io.skep.copy.pipeline.LoadPipeline;
import io.skep.copy.pipeline.LoadResult;
import io.skep.copy.pipeline.LoadSettings;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.queue.ClaimedLoad;
import io.skep.copy.queue.LoadAttempt;
import io.skep.copy.queue.LoadStatus;
import io.skep.copy.queue.LoadStore;
import io.skep.copy.remote.SparkLoader;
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
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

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
        LoadKeys keys =
            plan.selection().toRead().isEmpty()
                ? null
                : LoadKeys.of(
                    target, plan.stored(), plan.constraints(), resources, attempt.progress());
        LoadResult result = read(plan, keys, output).withUnread(plan.selection().setAside());
        List<HistoryEntry> entries = result.files().stream().map(HistoryEntry::of).toList();
        try {
          new LoadCommit(target, attempt, origin, plan, keys, result, entries).run();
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

  private LoadResult read(LoadPlan plan, @Nullable LoadKeys keys, DataFileOutput output) {
    List<SourceFile> files = plan.selection().toRead();
    attempt.lease().awaitSlot();
    attempt.check();
    attempt.expect(files);
    if (files.isEmpty()) {
      return new LoadResult(List.of(), List.of(), List.of(), List.of());
    }
    if (!SparkLoader.isChosen(settings, statement, files)
        || !files.stream().allMatch(SourceFile::isAtItsName)) {
      return readHere(plan, keys, output);
    }
    // A task sees only its own files, so the keys are checked in what the tasks have written.
    if (keys == null || !plan.dryRun()) {
      LoadResult result = readOnSpark(plan);
      if (keys == null || keys.holdIn(result.dataFiles())) {
        return result;
      }
    }
    return readHere(plan, keys, output)
        .withNote("This load ran on the server, since Spark cannot tell which rows break a key.");
  }

  private LoadResult readOnSpark(LoadPlan plan) {
    ClaimedLoad claim = attempt.claim();
    return new SparkLoader(
            settings,
            "Skep load " + claim.load(),
            claim.statements(),
            Sources.nameIn(statement),
            plan.table(),
            plan.constraints(),
            target.caller())
        .run(
            plan.selection().toRead(),
            plan.dryRun() ? null : plan.locations(),
            target.announce(),
            attempt.progress(),
            resources.scratch());
  }

  private LoadResult readHere(LoadPlan plan, @Nullable LoadKeys keys, DataFileOutput output) {
    LoadResult result =
        new LoadPipeline(
                statement,
                plan.table(),
                plan.constraints(),
                attempt.claim().caller(),
                Instant.now())
            .keeping(LoadSettings.keptBytes(settings))
            .holdingTo(keys == null ? null : keys.beforeWriting())
            .run(
                plan.selection().toRead(),
                plan.dryRun() ? null : output,
                attempt.progress(),
                resources);
    output.checkGiven(result.dataFiles());
    return result;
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

package io.skep.copy.commit;

import io.skep.copy.history.HistoryEntry;
import io.skep.copy.history.ManifestListHeader;
import io.skep.copy.history.Origin;
import io.skep.copy.history.RollbackDetector;
import io.skep.copy.history.Selection;
import io.skep.copy.history.TargetTable;
import io.skep.copy.history.TargetTables;
import io.skep.copy.infer.Evolution;
import io.skep.copy.pipeline.LoadResult;
import io.skep.copy.queue.ClaimedLoad;
import io.skep.copy.queue.LoadAttempt;
import io.skep.copy.queue.LoadStore;
import io.skep.copy.queue.UncommittedFileStore;
import io.skep.copy.source.ListedFiles;
import io.skep.copy.statement.CopyOptions;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.postgres.Transaction;
import io.skep.iceberg.DraftTable;
import io.skep.iceberg.MetadataVersion;
import io.skep.iceberg.RetryPolicy;
import io.skep.iceberg.TableChange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.io.FilenameUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.io.FileIO;

/**
 * Creates a table with its first load in one transaction, so that there are both or neither.
 *
 * @param caller whose rights are checked once more
 * @param copy the load as a COPY INTO, for a retry to build on
 * @param io announces each file that it creates
 * @param extra the other announced locations that the table keeps
 */
public record CreateCommit(
    TargetTables targets,
    LoadAttempt attempt,
    Caller caller,
    DraftTable table,
    String copy,
    CopyOptions options,
    FileIO io,
    Origin origin,
    ListedFiles listed,
    LoadResult result,
    List<String> extra) {
  public void run() {
    ClaimedLoad claim = attempt.claim();
    List<HistoryEntry> files = HistoryEntry.of(result, options);
    ManifestListHeader.Writer header = new ManifestListHeader.Writer(io);
    TableChange creation =
        table.createWith(
            header,
            staged -> {
              if (!result.dataFiles().isEmpty()) {
                SnapshotCommit.commitAsLoad(
                    staged,
                    LoadCommit.append(staged, origin, result),
                    claim,
                    header,
                    LoadCommit.loaded(files));
              }
            });
    targets
        .tables()
        .commit(
            caller,
            List.of(creation),
            versions -> prepare(versions.get(0), files),
            RetryPolicy.ofJob(attempt::check));
  }

  private Consumer<Transaction> prepare(MetadataVersion version, List<HistoryEntry> files) {
    ClaimedLoad claim = attempt.claim();
    targets.uncommitted().announce(claim, List.of(version.pointer()));
    List<String> published = new ArrayList<>(extra);
    published.addAll(
        result.dataFiles().isEmpty()
            ? List.of(version.pointer())
            : SnapshotCommit.metadataFiles(version, io));
    result.dataFiles().forEach(file -> published.add(file.location()));
    return transaction -> {
      requireFirstFile();
      StoredTable stored = targets.tables().find(transaction, claim.table());
      TargetTable target = targets.open(stored, claim.caller(), any -> {});
      LoadPlan plan =
          new LoadPlan(
              stored,
              version.table(),
              table.dataLocations(),
              target.rowConstraints(transaction, version.table()),
              RollbackDetector.Finding.NO_LOADS,
              Selection.ofAll(listed.files()),
              listed.notes(),
              false,
              false);
      LoadStore.setTable(transaction, claim.load(), stored.id(), copy);
      LoadCommit commit =
          new LoadCommit(target, attempt, origin, plan, Evolution.NONE, null, result, files);
      if (result.dataFiles().isEmpty()) {
        commit.commitWithoutSnapshot(transaction);
      } else {
        SnapshotCommit.record(transaction, target, claim, version, null, commit);
      }
      UncommittedFileStore.keep(transaction, claim, published);
    };
  }

  /**
   * Until this transaction, no table has owned the directory, so the drop of a database or of a
   * table around it could have deleted it. That would have taken the oldest file.
   */
  private void requireFirstFile() {
    Optional<String> oldest =
        result.dataFiles().stream()
            .map(DataFile::location)
            .min(Comparator.comparing(FilenameUtils::getName));
    if (oldest.isPresent() && !io.newInputFile(oldest.get()).exists()) {
      throw Failure.UNAVAILABLE.because(
          "%s was deleted while the table was being written, so nothing was created",
          table.metadata().location());
    }
  }
}

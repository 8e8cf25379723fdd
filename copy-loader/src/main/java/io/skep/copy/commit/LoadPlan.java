package io.skep.copy.commit;

import io.skep.copy.batch.Note;
import io.skep.copy.history.RollbackDetector;
import io.skep.copy.history.Selection;
import io.skep.copy.pipeline.FileOutcome;
import io.skep.copy.pipeline.LoadResult;
import io.skep.copy.queue.LoadStatus;
import io.skep.copy.reject.RejectNotes;
import io.skep.copy.source.FileNames;
import io.skep.core.catalog.table.StoredTable;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/** What one try at a load reads, and the state of the table that it relies on. */
public record LoadPlan(
    StoredTable stored,
    TableMetadata table,
    LocationProvider locations,
    SQLAllTableConstraints constraints,
    RollbackDetector.Finding lineage,
    Selection selection,
    List<String> listingNotes,
    boolean force,
    boolean dryRun) {

  /** Whether rows written for this plan are what a load into that version would write. */
  boolean fits(TableMetadata version) {
    return (table.uuid() == null || table.uuid().equals(version.uuid()))
        && table.schema().sameSchema(version.schema())
        && table.defaultSpecId() == version.defaultSpecId()
        && table.spec().equals(version.spec());
  }

  public LoadStatus.Result result(UUID load, LoadResult read, @Nullable Long snapshotId) {
    List<String> failed =
        read.files().stream()
            .filter(outcome -> !outcome.countsAsLoaded())
            .map(outcome -> outcome.file().name())
            .distinct()
            .toList();
    List<String> notes = new ArrayList<>();
    if (dryRun) {
      notes.add("This was a dry run: nothing was written.");
    }
    notes.addAll(listingNotes);
    notes.addAll(selection.notes());
    if (!failed.isEmpty()) {
      notes.add(
          FileNames.note("Skipped", "for errors", failed) + " See information_schema.load_errors.");
    }
    read.notes().stream().map(Note::text).forEach(notes::add);
    notes.addAll(RejectNotes.of(load, read.files(), dryRun));
    return new LoadStatus.Result(
        read.files().stream().mapToLong(FileOutcome::loaded).sum(),
        read.files().stream().mapToLong(FileOutcome::rejected).sum(),
        selection.size() - selection.skipped() - failed.size(),
        selection.skipped() + failed.size(),
        selection.alreadyLoaded(),
        (long) failed.size(),
        null,
        snapshotId,
        notes);
  }
}

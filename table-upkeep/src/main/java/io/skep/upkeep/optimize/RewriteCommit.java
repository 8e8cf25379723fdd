package io.skep.upkeep.optimize;

import io.skep.iceberg.CommitHook;
import io.skep.upkeep.job.JobContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.util.DeleteFileSet;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Swaps rewritten files for the new ones. If an engine has changed some of them meanwhile, its
 * commit stands: those groups are dropped, and the others are committed.
 */
final class RewriteCommit {
  private static final int MAX_CONFLICTS = 5;

  private final JobContext context;

  /** The version whose rows were read. */
  private final TableMetadata read;

  RewriteCommit(JobContext context, TableMetadata read) {
    this.context = context;
    this.read = read;
  }

  /** Returns what it has committed, which may be nothing. */
  OptimizeTally run(FileSurvey first, List<Rewritten> all) {
    FileSurvey survey = first;
    List<Rewritten> groups = all;
    for (int conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
      List<FileScanTask> inputs = groups.stream().flatMap(it -> it.inputs().stream()).toList();
      // An equality delete since the reading applies to the new files too.
      List<DeleteFile> deletes =
          survey.unneededAfter(inputs).stream()
              .filter(file -> file.dataSequenceNumber() <= read.currentSnapshot().sequenceNumber())
              .toList();
      if (inputs.isEmpty() && deletes.isEmpty()) {
        break;
      }
      List<DataFile> outputs = groups.stream().flatMap(it -> it.outputs().stream()).toList();
      try {
        commit(survey.table(), inputs, deletes, outputs);
        return OptimizeTally.ofRewrite(inputs, deletes.size(), outputs.size());
      } catch (ValidationException e) {
        TableMetadata now = context.current().table();
        if (!descends(now, read)) {
          break;
        }
        survey = FileSurvey.of(survey.rules().on(now), context.target().io(), context::check);
        groups = untouched(groups, survey);
      }
    }
    return OptimizeTally.NONE;
  }

  private void commit(
      TableMetadata surveyed,
      List<FileScanTask> inputs,
      List<DeleteFile> deletes,
      List<DataFile> outputs) {
    context.commit(
        table -> {
          TableMetadata base = ((HasTableOperations) table).operations().current();
          ValidationException.check(descends(base, surveyed), "The table was rolled back");
          RewriteFiles rewrite =
              table.newRewrite().validateFromSnapshot(surveyed.currentSnapshot().snapshotId());
          if (keepsPartitions(inputs)) {
            rewrite.dataSequenceNumber(read.currentSnapshot().sequenceNumber());
          }
          inputs.forEach(task -> rewrite.deleteFile(task.file()));
          deletes.forEach(rewrite::deleteFile);
          outputs.forEach(rewrite::addFile);
          context.commitSnapshot(rewrite);
          requireKeptDeletes(table.currentSnapshot(), deletes);
        },
        outputs.stream().map(DataFile::location).toList(),
        CommitHook.NONE);
  }

  /**
   * Iceberg's {@code MergingSnapshotProducer} also drops the deletes that are older than every data
   * file that it keeps. It overlooks the new files, which have the sequence number of the reading.
   */
  private static void requireKeptDeletes(Snapshot staged, List<DeleteFile> unneeded) {
    ValidationException.check(
        PropertyUtil.propertyAsLong(
                staged.summary(), SnapshotSummary.REMOVED_EQ_DELETE_FILES_PROP, 0)
            == unneeded.stream().filter(it -> it.content() == FileContent.EQUALITY_DELETES).count(),
        "An equality delete would be lost");
  }

  /** If rows move to other partitions, later equality deletes would no longer find them. */
  private boolean keepsPartitions(List<FileScanTask> inputs) {
    return inputs.stream().allMatch(task -> task.file().specId() == read.defaultSpecId());
  }

  /** The groups whose files are all still there, and have no deletes that the rewrite missed. */
  private List<Rewritten> untouched(List<Rewritten> groups, FileSurvey survey) {
    Map<String, FileScanTask> now = new HashMap<>();
    survey.candidates().forEach(task -> now.put(task.file().location(), task));
    boolean keepsSequence = groups.stream().allMatch(group -> keepsPartitions(group.inputs()));
    Predicate<DeleteFile> matters =
        file -> !keepsSequence || file.content() == FileContent.POSITION_DELETES;
    Predicate<FileScanTask> isUntouched =
        before -> {
          FileScanTask after = now.get(before.file().location());
          return after != null && deletes(before, matters).equals(deletes(after, matters));
        };
    return groups.stream().filter(group -> group.inputs().stream().allMatch(isUntouched)).toList();
  }

  private static DeleteFileSet deletes(FileScanTask task, Predicate<DeleteFile> wanted) {
    return DeleteFileSet.of(task.deletes().stream().filter(wanted).toList());
  }

  /**
   * Whether the later version still has the earlier one's snapshot as an ancestor. A change of the
   * format's version counts as a break, since the new files may lack what it asks for.
   */
  private static boolean descends(TableMetadata later, TableMetadata earlier) {
    return later.currentSnapshot() != null
        && later.formatVersion() == earlier.formatVersion()
        && SnapshotUtil.isAncestorOf(
            later.currentSnapshot().snapshotId(),
            earlier.currentSnapshot().snapshotId(),
            later::snapshot);
  }
}

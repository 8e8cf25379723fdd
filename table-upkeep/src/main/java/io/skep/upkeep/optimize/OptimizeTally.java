package io.skep.upkeep.optimize;

import io.skep.copy.queue.JobReport;
import io.skep.upkeep.job.Counts;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.FileScanTask;

/** What an OPTIMIZE has done, or would do. */
record OptimizeTally(long dataFiles, long deleteFiles, long newFiles, long bytes, long manifests) {
  static final OptimizeTally NONE = new OptimizeTally(0, 0, 0, 0, 0);

  /** The first three are Dremio's. */
  private static final List<String> COLUMNS =
      List.of(
          "rewritten_data_files_count",
          "rewritten_delete_files_count",
          "new_data_files_count",
          "rewritten_bytes",
          "merged_manifests_count");

  static OptimizeTally ofRewrite(List<FileScanTask> inputs, long deleteFiles, long newFiles) {
    return new OptimizeTally(inputs.size(), deleteFiles, newFiles, FileGroups.bytes(inputs), 0);
  }

  static OptimizeTally ofManifests(long manifests) {
    return new OptimizeTally(0, 0, 0, 0, manifests);
  }

  OptimizeTally plus(OptimizeTally other) {
    return new OptimizeTally(
        dataFiles + other.dataFiles,
        deleteFiles + other.deleteFiles,
        newFiles + other.newFiles,
        bytes + other.bytes,
        manifests + other.manifests);
  }

  /**
   * @param yielded how many files were left to engines that kept changing them
   */
  JobReport report(boolean dryRun, long yielded) {
    List<String> sentences = new ArrayList<>();
    if (dataFiles > 0) {
      sentences.add(
          (dryRun ? "Would rewrite %s as about %d." : "Rewrote %s as %d.")
              .formatted(Counts.of(dataFiles, "data file"), newFiles));
    }
    if (deleteFiles > 0) {
      sentences.add(
          (dryRun ? "Would remove %s." : "Removed %s.")
              .formatted(Counts.of(deleteFiles, "delete file")));
    }
    if (manifests > 0) {
      sentences.add(
          (dryRun ? "Would merge %d manifests." : "Merged %d manifests.").formatted(manifests));
    }
    if (yielded > 0) {
      sentences.add(
          "Left %s alone, since other writers kept changing them."
              .formatted(Counts.of(yielded, "data file")));
    }
    String summary = sentences.isEmpty() ? "Nothing to optimize." : String.join(" ", sentences);
    return JobReport.ofRow(summary, COLUMNS, dataFiles, deleteFiles, newFiles, bytes, manifests);
  }
}

package io.skep.copy.reject;

import io.skep.copy.pipeline.FileOutcome;
import io.skep.copy.pipeline.LoadSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Tells the user of a load what can be done about what it rejected. */
public final class RejectNotes {
  private RejectNotes() {}

  public static List<String> of(UUID load, List<FileOutcome> files, boolean dryRun) {
    if (files.stream().noneMatch(FileOutcome::hasRejects)) {
      return List.of();
    }
    long faulty = files.stream().mapToLong(it -> it.rejects().faulty()).sum();
    long kept = files.stream().mapToLong(it -> it.rejects().kept().size()).sum();
    List<String> notes = new ArrayList<>();
    if (kept > 0) {
      notes.add(
          "Kept %s in information_schema.rejected_records. Download: /api/v1/loads/%s/rejected"
              .formatted(records(kept), load));
    }
    if (kept < faulty) {
      notes.add(
          "Did not keep the text of %s. A load keeps the first that fit into %s, and that it can read again."
              .formatted(records(faulty - kept), LoadSettings.LOAD_REJECTED_MEGABYTES.key()));
    }
    if (kept > 0 && files.stream().anyMatch(it -> it.rejected() > it.rejects().faulty())) {
      notes.add("Of a skipped file, only the records with an error are kept.");
    }
    if (!dryRun) {
      notes.add("RETRY LOAD '%s' tries again, with only what was rejected.".formatted(load));
    }
    return notes;
  }

  private static String records(long count) {
    return count == 1 ? "1 rejected record" : count + " rejected records";
  }
}

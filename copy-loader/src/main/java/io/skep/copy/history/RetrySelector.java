package io.skep.copy.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.skep.copy.pipeline.Progress;
import io.skep.copy.queue.LoadStatus;
import io.skep.copy.queue.LoadStore;
import io.skep.copy.reject.RejectStore;
import io.skep.copy.reject.RejectedFile;
import io.skep.copy.source.RetriedRecords;
import io.skep.copy.source.Sources;
import io.skep.copy.statement.CopyStatement;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Failure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.iceberg.TableMetadata;

/**
 * Picks what a RETRY LOAD reads. A file that the load kept out is loaded as COPY INTO would load
 * it. Any other is read again, for the records that the load rejected and no retry has taken.
 */
public record RetrySelector(
    TargetTable target,
    TableMetadata table,
    Sources sources,
    CopyStatement statement,
    UUID load,
    Progress progress,
    int threads) {

  /** Refuses the retry if something is left, and none of it can be read. */
  public Selection select() {
    RejectStore store = new RejectStore(load);
    List<RejectedFile> files = target.read(store::files);
    if (files.isEmpty()) {
      requireNothingRejected();
    }
    Map<RejectedFile, byte[]> copies = new HashMap<>();
    Map<RejectedFile, String> hashes = new HashMap<>();
    for (RejectedFile file : files) {
      if (file.copied()) {
        Reservation.current().grow(file.size());
        target.read(it -> store.copyOf(it, file)).ifPresent(copy -> copies.put(file, copy));
      }
      RetriedRecords only = file.part().only();
      byte[] copy = copies.get(file);
      if (only != null || copy != null) {
        hashes.put(file, only != null ? only.hash() : DigestUtils.sha256Hex(copy));
      }
    }
    Supplier<RetryHistory> history =
        () ->
            target.readAtOnce(
                it -> RetryHistory.read(it, target.history(table), load, files, hashes.values()));
    while (true) {
      RetryHistory known = history.get();
      RetryChoices choices = new RetryChoices(this, known, copies, hashes);
      files.forEach(choices::add);
      Selection selection = choices.finish();
      // The commit takes all that was considered for known, so both looks must have seen the same.
      if (known.keys().equals(history.get().keys())) {
        return selection;
      }
    }
  }

  /** Fails if the load has expired meanwhile. */
  private void requireNothingRejected() {
    LoadStatus.Result result =
        requireNonNull(target.read(it -> LoadStore.status(it, load)).result());
    if (result.rejectedRecords() > 0 || requireNonNullElse(result.filesFailed(), 0L) > 0) {
      throw Failure.REFUSED.because(
          "Load %s cannot be retried: an earlier release ran it, and did not note what it rejected",
          load);
    }
  }
}

package io.skep.copy.queue;

import io.skep.copy.pipeline.Progress;
import io.skep.copy.source.SourceFile;
import io.skep.core.jobs.Lease;
import java.util.List;

/** One attempt at a load: its claim, its lease and its progress. */
public final class LoadAttempt {
  private final ClaimedLoad claim;
  private final Lease lease;
  private final Progress progress = new Progress();
  private volatile long files;
  private volatile long bytes;

  public LoadAttempt(ClaimedLoad claim, Lease lease) {
    this.claim = claim;
    this.lease = lease;
  }

  public Lease lease() {
    return lease;
  }

  public ClaimedLoad claim() {
    return claim;
  }

  public Progress progress() {
    return progress;
  }

  public void expect(List<SourceFile> toRead) {
    expect(toRead.size(), toRead.stream().mapToLong(file -> file.part().end()).sum());
  }

  /** Sets the totals that progress is measured against. */
  public void expect(long fileCount, long byteCount) {
    files = fileCount;
    bytes = byteCount;
  }

  public LoadStatus.Counts counts() {
    // A retry that has nothing left to read does not reset the pipeline's counts.
    return files == 0
        ? new LoadStatus.Counts(0, 0, 0, 0, 0)
        : new LoadStatus.Counts(
            files,
            Math.min(files, progress.filesRead()),
            bytes,
            Math.min(bytes, progress.bytesRead()),
            progress.recordsRead());
  }

  public void check() {
    lease.check();
  }
}

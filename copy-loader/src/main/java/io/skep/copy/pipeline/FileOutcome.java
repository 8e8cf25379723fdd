package io.skep.copy.pipeline;

import io.skep.copy.batch.RowError;
import io.skep.copy.source.SourceFile;
import org.jspecify.annotations.Nullable;

/**
 * What became of one file.
 *
 * @param hash SHA-256 of the bytes as stored; null if the file was skipped
 * @param rejected for a skipped file, all the records that could be counted
 * @param firstError null if there was none
 */
public record FileOutcome(
    SourceFile file,
    @Nullable String hash,
    long loaded,
    long rejected,
    @Nullable RowError firstError,
    Rejects rejects) {
  public FileOutcome(
      SourceFile file,
      @Nullable String hash,
      long loaded,
      long rejected,
      @Nullable RowError firstError) {
    this(file, hash, loaded, rejected, firstError, Rejects.NONE);
  }

  FileOutcome with(Rejects kept) {
    return new FileOutcome(file, hash, loaded, rejected, firstError, kept);
  }

  /** Whether it leaves something for a retry. */
  public boolean hasRejects() {
    return skipped() || rejected > 0;
  }

  /** Whether errors kept the whole file out, so that it does not count as loaded. */
  public boolean skipped() {
    return hash == null;
  }

  /** A file whose every record was rejected is read again by the next load. */
  public boolean countsAsLoaded() {
    return !skipped() && (loaded > 0 || rejected == 0);
  }
}

package io.skep.copy.pipeline;

import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.LongAdder;

/** How far a load is, and the way to stop it. Safe for several threads. */
public final class Progress {
  final LongAdder bytes = new LongAdder();
  final LongAdder records = new LongAdder();
  final LongAdder files = new LongAdder();
  private volatile boolean cancelled;

  private final Runnable checkWanted;

  public Progress() {
    this(() -> {});
  }

  /** For work that a client waits for. The check may throw, to end it. */
  public Progress(Runnable checkWanted) {
    this.checkWanted = checkWanted;
  }

  /** Of the files as stored. The counts start again if the load does. */
  public long bytesRead() {
    return bytes.sum();
  }

  public long recordsRead() {
    return records.sum();
  }

  public long filesRead() {
    return files.sum();
  }

  /** Soon after, the load throws a CancellationException. */
  public void cancel() {
    cancelled = true;
  }

  /** Counts a file that a Spark task has read. */
  public void fileRead(long size, long recordCount) {
    files.increment();
    bytes.add(size);
    records.add(recordCount);
  }

  public void check() {
    checkWanted.run();
    if (cancelled) {
      throw new CancellationException("The load was cancelled");
    }
  }

  public void restart() {
    bytes.reset();
    records.reset();
    files.reset();
  }
}

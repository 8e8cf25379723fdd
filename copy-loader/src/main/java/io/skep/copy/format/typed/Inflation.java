package io.skep.copy.format.typed;

import io.skep.copy.batch.BadFileException;
import java.util.concurrent.atomic.AtomicLong;

/** Bounds what a file may decode to, since a few bytes can stand for billions of values. */
public final class Inflation {
  private static final long ALLOWANCE = 1L << 30;
  private static final long MAX_RATIO = 10_000;

  private final long limit;
  private final AtomicLong decoded = new AtomicLong();

  public Inflation(long fileLength) {
    this.limit = ALLOWANCE + fileLength * MAX_RATIO;
  }

  public void expectRows(long rows) {
    check(Math.min(rows, limit) * Long.BYTES);
  }

  public void add(long bytes) {
    check(decoded.addAndGet(bytes));
  }

  private void check(long bytes) {
    if (bytes > limit) {
      throw BadFileException.tooLarge(
          "it decodes to more than " + MAX_RATIO + " times its size, and", limit);
    }
  }
}

package io.skep.copy.format.typed;

import io.skep.copy.batch.BadFileException;
import io.skep.core.memory.Reservation;
import java.io.InterruptedIOException;
import java.util.concurrent.Semaphore;

/**
 * Reserves the memory that one piece of a file takes, beside what the load holds for its rows. It
 * is reserved bit by bit, so pieces that need more than a thread's share take turns: several at
 * once could each be refused for the memory of the others.
 */
public final class PieceMemory implements AutoCloseable {
  private static final Semaphore LARGE = new Semaphore(1, true);

  private final Reservation memory = Reservation.current().part();
  private final long limit = Math.min(memory.capacity() / 5 * 2, 1L << 30);
  private final long share = limit / Runtime.getRuntime().availableProcessors();
  private long used;
  private boolean large;

  public void reserve(long bytes) throws InterruptedIOException {
    used += bytes;
    if (used > limit) {
      throw BadFileException.tooLarge("the parts of it that must be held at once are", limit);
    }
    if (used > share && !large) {
      try {
        LARGE.acquire();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("Interrupted while waiting for memory");
      }
      large = true;
    }
    memory.grow(bytes);
  }

  @Override
  public void close() {
    memory.close();
    if (large) {
      LARGE.release();
    }
  }
}

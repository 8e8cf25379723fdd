package io.skep.copy.job;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Lets a thread look at something, and then sleep without missing a change made in between. */
final class Signal {
  private long count;

  synchronized long count() {
    return count;
  }

  synchronized void raise() {
    count++;
    notifyAll();
  }

  /** Waits until it has been raised since that count, or the time is up. False if interrupted. */
  synchronized boolean await(long seen, Duration longest) {
    long deadline = System.nanoTime() + longest.toNanos();
    try {
      while (count == seen && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}

package io.skep.server;

import java.time.Duration;

/** Waits for background work. */
public final class Eventually {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private Eventually() {}

  /** Repeats the assertions until they hold, and fails with the last fault if they never do. */
  public static void eventually(Runnable assertions) throws InterruptedException {
    long began = System.nanoTime();
    while (true) {
      try {
        assertions.run();
        return;
      } catch (AssertionError e) {
        if (System.nanoTime() - began > PATIENCE.toNanos()) {
          throw e;
        }
        Thread.sleep(25);
      }
    }
  }
}

package io.skep.copy.key;

import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;

/** How many rows break a constraint, and a few examples. Safe for several threads. */
public final class Violations {
  private static final int EXAMPLES = 5;

  /** Which are kept does not depend on the order in which they are found. */
  private final TreeSet<String> examples =
      new TreeSet<>(Comparator.comparingInt(String::length).thenComparing(String::compareTo));

  private long rows;

  public synchronized void add(long count, List<String> some) {
    rows += count;
    examples.addAll(some);
    while (examples.size() > EXAMPLES) {
      examples.pollLast();
    }
  }

  public synchronized long rows() {
    return rows;
  }

  public synchronized String examples() {
    return String.join("; ", examples);
  }
}

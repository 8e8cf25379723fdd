package io.skep.copy.batch;

import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** What a load tells its user besides counts. A note is kept once, however often it is made. */
public final class Notes {
  private static final int MAX_NOTES = 50;

  private final Set<String> seen = ConcurrentHashMap.newKeySet();
  private final Queue<String> ordered = new ConcurrentLinkedQueue<>();

  /** A sentence that names no file, so that like files give one note. */
  public void add(String note) {
    if (!seen.contains(note) && seen.size() < MAX_NOTES && seen.add(note)) {
      ordered.add(note);
    }
  }

  public List<String> all() {
    return List.copyOf(ordered);
  }
}

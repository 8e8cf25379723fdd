package io.skep.copy.source;

import java.util.List;
import java.util.Optional;
import java.util.TreeSet;

/** Counts any number of files for a note, and keeps only the names that the note shows. */
final class FileTally {
  private final TreeSet<String> first = new TreeSet<>();
  private long count;

  void add(String name) {
    count++;
    first.add(name);
    if (first.size() > FileNames.SHOWN) {
      first.pollLast();
    }
  }

  long count() {
    return count;
  }

  Optional<String> note(String verb, String why) {
    return count == 0
        ? Optional.empty()
        : Optional.of(FileNames.note(verb, why, List.copyOf(first), count));
  }
}

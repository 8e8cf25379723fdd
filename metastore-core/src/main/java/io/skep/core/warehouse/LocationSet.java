package io.skep.core.warehouse;

import java.util.Collection;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Directories, each standing for its whole tree. */
final class LocationSet {
  private final NavigableSet<String> keys = new TreeSet<>();

  LocationSet(Collection<Location> directories) {
    directories.forEach(this::add);
  }

  void add(Location directory) {
    keys.add(directory.key());
  }

  /** Whether the location is one of the directories, or lies above or below one. */
  boolean overlaps(Location location) {
    String next = keys.ceiling(location.key());
    return (next != null && next.startsWith(location.key())) || hasAbove(location);
  }

  boolean hasAbove(Location location) {
    for (Location below = location; !below.isRoot(); below = below.parent()) {
      if (keys.contains(below.parent().key())) {
        return true;
      }
    }
    return false;
  }
}

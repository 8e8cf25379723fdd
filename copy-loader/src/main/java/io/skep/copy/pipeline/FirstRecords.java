package io.skep.copy.pipeline;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The earliest rejected records that fit into a size, whatever order threads find them in. */
final class FirstRecords {
  /** A file's header counts as a record before its first. */
  static final long HEADER = -1;

  private record Place(int file, long position) {}

  private static final Comparator<Place> IN_ORDER =
      Comparator.comparingInt(Place::file).thenComparingLong(Place::position);

  private final TreeMap<Place, Rejects.Kept> records = new TreeMap<>(IN_ORDER);
  private final long size;
  private long used;

  /** The first record that did not fit. */
  private Place end = new Place(Integer.MAX_VALUE, 0);

  FirstRecords(long size) {
    this.size = size;
  }

  synchronized boolean mayTake(int file, long position) {
    return size > 0 && IN_ORDER.compare(new Place(file, position), end) < 0;
  }

  /** A record that could never fit does not keep later ones out. */
  synchronized void add(int file, long position, Rejects.Kept record) {
    if (record.weight() <= size && mayTake(file, position)) {
      records.put(new Place(file, position), record);
      used += record.weight();
      while (used > size) {
        Map.Entry<Place, Rejects.Kept> last = requireNonNull(records.pollLastEntry());
        used -= last.getValue().weight();
        end = last.getKey();
      }
    }
  }

  synchronized long room() {
    return size - used;
  }

  synchronized byte @Nullable [] headerOf(int file) {
    Rejects.Kept header = records.get(new Place(file, HEADER));
    return header == null ? null : header.text();
  }

  synchronized List<Rejects.Kept> of(int file) {
    return List.copyOf(records.subMap(new Place(file, 0), new Place(file + 1, HEADER)).values());
  }
}

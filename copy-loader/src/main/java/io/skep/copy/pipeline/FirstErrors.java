package io.skep.copy.pipeline;

import io.skep.copy.batch.RowError;
import io.skep.copy.pipeline.LoadResult.FileError;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The earliest errors of a load, whatever order its threads find them in. */
final class FirstErrors {
  /** A fault of a whole file has a negative position, which tells it from others on its line. */
  private record Place(int file, long line, long position) {}

  private final TreeMap<Place, FileError> errors =
      new TreeMap<>(
          Comparator.comparingInt(Place::file)
              .thenComparingLong(Place::line)
              .thenComparing(Place::position, Long::compareUnsigned));
  private long nextFault = Long.MIN_VALUE;

  /** Each error is of the record at the position with its index. */
  synchronized void add(FileScan file, List<RowError> found, long[] positions) {
    for (int i = 0; i < found.size(); i++) {
      RowError error = found.get(i);
      errors.put(
          new Place(file.order(), error.line(), positions[i]), new FileError(file.file(), error));
      if (errors.size() > LoadResult.MAX_ERRORS) {
        errors.pollLastEntry();
      }
    }
  }

  synchronized void addFault(FileScan file, RowError fault) {
    add(file, List.of(fault), new long[] {nextFault++});
  }

  /** The error of a record, if it is among the first. */
  synchronized @Nullable RowError of(FileScan file, long line, long position) {
    FileError found = errors.get(new Place(file.order(), line, position));
    return found == null ? null : found.error();
  }

  /** Whether an error on this line of the file would come before all that are known. */
  synchronized boolean wouldLead(FileScan file, long line) {
    return !errors.isEmpty()
        && errors.comparator().compare(new Place(file.order(), line, -1), errors.firstKey()) < 0;
  }

  /** Drops the errors of files that are about to be read again. */
  synchronized void forget(Set<Integer> files) {
    errors.keySet().removeIf(place -> files.contains(place.file()));
  }

  synchronized List<FileError> all() {
    return List.copyOf(errors.values());
  }
}

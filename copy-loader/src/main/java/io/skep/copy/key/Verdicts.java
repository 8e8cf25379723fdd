package io.skep.copy.key;

import io.skep.copy.statement.OnError;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Decides which rows of a load break a key, from what the joins found. Rows are numbered in the
 * order of their files and lines, and the outcome depends on nothing else. A row that is rejected
 * neither keeps a later one out nor serves as a parent.
 *
 * <p>A group is the rows with one key, and is known by the number of its first. The arrays hold
 * such numbers plus one, so that zero means none.
 */
final class Verdicts {
  enum Reason {
    IN_TABLE,
    REPEATED,
    NO_PARENT,
    PARENT_REJECTED
  }

  /** The index of the key that a row breaks, and how. */
  record Fault(int key, Reason reason) {}

  /** A unique key: each row's group if it has rivals, and the row that has won each group. */
  record Rivals(int key, RowNumbers.Array groups, RowNumbers.Array winners) {}

  /** A foreign key to the same table: the group that each row needs, and that it is a parent of. */
  record Links(int key, RowNumbers.Array needs, RowNumbers.Array gives) {}

  /** Marks a row that is left out only because its file is. */
  private static final int WITH_FILE = -1;

  private static final List<Reason> REASONS = List.of(Reason.values());

  private final RowNumbers numbers;
  private final int[] fileStarts;
  private final int rows;
  private final OnError onError;
  private final RowNumbers.Array faults;
  private final RowNumbers.Array earlier;
  private final List<Rivals> rivals = new ArrayList<>();
  private final List<Links> links = new ArrayList<>();

  /** The starts of the files that have rows are followed by the number of rows. */
  Verdicts(RowNumbers numbers, int[] fileStarts, OnError onError) {
    this.numbers = numbers;
    this.fileStarts = fileStarts;
    this.rows = fileStarts[fileStarts.length - 1];
    this.onError = onError;
    this.faults = numbers.newArray();
    this.earlier = numbers.newArray();
  }

  Rivals newRivals(int key) {
    rivals.add(new Rivals(key, numbers.newArray(), numbers.newArray()));
    return rivals.get(rivals.size() - 1);
  }

  Links newLinks(int key) {
    links.add(new Links(key, numbers.newArray(), numbers.newArray()));
    return links.get(links.size() - 1);
  }

  /** A row's first fault is the one that is reported. */
  void reject(int row, int key, Reason reason) {
    if (!isRejected(row)) {
      faults.set(row, 1 + key * REASONS.size() + REASONS.indexOf(reason));
    }
  }

  /** Call it once, after every join. */
  void settle() {
    if (faults.isUnwritten() && rivals.stream().allMatch(it -> it.groups().isUnwritten())) {
      return;
    }
    for (int file = 0; file + 1 < fileStarts.length; file++) {
      skipIfFaulty(file);
    }
    rejectOrphans();
    for (int file = 0; file + 1 < fileStarts.length; file++) {
      rejectRepeats(file);
    }
    rejectOrphans();
  }

  boolean isRejected(int row) {
    return faults.get(row) > 0;
  }

  Fault fault(int row) {
    int code = faults.get(row) - 1;
    return new Fault(code / REASONS.size(), REASONS.get(code % REASONS.size()));
  }

  /** The row that a repeat lost to. */
  int earlier(int row) {
    return earlier.get(row);
  }

  private boolean skipIfFaulty(int file) {
    boolean skipped = onError == OnError.SKIP_FILE && rowsOf(file).anyMatch(this::isRejected);
    if (skipped) {
      rowsOf(file).filter(row -> !isRejected(row)).forEach(row -> faults.set(row, WITH_FILE));
    }
    return skipped;
  }

  /** The rows of a file that is skipped give their keys back, for later files to take. */
  private void rejectRepeats(int file) {
    rowsOf(file).filter(row -> !isRejected(row)).forEach(this::claimKeys);
    if (skipIfFaulty(file)) {
      for (Rivals key : rivals) {
        rowsOf(file)
            .filter(row -> winner(key, row) == row)
            .forEach(row -> key.winners().set(key.groups().get(row) - 1, 0));
      }
    }
  }

  /** A row takes all its keys or none. */
  private void claimKeys(int row) {
    for (Rivals key : rivals) {
      if (winner(key, row) >= 0) {
        reject(row, key.key(), Reason.REPEATED);
        earlier.set(row, winner(key, row));
        return;
      }
    }
    for (Rivals key : rivals) {
      if (key.groups().get(row) != 0) {
        key.winners().set(key.groups().get(row) - 1, row + 1);
      }
    }
  }

  private static int winner(Rivals key, int row) {
    int group = key.groups().get(row);
    return group == 0 ? -1 : key.winners().get(group - 1) - 1;
  }

  /** A load that aborts names the row that is at fault, and not those that depend on it. */
  private void rejectOrphans() {
    if (onError != OnError.ABORT && !links.isEmpty() && !faults.isUnwritten()) {
      new Cascade().run();
    }
  }

  private IntStream rowsOf(int file) {
    return IntStream.range(fileStarts[file], fileStarts[file + 1]);
  }

  /** For each group, how many of its parents are still in, and a list of its children. */
  private record Family(
      Links links, RowNumbers.Array parents, RowNumbers.Array first, RowNumbers.Array next) {}

  /** Rejects the rows whose parents are out, and theirs in turn, visiting each row once. */
  private final class Cascade {
    private final List<Family> families =
        links.stream()
            .map(it -> new Family(it, numbers.newArray(), numbers.newArray(), numbers.newArray()))
            .toList();
    private final RowNumbers.Array leaving = numbers.newArray();
    private int waiting;

    void run() {
      families.forEach(this::count);
      for (Family family : families) {
        for (int group = 0; group < rows; group++) {
          if (family.parents().get(group) == 0) {
            orphan(family, group);
          }
        }
      }
      while (waiting > 0) {
        int row = leaving.get(--waiting);
        for (Family family : families) {
          int group = family.links().gives().get(row) - 1;
          if (group >= 0 && family.parents().add(group, -1) == 0) {
            orphan(family, group);
          }
        }
      }
    }

    private void count(Family family) {
      for (int row = rows - 1; row >= 0; row--) {
        int given = family.links().gives().get(row) - 1;
        int needed = family.links().needs().get(row) - 1;
        if (given >= 0 && faults.get(row) == 0) {
          family.parents().add(given, 1);
        }
        if (needed >= 0) {
          family.next().set(row, family.first().get(needed));
          family.first().set(needed, row + 1);
        }
      }
    }

    private void orphan(Family family, int group) {
      for (int row = family.first().get(group) - 1; row >= 0; row = family.next().get(row) - 1) {
        if (faults.get(row) != 0) {
          continue;
        }
        if (onError == OnError.SKIP_FILE) {
          int found = Arrays.binarySearch(fileStarts, row);
          rowsOf(found >= 0 ? found : -found - 2).forEach(this::leave);
        } else {
          leave(row);
        }
        reject(row, family.links().key(), Reason.PARENT_REJECTED);
      }
    }

    private void leave(int row) {
      faults.set(row, WITH_FILE);
      leaving.set(waiting++, row);
    }
  }
}

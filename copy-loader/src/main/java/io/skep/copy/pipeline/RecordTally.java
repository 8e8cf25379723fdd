package io.skep.copy.pipeline;

import io.skep.copy.batch.Batch;
import io.skep.copy.source.RecordSet;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.FileFormat;
import io.skep.copy.statement.Option;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Which records of a file were rejected. Threads read its pieces in any order, so a record has at
 * first only a position: its piece, and its index there. Its number follows once all are read.
 */
final class RecordTally {
  private static final int INDEX_BITS = 32;
  private static final long INDEX_MASK = (1L << INDEX_BITS) - 1;

  /** An odd number with no pattern, from the golden ratio. */
  private static final long SCATTER = 0x9E37_79B9_7F4A_7C15L;

  private static final int HEAP_PER_PIECE = 100;

  private long[] pieceSizes = {};
  private long records;
  private long fingerprint;

  /** By piece. */
  private final NavigableMap<Integer, BitSet> rejected = new TreeMap<>();

  static long position(int piece, long index) {
    return ((long) piece << INDEX_BITS) + index;
  }

  private static int pieceOf(long position) {
    return (int) (position >>> INDEX_BITS);
  }

  static int indexOf(long position) {
    return Math.toIntExact(position & INDEX_MASK);
  }

  /** Another sheet or path has other records, though they may well start on the same lines. */
  synchronized void begin(FileFormat format, CopyOptions options) {
    for (Option option : List.of(Option.SHEET, Option.RECORD_PATH)) {
      fingerprint += format.takes(option) ? options.text(option).orElse("").hashCode() : 0;
    }
  }

  /** Counts a batch that was read, and gives its rows their positions. */
  void add(int piece, Batch read) {
    long lines = 0;
    for (int row = 0; row < read.size(); row++) {
      long scattered = read.line(row) * SCATTER;
      lines += scattered ^ (scattered >>> INDEX_BITS);
    }
    synchronized (this) {
      if (piece >= pieceSizes.length) {
        pieceSizes = Arrays.copyOf(pieceSizes, 2 * piece + 1);
      }
      read.positionFrom(position(piece, pieceSizes[piece]));
      pieceSizes[piece] += read.size();
      records += read.size();
      fingerprint += lines;
    }
  }

  /** The rows of the last batch that are in the set. The pieces must be read one after another. */
  synchronized Batch pick(int piece, Batch batch, RecordSet wanted) {
    long before = records - pieceSizes[piece];
    return batch.only(row -> wanted.contains(before + (batch.position(row) & INDEX_MASK)));
  }

  /** Whether the file has been cut into the records that the set counts by. */
  synchronized boolean fits(RecordSet set) {
    return set.fingerprint() == fingerprint;
  }

  /** The positions are of one piece. Returns how much more memory it takes now. */
  synchronized long reject(long[] positions) {
    int piece = pieceOf(positions[0]);
    long before = weight(rejected.get(piece));
    BitSet indexes = rejected.computeIfAbsent(piece, same -> new BitSet());
    Arrays.stream(positions).forEach(it -> indexes.set(indexOf(it)));
    return weight(indexes) - before;
  }

  /** The indexes of the rejected records in each piece that has any, once the file is read. */
  synchronized NavigableMap<Integer, BitSet> rejected() {
    return rejected;
  }

  /** The rejected records of a file that has been read to its end. */
  synchronized RecordSet numbered() {
    Roaring64NavigableMap numbers = new Roaring64NavigableMap();
    long before = 0;
    for (int piece = 0; piece < pieceSizes.length; piece++) {
      long first = before;
      BitSet indexes = rejected.get(piece);
      if (indexes != null) {
        indexes.stream().forEach(index -> numbers.addLong(first + index));
      }
      before += pieceSizes[piece];
    }
    numbers.runOptimize();
    return new RecordSet(numbers, fingerprint);
  }

  /** The bits are held twice once they are numbered. */
  private static long weight(@Nullable BitSet indexes) {
    return indexes == null ? 0 : HEAP_PER_PIECE + 2L * indexes.size() / Byte.SIZE;
  }
}

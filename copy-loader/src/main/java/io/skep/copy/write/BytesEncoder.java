package io.skep.copy.write;

import io.skep.copy.batch.Bytes;
import io.skep.copy.batch.Vector;
import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;

/** Strings and binaries, and values of a fixed length, which have no dictionary. */
final class BytesEncoder extends ValueEncoder {
  private static final long MIX = 0x9e37_79b9_7f4a_7c15L;
  private static final int FIRST_SLOTS = 64;

  /** Zero for values of any length. A decimal keeps only this many of its last bytes. */
  private final int fixedLength;

  private final boolean signed;

  /** Open addressing. Each slot is an id plus one. */
  private int[] slots = new int[FIRST_SLOTS];

  private int[] offsets = new int[FIRST_SLOTS];
  private long[] hashes = new long[FIRST_SLOTS];

  /** The last page whose bounds took each entry in. */
  private int[] pages = new int[FIRST_SLOTS];

  private int page = 1;

  /** The first eight bytes of the page's bounds, which rule out most values in one comparison. */
  private long leastPrefix = Long.MAX_VALUE;

  private long greatestPrefix = Long.MIN_VALUE;

  BytesEncoder(int fixedLength, boolean signed, boolean dictionary) {
    super(dictionary && fixedLength == 0);
    this.fixedLength = fixedLength;
    this.signed = signed;
  }

  @Override
  void add(Vector values, int[] rows, int count, Statistics<?> bounds) {
    if (usesDictionary) {
      addIds(values.bytes(), values.offsets(), rows, count, bounds);
    } else {
      addPlain(values.bytes(), values.offsets(), rows, count, bounds);
    }
  }

  @Override
  void startPage() {
    super.startPage();
    page++;
    leastPrefix = Long.MAX_VALUE;
    greatestPrefix = Long.MIN_VALUE;
  }

  @Override
  int entryOffset(int id) {
    return offsets[id];
  }

  @Override
  long indexWeight() {
    return (long) slots.length * Integer.BYTES + (long) hashes.length * 2 * Long.BYTES;
  }

  @Override
  void dropIndex() {
    slots = new int[0];
    offsets = slots;
    pages = slots;
    hashes = new long[0];
  }

  /** Parquet compares byte by byte, so it is shown only the least and the greatest of a batch. */
  private void addPlain(byte[] bytes, int[] ends, int[] rows, int count, Statistics<?> bounds) {
    int least = -1;
    int greatest = -1;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      int from = start(ends, row);
      int to = ends[row + 1];
      if (fixedLength == 0) {
        plain.addInt(to - from);
      }
      plain.add(bytes, from, to);
      long prefix = Long.reverseBytes(firstBytes(bytes, from, to)) ^ (signed ? 0 : Long.MIN_VALUE);
      if (prefix < leastPrefix
          || (prefix == leastPrefix && (least < 0 || compare(bytes, ends, row, least) < 0))) {
        leastPrefix = prefix;
        least = row;
      }
      if (prefix > greatestPrefix
          || (prefix == greatestPrefix
              && (greatest < 0 || compare(bytes, ends, row, greatest) > 0))) {
        greatestPrefix = prefix;
        greatest = row;
      }
    }
    for (int row : new int[] {least, greatest}) {
      if (row >= 0) {
        int from = start(ends, row);
        bounds.updateStats(Binary.fromReusedByteArray(bytes, from, ends[row + 1] - from));
      }
    }
  }

  private int start(int[] ends, int row) {
    return fixedLength == 0 ? ends[row] : ends[row + 1] - fixedLength;
  }

  /** For values with the same prefix, so that a sign makes no difference. */
  private int compare(byte[] bytes, int[] ends, int one, int other) {
    return Arrays.compareUnsigned(
        bytes, start(ends, one), ends[one + 1], bytes, start(ends, other), ends[other + 1]);
  }

  private void addIds(byte[] bytes, int[] ends, int[] rows, int count, Statistics<?> bounds) {
    int at = ids.extend(count);
    int[] out = ids.array();
    for (int i = 0; i < count; i++) {
      int from = ends[rows[i]];
      int to = ends[rows[i] + 1];
      int id = idOf(bytes, from, to);
      out[at + i] = id;
      if (pages[id] != page) {
        pages[id] = page;
        bounds.updateStats(Binary.fromReusedByteArray(bytes, from, to - from));
      }
    }
  }

  private int idOf(byte[] bytes, int from, int to) {
    long hash = hash(bytes, from, to);
    int mask = slots.length - 1;
    int slot = slotOf(hash, mask);
    for (; slots[slot] != 0; slot = (slot + 1) & mask) {
      int id = slots[slot] - 1;
      if (hashes[id] == hash && isEntry(id, bytes, from, to)) {
        return id;
      }
    }
    return insert(slot, hash, bytes, from, to);
  }

  /** Up to eight bytes, two values of one length never share a hash. */
  private boolean isEntry(int id, byte[] bytes, int from, int to) {
    int start = offsets[id] + Integer.BYTES;
    return offsets[id + 1] - start == to - from
        && (to - from <= Long.BYTES
            || Arrays.equals(entries.array(), start, offsets[id + 1], bytes, from, to));
  }

  private int insert(int slot, long hash, byte[] bytes, int from, int to) {
    int id = entryCount++;
    if (entryCount == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * entryCount);
      hashes = Arrays.copyOf(hashes, 2 * entryCount);
      pages = Arrays.copyOf(pages, 2 * entryCount);
    }
    entries.addInt(to - from);
    entries.add(bytes, from, to);
    offsets[entryCount] = entries.size();
    hashes[id] = hash;
    slots[slot] = entryCount;
    if (4 * entryCount > slots.length) {
      slots = new int[4 * slots.length];
      int mask = slots.length - 1;
      for (int each = 0; each < entryCount; each++) {
        int free = slotOf(hashes[each], mask);
        while (slots[free] != 0) {
          free = (free + 1) & mask;
        }
        slots[free] = each + 1;
      }
    }
    return id;
  }

  private static int slotOf(long hash, int mask) {
    return (int) (hash >>> Long.numberOfLeadingZeros(mask));
  }

  private static long hash(byte[] bytes, int from, int to) {
    long hash = (long) to - from;
    int at = from;
    for (; to - at > Long.BYTES; at += Long.BYTES) {
      hash = Long.rotateLeft((hash ^ Bytes.word(bytes, at)) * MIX, 29);
    }
    return (hash ^ firstBytes(bytes, at, to)) * MIX;
  }

  /** Up to eight, lowest first, and padded with zeros. */
  private static long firstBytes(byte[] bytes, int from, int to) {
    long word = Bytes.word(bytes, from);
    return to - from >= Long.BYTES ? word : word & ((1L << (Byte.SIZE * (to - from))) - 1);
  }
}

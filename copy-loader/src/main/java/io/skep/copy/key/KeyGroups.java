package io.skep.copy.key;

import io.skep.copy.batch.Bytes;
import io.skep.copy.batch.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** A hash table of distinct keys, each with what is known of the rows that have it. */
final class KeyGroups {
  /** A group's slots, its object and its place in the vector, with room for them to grow. */
  private static final int HEAP_PER_GROUP = 90;

  private static final long MIXER = 0x9e37_79b9_7f4a_7c15L;

  /** The rows in question that have one key. */
  static final class Group {
    private final int index;
    private final int firstRow;
    long rows;

    /** Whether a row that is in the table has the key. */
    boolean stored;

    /** Whether any other row that it was joined with has it. */
    boolean matched;

    boolean wanted;

    private Group(int index, int firstRow) {
      this.index = index;
      this.firstRow = firstRow;
    }

    /** It also tells the group from all the others. */
    int firstRow() {
      return firstRow;
    }
  }

  private final Vector keys = new Vector(Types.BinaryType.get());
  private final List<Group> groups = new ArrayList<>();

  /** The high half of a group's hash, and its index from 1. Zero is free. */
  private long[] slots = new long[16];

  /** The array has eight spare bytes after the length. */
  static long hash(long seed, byte[] key, int length) {
    long hash = seed + length;
    for (int at = 0; at < length; at += Long.BYTES) {
      int unused = Byte.SIZE * Math.max(0, at + Long.BYTES - length);
      hash = mix(hash ^ (Bytes.word(key, at) << unused));
    }
    return mix(hash);
  }

  List<Group> all() {
    return groups;
  }

  long weight() {
    return 2 * keys.weight() + (long) HEAP_PER_GROUP * groups.size();
  }

  byte[] key(Group group) {
    return Arrays.copyOfRange(keys.bytes(), keys.start(group.index), keys.end(group.index));
  }

  @Nullable Group find(byte[] key, int length, long hash) {
    int index = (int) slots[slotOf(key, length, hash)];
    return index == 0 ? null : groups.get(index - 1);
  }

  void add(byte[] key, int length, long hash, int row) {
    int slot = slotOf(key, length, hash);
    if (slots[slot] == 0) {
      keys.addBytes(key, 0, length);
      groups.add(new Group(groups.size(), row));
      slots[slot] = (hash >>> Integer.SIZE << Integer.SIZE) | groups.size();
    }
    groups.get((int) slots[slot] - 1).rows++;
    if (2 * groups.size() > slots.length) {
      grow();
    }
  }

  /** The hash only finds the place. The bytes decide whether a key is the same. */
  private int slotOf(byte[] key, int length, long hash) {
    int mask = slots.length - 1;
    for (int slot = (int) (hash >>> Integer.SIZE) & mask; ; slot = (slot + 1) & mask) {
      int index = (int) slots[slot] - 1;
      if (index < 0
          || ((slots[slot] ^ hash) >>> Integer.SIZE == 0
              && Arrays.equals(keys.bytes(), keys.start(index), keys.end(index), key, 0, length))) {
        return slot;
      }
    }
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    int mask = slots.length - 1;
    for (long entry : old) {
      int slot = (int) (entry >>> Integer.SIZE) & mask;
      while (entry != 0 && slots[slot] != 0) {
        slot = (slot + 1) & mask;
      }
      slots[slot] |= entry;
    }
  }

  private static long mix(long value) {
    return value * MIXER ^ Math.multiplyHigh(value, MIXER);
  }
}

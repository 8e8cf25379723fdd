package io.skep.copy.write;

import io.skep.copy.batch.Vector;
import org.apache.parquet.column.statistics.Statistics;

/** Encodes the values of one column chunk, with a dictionary for as long as that pays. */
abstract class ValueEncoder {
  /** The page's values, once the dictionary is given up. */
  final ByteSink plain = new ByteSink();

  /** The page's values until then. */
  final SmallInts ids = new SmallInts();

  /** The dictionary's entries, encoded as plain values. */
  final ByteSink entries = new ByteSink();

  int entryCount;
  boolean usesDictionary;

  ValueEncoder(boolean usesDictionary) {
    this.usesDictionary = usesDictionary;
  }

  /** Adds the values at the first {@code count} of these rows, none of which is null. */
  abstract void add(Vector values, int[] rows, int count, Statistics<?> page);

  /** Where an entry starts, or the last one ends. */
  abstract int entryOffset(int id);

  /** The memory of the dictionary's index. */
  abstract long indexWeight();

  abstract void dropIndex();

  void startPage() {
    plain.clear();
    ids.clear();
  }

  void writePage(ByteSink out) {
    if (usesDictionary) {
      int bitWidth = Math.max(1, SmallInts.bitWidth(Math.max(entryCount - 1, 0)));
      out.addByte(bitWidth);
      ids.encode(bitWidth, out);
    } else {
      out.add(plain.array(), 0, plain.size());
    }
  }

  /** Before the first page is written: takes it back out of a dictionary that saves nothing. */
  void reconsider() {
    long plainBytes = 0;
    for (int i = 0; i < ids.size(); i++) {
      plainBytes += entryOffset(ids.array()[i] + 1) - entryOffset(ids.array()[i]);
    }
    long dictionaryBytes =
        entries.size() + (long) ids.size() * SmallInts.bitWidth(entryCount) / Byte.SIZE;
    // A tenth is the least that makes up for a lookup per value.
    if (dictionaryBytes * 10 >= plainBytes * 9) {
      for (int i = 0; i < ids.size(); i++) {
        plain.add(entries.array(), entryOffset(ids.array()[i]), entryOffset(ids.array()[i] + 1));
      }
      entryCount = 0;
      giveUpDictionary();
    }
  }

  void giveUpDictionary() {
    usesDictionary = false;
    dropIndex();
  }

  long weight() {
    return (long) plain.array().length + entries.array().length + ids.weight() + indexWeight();
  }
}

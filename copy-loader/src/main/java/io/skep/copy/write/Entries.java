package io.skep.copy.write;

import io.skep.copy.batch.Vector;
import java.util.Arrays;

/**
 * One level of a column, in Parquet's terms: an entry for each value, and for each null or empty
 * list on the way to it.
 *
 * @param rows each entry's row in this level's vector, or -1 if it ends above
 */
@SuppressWarnings("ArrayRecordComponent")
record Entries(int[] repetition, int[] definition, int[] rows, int size) {
  static Entries ofRecords(int count) {
    int[] rows = new int[count];
    Arrays.setAll(rows, row -> row);
    int[] zeros = new int[count];
    return new Entries(zeros, zeros, rows, count);
  }

  /** One level down, into a field that may be null. */
  Entries optional(Vector field) {
    int[] deeper = new int[size];
    int[] present = new int[size];
    for (int i = 0; i < size; i++) {
      boolean has = rows[i] >= 0 && !field.isNull(rows[i]);
      deeper[i] = definition[i] + (has ? 1 : 0);
      present[i] = has ? rows[i] : -1;
    }
    return new Entries(repetition, deeper, present, size);
  }

  /** One level down, into the elements of a list or map, which repeat at this level. */
  Entries elements(Vector list, int level) {
    int most = size + list.child(0).size();
    int[] repeats = new int[most];
    int[] deeper = new int[most];
    int[] elements = new int[most];
    int count = 0;
    for (int i = 0; i < size; i++) {
      int from = rows[i] < 0 ? 0 : list.start(rows[i]);
      int to = rows[i] < 0 ? 0 : list.end(rows[i]);
      for (int element = from; element < Math.max(to, from + 1); element++, count++) {
        repeats[count] = element == from ? repetition[i] : level;
        deeper[count] = definition[i] + (from < to ? 1 : 0);
        elements[count] = from < to ? element : -1;
      }
    }
    return new Entries(repeats, deeper, elements, count);
  }
}

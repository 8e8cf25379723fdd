package io.skep.copy.csv;

import java.util.Arrays;

/**
 * Whole records. The array has room after them, for a tokenizer to overwrite.
 *
 * @param line on which they start
 */
@SuppressWarnings("ArrayRecordComponent")
record Chunk(byte[] text, int length, long line) {
  static final int PADDING = Long.BYTES + 1;

  /** For a tokenizer that must not disturb these bytes. */
  Chunk copy() {
    return new Chunk(Arrays.copyOf(text, length + PADDING), length, line);
  }
}

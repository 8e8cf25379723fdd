package io.skep.copy.format.json;

/** A stretch of a file that holds whole records. */
sealed interface Chunk {
  /**
   * Starts on the given line.
   *
   * @param first whether it follows the opening bracket of the file's array
   * @param last whether the file ends with it
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Text(Layout layout, byte[] bytes, int size, long line, boolean first, boolean last)
      implements Chunk {}

  /** A line that was skipped for its length. */
  record LongLine(long line, String start, String reason) implements Chunk {}
}

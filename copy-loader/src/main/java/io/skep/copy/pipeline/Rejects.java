package io.skep.copy.pipeline;

import io.skep.copy.source.RecordSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a load keeps of a file in which it rejected something.
 *
 * @param faulty how many records have an error of their own. Those are the ones that are kept
 * @param numbers those records, unless the file was skipped
 * @param header what stands above the records of a CSV file
 * @param kept the first of them, in order
 * @param copy all of a small file, for a retry after it has gone
 */
@SuppressWarnings("ArrayRecordComponent")
public record Rejects(
    long faulty,
    @Nullable RecordSet numbers,
    byte @Nullable [] header,
    List<Kept> kept,
    byte @Nullable [] copy) {
  public static final Rejects NONE = new Rejects(0, null, null, List.of(), null);

  /** What a record takes beside its text. */
  private static final int ROW_BYTES = 100;

  /**
   * One record.
   *
   * @param text as it is in a CSV file, and otherwise as a line of JSON
   * @param reason null if the record comes after {@link LoadResult#MAX_ERRORS}
   */
  public record Kept(long line, byte[] text, @Nullable String column, @Nullable String reason) {
    public long weight() {
      return (long) ROW_BYTES + text.length;
    }
  }

  /** How much of a load's allowance it takes. */
  public long weight() {
    return length(header) + kept.stream().mapToLong(Kept::weight).sum() + length(copy);
  }

  /** As much of it as fits. */
  public Rejects within(long room) {
    long left = room - length(header);
    int count = 0;
    while (count < kept.size() && kept.get(count).weight() <= left) {
      left -= kept.get(count++).weight();
    }
    return new Rejects(
        faulty,
        numbers,
        count == 0 ? null : header,
        kept.subList(0, count),
        length(copy) <= left ? copy : null);
  }

  private static int length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }
}

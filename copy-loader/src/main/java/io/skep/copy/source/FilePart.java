package io.skep.copy.source;

import org.jspecify.annotations.Nullable;

/**
 * The records of a file that a load reads: all, or those that earlier loads have not taken.
 *
 * @param start the offset of its first stored byte
 * @param startHash of the bytes before that; null if there are none
 * @param textStart where it starts once the file is decompressed and turned into UTF-8
 * @param line on which it starts
 * @param footerBefore how many lines before its start an earlier load skipped as a footer
 * @param only null if all its records are to be read
 */
public record FilePart(
    long start,
    long end,
    @Nullable String startHash,
    long textStart,
    long line,
    int footerBefore,
    @Nullable RetriedRecords only) {
  public FilePart(long start, long end, @Nullable String startHash, long textStart, long line) {
    this(start, end, startHash, textStart, line, 0, null);
  }

  public FilePart withOnly(RetriedRecords records) {
    return new FilePart(start, end, startHash, textStart, line, footerBefore, records);
  }

  public FilePart afterFooter(int lines) {
    return new FilePart(start, end, startHash, textStart, line, lines, only);
  }

  public static FilePart upTo(long end) {
    return new FilePart(0, end, null, 0, 1);
  }
}

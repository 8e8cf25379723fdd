package io.skep.copy.format.json;

import io.skep.copy.batch.Bytes;

/** Follows the brackets of values that stand side by side, eight bytes at a time. */
final class Elements {
  private int depth;
  private boolean quoted;
  private boolean escaped;
  private int lastEnd;

  /**
   * Takes the next stretch of text. Returns the place of a bracket that closes what holds the
   * values, or else {@code to}.
   */
  int scan(byte[] text, int from, int to) {
    int open = depth;
    boolean inString = quoted;
    int at = escaped ? from + 1 : from;
    while (at < to) {
      if (at + Long.BYTES <= to) {
        long word = Bytes.word(text, at);
        long quotes = Bytes.matches(word, Bytes.spread('"'));
        long stops = bracketsAndBackslashes(word);
        inString ^= (Long.bitCount(quotes & (stops - 1) & ~stops) & 1) == 1;
        at += Long.numberOfTrailingZeros(stops) >>> 3;
        if (stops == 0) {
          continue;
        }
      }
      byte next = text[at++];
      if (next == '"') {
        inString = !inString;
      } else if (inString) {
        at += next == '\\' ? 1 : 0;
      } else if (next == '{' || next == '[') {
        open++;
      } else if (next == '}' || next == ']') {
        if (--open < 0) {
          // The next scan starts on this bracket, and finds it again.
          depth = 0;
          quoted = false;
          escaped = false;
          return at - 1;
        }
        lastEnd = open == 0 ? at : lastEnd;
      }
    }
    depth = open;
    quoted = inString;
    escaped = at > to;
    return to;
  }

  /** The place after the last bracket that ended a value, or zero. */
  int lastEnd() {
    return lastEnd;
  }

  /** The high bit of each of {@code [\]} and <code>{|}</code>, which differ in one bit. */
  private static long bracketsAndBackslashes(long word) {
    long folded = (word | Bytes.spread(' ')) & ~Bytes.HIGH_BITS;
    return (folded + Bytes.spread(0x80 - '{'))
        & ~(folded + Bytes.spread(0x80 - '~'))
        & ~word
        & Bytes.HIGH_BITS;
  }
}

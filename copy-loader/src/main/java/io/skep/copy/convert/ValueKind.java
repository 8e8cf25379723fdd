package io.skep.copy.convert;

/** What a value without a declared type looks like. */
enum ValueKind {
  BOOLEAN,
  NUMBER,
  DATE,
  TIME,
  TIMESTAMP,
  /** A timestamp with an offset or a zone. */
  INSTANT,
  TEXT,
  OBJECT,
  ARRAY;

  private static final int MICROSECOND_DIGITS = 6;

  /** The only kind of date or time that the text could be, or TEXT. A converter must confirm it. */
  static ValueKind ofTime(byte[] text, int from, int to) {
    int colon = from;
    int digits = 0;
    for (; colon < to && text[colon] != ':'; colon++) {
      digits += isDigit(text[colon]) ? 1 : 0;
    }
    if (colon == to) {
      // Digits alone are a code or a count, even if they could spell a date.
      return digits == 0 || digits == to - from ? TEXT : DATE;
    }
    if (colon - from <= 2) {
      return hasNanos(text, from, to) ? TEXT : TIME;
    }
    for (int i = colon; i < to; i++) {
      if ("Zz+-/UuGg".indexOf(text[i]) >= 0) {
        return INSTANT;
      }
    }
    return TIMESTAMP;
  }

  /** Whether a fraction of a second goes beyond microseconds. */
  static boolean hasNanos(byte[] text, int from, int to) {
    int run = 0;
    for (int i = from; i < to; i++) {
      run = isDigit(text[i]) ? run + 1 : 0;
      if (run > MICROSECOND_DIGITS && text[i] != '0' && i - run > from) {
        return true;
      }
    }
    return false;
  }

  /** Only these two words, since Y, F and 1 have other meanings too. */
  static boolean isBoolean(byte[] text, int from, int to) {
    String word = to - from == "true".length() ? "true" : "false";
    boolean same = to - from == word.length();
    for (int i = 0; same && i < word.length(); i++) {
      same = Character.toLowerCase((char) text[from + i]) == word.charAt(i);
    }
    return same;
  }

  private static boolean isDigit(byte value) {
    return value >= '0' && value <= '9';
  }
}

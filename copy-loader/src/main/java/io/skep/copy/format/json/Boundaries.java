package io.skep.copy.format.json;

import io.skep.copy.batch.Bytes;
import io.skep.copy.convert.JsonCursor;

/**
 * Finds where records end, eight bytes at a time and without parsing them. The text starts between
 * records. A boundary is correct if the text before it is valid, and zero stands for none.
 */
final class Boundaries {

  private Boundaries() {}

  /**
   * The last object that starts a line and cannot be part of another value. Inside one, an object
   * follows a comma, a colon or a bracket; and no string holds a line's end.
   */
  static int lastLeadingObject(byte[] text, int size) {
    for (int at = size - 1; at > 0; at--) {
      if (text[at] == '{') {
        boolean leads = false;
        int before = at - 1;
        for (; before > 0 && JsonCursor.isSpace(text[before]); before--) {
          leads |= Bytes.isLineBreak(text[before]);
        }
        if (leads && text[before] != ',' && text[before] != ':' && text[before] != '[') {
          return at;
        }
      }
    }
    return 0;
  }

  static int lastLineEnd(byte[] text, int size) {
    int at = size - 1;
    while (at > 0 && !Bytes.isLineBreak(text[at])) {
      at--;
    }
    // A CR stays with its LF, or the two would count as two lines.
    return at > 0 && text[at - 1] == '\r' ? at - 1 : at;
  }

  /** After the last bracket that closes a record, or before one that closes the file's array. */
  static int lastClosing(byte[] text, int size) {
    Elements records = new Elements();
    int closing = records.scan(text, 0, size);
    return closing < size ? closing : records.lastEnd();
  }
}

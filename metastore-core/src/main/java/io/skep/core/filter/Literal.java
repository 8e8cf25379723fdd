package io.skep.core.filter;

import io.skep.core.model.Names;

/**
 * A constant as written. It gets its value from the type of the key that it is compared with.
 *
 * @param position where it starts in the filter's text, from 1; 0 if there was no text
 */
public record Literal(Kind kind, String text, int position) {
  /** The form that a literal was written in. */
  public enum Kind {
    TEXT,
    NUMBER,
    /** A date or a timestamp. */
    TIME,
    BOOLEAN
  }

  /** For messages. */
  String describe() {
    String shown = Names.abbreviate(text);
    return (kind == Kind.TEXT ? "'" + shown + "'" : shown)
        + (position == 0 ? "" : " at position " + position);
  }
}

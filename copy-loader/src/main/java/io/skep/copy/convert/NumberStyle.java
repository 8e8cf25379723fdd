package io.skep.copy.convert;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What is known of a file's decimal mark. Only numbers such as 1,234 and 1.234 depend on it. */
public enum NumberStyle {
  POINT,
  COMMA,
  /** Nothing is known, and nothing speaks against the point that data files normally use. */
  USUAL,
  UNSURE;

  /** The style that these numbers prove, or else the given one. */
  public static NumberStyle shownBy(Stream<String> numbers, NumberStyle otherwise) {
    Set<Character> marks =
        numbers.flatMap(text -> NumberText.provenMark(text).stream()).collect(Collectors.toSet());
    if (marks.size() != 1) {
      return marks.isEmpty() ? otherwise : UNSURE;
    }
    return marks.contains('.') ? POINT : COMMA;
  }
}

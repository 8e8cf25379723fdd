package io.skep.copy.source;

import java.util.List;

/** Names files in messages. */
public final class FileNames {
  static final int SHOWN = 3;

  private FileNames() {}

  /** As in "Skipped 5 files for errors: a, b, c and 2 more." */
  public static String note(String verb, String why, List<String> names) {
    return note(verb, why, names, names.size());
  }

  public static String some(List<String> names) {
    return some(names, names.size());
  }

  static String note(String verb, String why, List<String> first, long count) {
    return "%s %s %s: %s."
        .formatted(verb, count == 1 ? "1 file" : count + " files", why, some(first, count));
  }

  private static String some(List<String> first, long count) {
    int shown = Math.min(SHOWN, first.size());
    return String.join(", ", first.subList(0, shown))
        + (count > shown ? " and " + (count - shown) + " more" : "");
  }
}

package io.skep.copy.statement;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;

/** Compiles a user's expression. RE2/J matches in linear time, but expands every repetition. */
public final class BoundedRegex {
  private static final int MAX_LENGTH = 2000;
  private static final int MAX_REPEATS = 1000;

  /** A count, and whether it repeats a group, which may hold other counts. */
  private static final Pattern COUNT = Pattern.compile("(\\)|\\\\E)?\\{(?:\\d*,)?(\\d{1,9}),?\\}");

  private BoundedRegex() {}

  /** A fault is a {@link PatternSyntaxException}. */
  public static Pattern compile(String regex) {
    if (regex.length() > MAX_LENGTH) {
      throw new PatternSyntaxException("it is longer than " + MAX_LENGTH + " characters");
    }
    long groups = 1;
    long single = 1;
    for (Matcher count = COUNT.matcher(regex); count.find(); ) {
      long times = Math.max(1, Long.parseLong(count.group(2)));
      if (count.group(1) == null) {
        single = Math.max(single, times);
      } else {
        groups *= times;
      }
      if (groups * single > MAX_REPEATS) {
        throw new PatternSyntaxException("its counts multiply to more than " + MAX_REPEATS);
      }
    }
    return Pattern.compile(regex);
  }
}

package io.skep.copy.rule;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.stream.IntStream;

/** LIKE and regular expressions, neither of which can take exponential time. */
final class TextPatterns {
  private static final int ANY_ONE = -1;
  private static final int ANY_RUN = -2;

  /** RE2 writes counted repetitions out, and nested ones multiply. */
  private static final int MAX_EXPANDED_LENGTH = 100_000;

  private static final Pattern REGEX_PART =
      Pattern.compile("(?s)\\\\.|\\{(?:\\d+,)?(\\d{1,4}),?\\}|.");

  private TextPatterns() {}

  static Expr like(Expr value, Expr pattern, String escape) {
    if (escape.codePointCount(0, escape.length()) > 1) {
      throw new Unevaluable("ESCAPE takes one character");
    }
    int escapeCharacter = escape.isEmpty() ? ANY_ONE : escape.codePointAt(0);
    // The type is nominal: the value goes no further than the next line.
    Expr symbols =
        Conversions.implicit(pattern, Kind.STRING)
            .map(ValueType.STRING, text -> symbols((String) text, escapeCharacter));
    return Conversions.implicit(value, Kind.STRING)
        .combine(
            symbols, ValueType.BOOLEAN, (text, wanted) -> matches((String) text, (int[]) wanted));
  }

  static Expr rlike(Expr value, Expr pattern) {
    Pattern regex = regex(pattern);
    return Conversions.implicit(value, Kind.STRING)
        .map(ValueType.BOOLEAN, text -> regex.matcher((String) text).find());
  }

  static Pattern regex(Expr pattern) {
    String text =
        (String) Conversions.implicit(pattern, Kind.STRING).constantValue("a regular expression");
    if (expandedLength(text) > MAX_EXPANDED_LENGTH) {
      throw new Unevaluable("the regular expression repeats too much");
    }
    try {
      return Pattern.compile(text);
    } catch (PatternSyntaxException e) {
      throw new Unevaluable("the regular expression is not valid in RE2: " + e.getDescription());
    }
  }

  /** An estimate that errs upwards: what precedes a repeated group is taken as part of it. */
  private static double expandedLength(String regex) {
    double length = 0;
    boolean afterGroup = false;
    for (Matcher part = REGEX_PART.matcher(regex); part.find(); ) {
      int times = part.group(1) == null ? 1 : Math.max(1, Integer.parseInt(part.group(1)));
      length = afterGroup ? length * times + 1 : length + times;
      afterGroup = part.group().equals(")");
    }
    return length;
  }

  private static int[] symbols(String pattern, int escape) {
    int[] characters = pattern.codePoints().toArray();
    IntStream.Builder symbols = IntStream.builder();
    int at = 0;
    while (at < characters.length) {
      int next = characters[at++];
      // Hive's backslash escapes only the two wildcards, and is otherwise itself.
      if (next == escape
          && at < characters.length
          && (escape != '\\' || characters[at] == '%' || characters[at] == '_')) {
        symbols.add(characters[at++]);
      } else {
        symbols.add(next == '%' ? ANY_RUN : next == '_' ? ANY_ONE : next);
      }
    }
    return symbols.build().toArray();
  }

  /** After a mismatch only the last % needs to take more, since it can cover for the others. */
  private static boolean matches(String text, int[] symbols) {
    int at = 0;
    int symbol = 0;
    int lastRun = -1;
    int runEnd = 0;
    while (at < text.length()) {
      int next = text.codePointAt(at);
      if (symbol < symbols.length && symbols[symbol] == ANY_RUN) {
        lastRun = symbol++;
        runEnd = at;
      } else if (symbol < symbols.length
          && (symbols[symbol] == ANY_ONE || symbols[symbol] == next)) {
        symbol++;
        at += Character.charCount(next);
      } else if (lastRun >= 0) {
        symbol = lastRun + 1;
        runEnd = text.offsetByCodePoints(runEnd, 1);
        at = runEnd;
      } else {
        return false;
      }
    }
    while (symbol < symbols.length && symbols[symbol] == ANY_RUN) {
      symbol++;
    }
    return symbol == symbols.length;
  }
}

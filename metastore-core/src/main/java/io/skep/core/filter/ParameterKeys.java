package io.skep.core.filter;

import com.google.re2j.Pattern;
import io.skep.core.model.Failure;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Chooses which parameters a reply carries, by SQL LIKE patterns on their keys. */
public final class ParameterKeys {
  static final int MAX_PATTERN_LENGTH = 1_000;

  private final @Nullable Pattern include;
  private final @Nullable Pattern exclude;

  private ParameterKeys(@Nullable Pattern include, @Nullable Pattern exclude) {
    this.include = include;
    this.exclude = exclude;
  }

  /** A null or empty pattern has no effect. */
  public static ParameterKeys of(@Nullable String includePattern, @Nullable String excludePattern) {
    return new ParameterKeys(compile(includePattern), compile(excludePattern));
  }

  /** The parameters that are included and not excluded. Without patterns, the map itself. */
  public Map<String, String> select(Map<String, String> parameters) {
    if (include == null && exclude == null) {
      return parameters;
    }
    Map<String, String> selected = new HashMap<>(parameters);
    selected.keySet().removeIf(key -> !keeps(key));
    return selected;
  }

  private boolean keeps(String key) {
    return (include == null || include.matches(key)) && (exclude == null || !exclude.matches(key));
  }

  private static @Nullable Pattern compile(@Nullable String like) {
    if (like == null || like.isEmpty()) {
      return null;
    }
    if (like.length() > MAX_PATTERN_LENGTH) {
      throw Failure.REFUSED.because(
          "A parameter key pattern may have at most %d characters", MAX_PATTERN_LENGTH);
    }
    StringBuilder regex = new StringBuilder();
    int i = 0;
    while (i < like.length()) {
      char next = like.charAt(i++);
      if (next == '%' || next == '_') {
        regex.append(next == '%' ? ".*" : ".");
      } else {
        char plain = next == '\\' && i < like.length() ? like.charAt(i++) : next;
        regex.append(Pattern.quote(String.valueOf(plain)));
      }
    }
    return Pattern.compile(regex.toString(), Pattern.DOTALL);
  }
}

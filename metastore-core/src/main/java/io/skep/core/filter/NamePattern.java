package io.skep.core.filter;

import io.skep.core.sql.SqlFragment;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A pattern for the names of databases, tables or functions. A star is any text, a dot is any one
 * character, and bars separate alternatives. Letter case is ignored; nothing else is special.
 */
public final class NamePattern {
  private final List<String> alternatives;

  private NamePattern(List<String> alternatives) {
    this.alternatives = alternatives;
  }

  /** Null matches every name. */
  public static NamePattern of(@Nullable String pattern) {
    String text = pattern == null ? "*" : pattern.trim().toLowerCase(Locale.ROOT);
    return new NamePattern(Arrays.asList(text.split("\\|", -1)));
  }

  /** The column holds names in lower case, under {@code COLLATE "C"}. */
  public SqlFragment matches(String columnSql) {
    if (alternatives.contains("*")) {
      return SqlFragment.TRUE;
    }
    return Condition.any(alternatives.stream().map(one -> matches(columnSql, one)).toList())
        .toFragment();
  }

  private static Condition matches(String column, String pattern) {
    String prefix = Patterns.prefix(pattern, "*.\\");
    if (prefix.equals(pattern)) {
      return Condition.of(column + " = ?", pattern);
    }
    Condition like =
        Condition.of(column + " LIKE ?", Patterns.dotted(pattern.replace("*", ".*"), true));
    return Condition.all(List.of(Patterns.startingWith(column, prefix), like));
  }
}

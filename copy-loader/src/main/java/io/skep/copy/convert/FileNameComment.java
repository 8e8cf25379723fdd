package io.skep.copy.convert;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The comment by which a column remembers what files call it, as in {@code From "Total ($)"}. */
final class FileNameComment {
  private static final Pattern FORM = Pattern.compile("(?s)From \"(.*)\"");

  private FileNameComment() {}

  static String write(String fileName) {
    return "From \"" + fileName + "\"";
  }

  static Optional<String> read(@Nullable String comment) {
    return Optional.ofNullable(comment)
        .map(FORM::matcher)
        .filter(Matcher::matches)
        .map(form -> form.group(1));
  }
}

package io.skep.core.model;

import org.jspecify.annotations.Nullable;

/**
 * A database name or pattern as sent. Calls that predate catalogs carry one inside the name, as
 * {@code @catalog#name}; there {@code @catalog#} means no name and {@code @catalog#!} an empty one.
 */
public record PrefixedName(String catalog, @Nullable String name) {
  public static PrefixedName parse(@Nullable String catalog, @Nullable String text) {
    int separator = text == null || !text.startsWith("@") ? -1 : text.indexOf('#');
    if (text == null || separator < 0) {
      return new PrefixedName(Names.catalog(catalog), text);
    }
    String name = text.substring(separator + 1);
    return new PrefixedName(
        Names.catalog(text.substring(1, separator)),
        name.isEmpty() ? null : name.equals("!") ? "" : name);
  }
}

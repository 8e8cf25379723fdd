package io.skep.core.model;

import org.jspecify.annotations.Nullable;

/** A database's normalised name. */
public record DatabaseKey(String catalog, String name) {
  /** Reads the name as sent by any client: it may carry its catalog as {@code @catalog#name}. */
  public static DatabaseKey of(@Nullable String catalog, @Nullable String name) {
    PrefixedName parsed = PrefixedName.parse(catalog, name);
    return new DatabaseKey(parsed.catalog(), Names.normalize(parsed.name(), "database"));
  }

  public static DatabaseKey fromPrefixed(@Nullable String name) {
    return of(null, name);
  }

  public TableKey table(@Nullable String table) {
    return new TableKey(this, Names.normalize(table, "table"));
  }

  @Override
  public String toString() {
    return catalog + "." + name;
  }
}

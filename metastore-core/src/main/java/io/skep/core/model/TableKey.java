package io.skep.core.model;

import org.jspecify.annotations.Nullable;

/** A table's normalised name. */
public record TableKey(DatabaseKey database, String name) {
  public static TableKey of(
      @Nullable String catalog, @Nullable String database, @Nullable String name) {
    return DatabaseKey.of(catalog, database).table(name);
  }

  public static TableKey fromPrefixed(@Nullable String database, @Nullable String name) {
    return of(null, database, name);
  }

  public String catalog() {
    return database.catalog();
  }

  @Override
  public String toString() {
    return database + "." + name;
  }
}

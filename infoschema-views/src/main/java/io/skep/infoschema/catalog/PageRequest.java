package io.skep.infoschema.catalog;

import org.jspecify.annotations.Nullable;

public record PageRequest(@Nullable SearchQuery query, Position after, int size) {
  public static final int DEFAULT_SIZE = 500;
}

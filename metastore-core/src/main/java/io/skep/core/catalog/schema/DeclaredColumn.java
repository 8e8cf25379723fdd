package io.skep.core.catalog.schema;

import org.jspecify.annotations.Nullable;

/**
 * A column as its engine declared it.
 *
 * @param name in its own letter case
 * @param type in Hive's notation, widened by the types that Hive lacks
 */
public record DeclaredColumn(
    String name,
    String type,
    @Nullable String comment,
    boolean required,
    boolean partitionKey,
    @Nullable String defaultValue) {}

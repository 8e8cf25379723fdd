package io.skep.copy.statement;

import org.jspecify.annotations.Nullable;

/** A SELECT from a source. The limit is its LIMIT, if it has one. */
public record SourceQuery(CopyStatement load, @Nullable Long limit) {}

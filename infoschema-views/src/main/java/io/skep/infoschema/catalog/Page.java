package io.skep.infoschema.catalog;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Part of a listing.
 *
 * @param next null on the last page
 */
public record Page<T>(List<T> items, @Nullable Position next) {}

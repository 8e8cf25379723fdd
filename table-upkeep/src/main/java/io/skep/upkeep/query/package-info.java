/** Reads a table's rows for a client who waits. */
@NullMarked
package io.skep.upkeep.query;

import org.jspecify.annotations.NullMarked;

/** Reads a table to find out whether its constraints are true, and sets their validate flags. */
@NullMarked
package io.skep.upkeep.validate;

import org.jspecify.annotations.NullMarked;

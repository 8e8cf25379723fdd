/** Turns what a survey has found in files into the columns of a new table, or into new columns. */
@NullMarked
package io.skep.copy.infer;

import org.jspecify.annotations.NullMarked;

/** Turns a file's values into a column's type. */
@NullMarked
package io.skep.copy.convert;

import org.jspecify.annotations.NullMarked;

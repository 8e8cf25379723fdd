/** Reads ORC files. */
@NullMarked
package io.skep.copy.format.orc;

import org.jspecify.annotations.NullMarked;

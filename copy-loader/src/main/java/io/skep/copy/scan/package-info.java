/** Reads the rows that an Iceberg table already holds. */
@NullMarked
package io.skep.copy.scan;

import org.jspecify.annotations.NullMarked;

/** Writes batches as Parquet data files. */
@NullMarked
package io.skep.copy.write;

import org.jspecify.annotations.NullMarked;

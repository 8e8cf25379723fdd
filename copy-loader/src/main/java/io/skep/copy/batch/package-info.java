/** Rows held column by column, with no object per value. */
@NullMarked
package io.skep.copy.batch;

import org.jspecify.annotations.NullMarked;

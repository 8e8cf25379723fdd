/** Permanent user-defined functions. */
@NullMarked
package io.skep.core.function;

import org.jspecify.annotations.NullMarked;

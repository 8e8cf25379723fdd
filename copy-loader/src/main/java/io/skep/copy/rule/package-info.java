/** Enforces NOT NULL and CHECK on loaded rows, and supplies DEFAULT values. */
@NullMarked
package io.skep.copy.rule;

import org.jspecify.annotations.NullMarked;

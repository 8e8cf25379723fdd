/** The places that the operator lets Skep load from. */
@NullMarked
package io.skep.copy.source;

import org.jspecify.annotations.NullMarked;

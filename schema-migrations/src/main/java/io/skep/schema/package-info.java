/** The versioned schema: applying it, and checking that a database suits this release. */
@NullMarked
package io.skep.schema;

import org.jspecify.annotations.NullMarked;

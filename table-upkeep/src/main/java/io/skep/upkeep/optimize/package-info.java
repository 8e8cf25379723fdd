/** OPTIMIZE: merges small files and manifests, and applies deletes. */
@NullMarked
package io.skep.upkeep.optimize;

import org.jspecify.annotations.NullMarked;

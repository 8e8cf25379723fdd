/** VACUUM: expires snapshots, and deletes the files that a table no longer needs. */
@NullMarked
package io.skep.upkeep.vacuum;

import org.jspecify.annotations.NullMarked;

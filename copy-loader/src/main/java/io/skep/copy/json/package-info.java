/** Reads JSON files: lines, concatenated records, or one array. */
@NullMarked
package io.skep.copy.json;

import org.jspecify.annotations.NullMarked;

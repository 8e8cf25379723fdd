/** Changes a table while the client waits: its columns, properties, name and current snapshot. */
@NullMarked
package io.skep.upkeep.alter;

import org.jspecify.annotations.NullMarked;

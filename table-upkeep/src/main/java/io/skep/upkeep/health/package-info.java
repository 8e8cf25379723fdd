/** Measures Iceberg tables after their commits, and queues the upkeep that they need. */
@NullMarked
package io.skep.upkeep.health;

import org.jspecify.annotations.NullMarked;

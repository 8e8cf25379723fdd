/** Partitions and the storage descriptors that they share. */
@NullMarked
package io.skep.core.partition;

import org.jspecify.annotations.NullMarked;

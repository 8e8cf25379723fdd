/** Queues and runs the long statements on tables, each exactly once. */
@NullMarked
package io.skep.upkeep.job;

import org.jspecify.annotations.NullMarked;

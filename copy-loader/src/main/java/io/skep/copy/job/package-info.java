/** Queues loads, runs them, and commits each exactly once. */
@NullMarked
package io.skep.copy.job;

import org.jspecify.annotations.NullMarked;

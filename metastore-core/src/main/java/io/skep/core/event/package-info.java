/** The notification log: what changed, in order, with ids that have no gaps. */
@NullMarked
package io.skep.core.event;

import org.jspecify.annotations.NullMarked;

/**
 * What the readers of files that state their types share: what stored values mean, and how they
 * reach a batch.
 */
@NullMarked
package io.skep.copy.format.typed;

import org.jspecify.annotations.NullMarked;

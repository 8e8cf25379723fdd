/** The six kinds of table constraint. */
@NullMarked
package io.skep.core.constraint;

import org.jspecify.annotations.NullMarked;

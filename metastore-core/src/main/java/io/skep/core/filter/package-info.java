/** Filters, expressions and patterns that clients send, turned into SQL conditions. */
@NullMarked
package io.skep.core.filter;

import org.jspecify.annotations.NullMarked;

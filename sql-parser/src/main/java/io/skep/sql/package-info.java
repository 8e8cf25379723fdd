/** Turns SQL text into tokens and parse trees, and says where it goes wrong. */
@NullMarked
package io.skep.sql;

import org.jspecify.annotations.NullMarked;

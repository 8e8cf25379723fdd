/** Puts the server together. */
@NullMarked
package io.skep.server;

import org.jspecify.annotations.NullMarked;

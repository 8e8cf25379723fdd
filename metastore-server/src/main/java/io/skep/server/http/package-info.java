/** The HTTP port. */
@NullMarked
package io.skep.server.http;

import org.jspecify.annotations.NullMarked;

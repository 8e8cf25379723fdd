/** The client side of the SQL front door. */
@NullMarked
package io.skep.server.client;

import org.jspecify.annotations.NullMarked;

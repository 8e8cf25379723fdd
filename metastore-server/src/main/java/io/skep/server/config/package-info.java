/** Finds, merges and checks settings. */
@NullMarked
package io.skep.server.config;

import org.jspecify.annotations.NullMarked;

/** The command line. */
@NullMarked
package io.skep.server.cli;

import org.jspecify.annotations.NullMarked;

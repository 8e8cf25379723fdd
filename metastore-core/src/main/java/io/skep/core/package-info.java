/** The metastore's rules and storage, with no sockets. */
@NullMarked
package io.skep.core;

import org.jspecify.annotations.NullMarked;

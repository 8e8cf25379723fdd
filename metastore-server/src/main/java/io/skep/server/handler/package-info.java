/** Translates each Thrift method into a call on a core service. */
@NullMarked
package io.skep.server.handler;

import org.jspecify.annotations.NullMarked;

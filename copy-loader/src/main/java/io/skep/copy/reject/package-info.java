/** What loads keep of the records that they reject, to be read, downloaded and retried. */
@NullMarked
package io.skep.copy.reject;

import org.jspecify.annotations.NullMarked;

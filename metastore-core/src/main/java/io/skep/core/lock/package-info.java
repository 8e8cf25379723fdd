/** Clients' locks on databases, tables and partitions, held as leases. */
@NullMarked
package io.skep.core.lock;

import org.jspecify.annotations.NullMarked;

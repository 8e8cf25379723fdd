/** Directories of databases, tables and partitions, kept in step with their metadata. */
@NullMarked
package io.skep.core.warehouse;

import org.jspecify.annotations.NullMarked;

/**
 * Makes an Iceberg table of a Hive table's files, where they are, and undoes that.
 *
 * <p>{@link HiveTable} reads the definition, and {@link Listing} finds the files. {@link Manifests}
 * has each file's footer read, and {@link ColumnMapping} holds its columns against the table's.
 * {@link ConvertToIceberg} then switches the table over in one transaction.
 */
@NullMarked
package io.skep.upkeep.convert;

import org.jspecify.annotations.NullMarked;

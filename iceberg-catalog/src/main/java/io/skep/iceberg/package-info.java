/** Iceberg tables over the metastore's services. */
@NullMarked
package io.skep.iceberg;

import org.jspecify.annotations.NullMarked;

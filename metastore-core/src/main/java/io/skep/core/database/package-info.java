/** Catalogs and their databases. */
@NullMarked
package io.skep.core.database;

import org.jspecify.annotations.NullMarked;

/** Runs users' SELECTs under a PostgreSQL login that can read only the views. */
@NullMarked
package io.skep.infoschema.query;

import org.jspecify.annotations.NullMarked;

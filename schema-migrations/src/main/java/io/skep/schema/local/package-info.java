/** The private PostgreSQL that Skep runs when it is given no database. */
@NullMarked
package io.skep.schema.local;

import org.jspecify.annotations.NullMarked;

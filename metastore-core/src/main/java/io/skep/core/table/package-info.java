/** Tables, views and their columns. */
@NullMarked
package io.skep.core.table;

import org.jspecify.annotations.NullMarked;

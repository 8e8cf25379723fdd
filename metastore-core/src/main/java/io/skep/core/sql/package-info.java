/** Transactions, retries and statements on PostgreSQL. */
@NullMarked
package io.skep.core.sql;

import org.jspecify.annotations.NullMarked;

/** OPTIMIZE, VACUUM and CONVERT beside the Iceberg procedures of Spark. */
@NullMarked
package io.skep.benchmark.upkeep;

import org.jspecify.annotations.NullMarked;

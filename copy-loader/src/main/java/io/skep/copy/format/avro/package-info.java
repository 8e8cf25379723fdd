/** Reads Avro's object container files. */
@NullMarked
package io.skep.copy.format.avro;

import org.jspecify.annotations.NullMarked;

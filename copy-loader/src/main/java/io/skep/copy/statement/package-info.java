/** What a COPY INTO statement asks for. */
@NullMarked
package io.skep.copy.statement;

import org.jspecify.annotations.NullMarked;

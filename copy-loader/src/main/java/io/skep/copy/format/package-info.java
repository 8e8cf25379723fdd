/** What the readers of all file formats share. */
@NullMarked
package io.skep.copy.format;

import org.jspecify.annotations.NullMarked;

/** Keys, errors and settings: the values that every other package shares. */
@NullMarked
package io.skep.core.model;

import org.jspecify.annotations.NullMarked;

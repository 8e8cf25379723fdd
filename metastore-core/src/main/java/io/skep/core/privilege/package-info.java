/** Roles and privileges, stored for the engines that enforce them. */
@NullMarked
package io.skep.core.privilege;

import org.jspecify.annotations.NullMarked;

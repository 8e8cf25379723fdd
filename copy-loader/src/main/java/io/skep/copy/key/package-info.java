/**
 * Holds rows to their table's primary, unique and foreign keys.
 *
 * <p>Every check is one join in a {@code KeyIndex}, between the rows in question and the stored
 * rows that their {@code KeyBounds} could match. {@code StagedKeys} joins a load's rows before they
 * are written, and decides which to reject. {@code KeyAudit} joins rows that are in data files
 * already, and only counts what is wrong.
 */
@NullMarked
package io.skep.copy.key;

import org.jspecify.annotations.NullMarked;

/**
 * Reads Excel's workbooks, in the way that Apache POI gives for large ones: it opens the package
 * and knows Excel's dates, formats and digits, and the sheet's XML is streamed.
 */
@NullMarked
package io.skep.copy.format.xlsx;

import org.jspecify.annotations.NullMarked;

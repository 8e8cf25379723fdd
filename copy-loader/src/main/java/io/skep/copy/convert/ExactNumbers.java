package io.skep.copy.convert;

import java.math.BigDecimal;

/** Reads text as a number with all its digits. Safe for several threads. */
@FunctionalInterface
public interface ExactNumbers {
  /** Throws a {@link BadValueException} if it is no number. */
  BigDecimal read(byte[] text, int from, int to);
}

package io.skep.copy.convert;

import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import java.math.BigDecimal;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Values of one file that have no type of their own, held as text until an expression says what it
 * takes them for. What it gives is safe for several threads.
 */
public interface UntypedValues {
  /** Reads exact numbers, of any scale. */
  @FunctionalInterface
  interface Numbers {
    /** Throws a {@link BadValueException} for a value that is neither a number nor NULL. */
    @Nullable BigDecimal read(Vector values, int row);
  }

  ValueCast to(Type type);

  Numbers numbers();

  /** The value as a message shows it. */
  default String show(Vector values, int row) {
    return Values.show(values, row);
  }
}

package io.skep.copy.format.typed;

import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** A column that a file declares, or a field of a struct in one. */
public record FileColumn(String name, Meaning meaning) {
  /** The name of the only column of a file whose rows are not structs, as in Spark. */
  public static final String ONLY = "value";

  public interface Meaning {
    /** The type that is wanted, if known, settles what the file leaves open. */
    Decoding given(@Nullable Type wanted);

    static Meaning of(Decoding decoding) {
      return wanted -> decoding;
    }
  }
}

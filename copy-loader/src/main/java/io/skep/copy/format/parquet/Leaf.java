package io.skep.copy.format.parquet;

import io.skep.copy.format.typed.Decoding;
import org.apache.iceberg.types.Type;

/** How a column's values are stored, and what they mean. */
record Leaf(Physical physical, Decoding decoding) {
  Type type() {
    return decoding.type();
  }
}

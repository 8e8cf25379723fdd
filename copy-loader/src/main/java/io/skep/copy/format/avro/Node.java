package io.skep.copy.format.avro;

import io.skep.copy.batch.Vector;
import io.skep.copy.format.typed.FileColumn.Meaning;
import java.io.IOException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * A part of a file's schema: how its values are read into a vector, and what they then mean.
 *
 * @param stored the type of that vector
 * @param cells how many values one of them adds, not counting those in its lists and maps
 */
record Node(Type stored, Meaning meaning, int cells, Reader reader) {
  interface Reader {
    void read(Cursor in, Vector out) throws IOException;
  }

  static Node ofLong(Meaning meaning, Reader reader) {
    return new Node(Types.LongType.get(), meaning, 1, reader);
  }

  static Node ofBytes(Meaning meaning, Reader reader) {
    return new Node(Types.BinaryType.get(), meaning, 1, reader);
  }

  Node readBy(Reader other) {
    return new Node(stored, meaning, cells, other);
  }
}

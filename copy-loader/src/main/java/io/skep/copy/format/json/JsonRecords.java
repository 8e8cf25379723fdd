package io.skep.copy.format.json;

import io.skep.copy.batch.Vector;
import io.skep.copy.convert.Evidence;
import io.skep.copy.convert.JsonCursor;
import java.util.List;

/** What becomes of each of a file's objects. */
@FunctionalInterface
interface JsonRecords {
  /** Takes the object that is next, as {@link JsonMembers#add} does. */
  boolean add(JsonCursor json, List<Vector> vectors, int row);

  static JsonRecords into(Evidence evidence) {
    return (json, vectors, row) -> {
      evidence.record(json);
      return true;
    };
  }
}

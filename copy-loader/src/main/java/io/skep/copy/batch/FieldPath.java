package io.skep.copy.batch;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;

/** Finds the vector of a column, or of a field within structs, among a batch's columns. */
public record FieldPath(List<Integer> positions) {
  public static FieldPath of(Schema schema, int fieldId) {
    Map<Integer, Integer> parents = TypeUtil.indexParents(schema.asStruct());
    List<Integer> positions = new ArrayList<>();
    for (Integer id = fieldId; id != null; id = parents.get(id)) {
      Integer parent = parents.get(id);
      Type struct = parent == null ? schema.asStruct() : schema.findType(parent);
      positions.add(0, struct.asStructType().fields().indexOf(schema.findField(id)));
    }
    return new FieldPath(positions);
  }

  public Vector in(List<Vector> columns) {
    Vector vector = columns.get(positions.get(0));
    for (int i = 1; i < positions.size(); i++) {
      vector = vector.child(positions.get(i));
    }
    return vector;
  }
}

package io.skep.copy.rule;

import io.skep.copy.batch.Batch;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** Rejects the rows that have a NULL where a schema allows none. */
public final class RequiredFields {
  private final List<Required> columns = new ArrayList<>();

  public RequiredFields(Schema schema) {
    for (int i = 0; i < schema.columns().size(); i++) {
      Types.NestedField column = schema.columns().get(i);
      Required.of(i, column.name(), column, null).ifPresent(columns::add);
    }
  }

  public void apply(Batch batch) {
    columns.forEach(column -> column.apply(batch));
  }
}

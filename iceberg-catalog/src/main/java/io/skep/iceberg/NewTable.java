package io.skep.iceberg;

import io.skep.core.model.Failure;
import io.skep.core.model.TableKey;
import io.skep.core.model.TableKinds;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.CreateTableRequest;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg table as a Hive statement describes it.
 *
 * @param location null for a new directory under the database's
 * @param external if so, the table owns its files only with {@code external.table.purge=true}
 */
public record NewTable(
    TableKey key,
    Schema schema,
    PartitionSpec spec,
    SortOrder order,
    @Nullable String location,
    boolean external,
    Map<String, String> properties,
    SQLAllTableConstraints constraints) {
  /** A table without a sort order. */
  public NewTable(
      TableKey key,
      Schema schema,
      PartitionSpec spec,
      @Nullable String location,
      boolean external,
      Map<String, String> properties,
      SQLAllTableConstraints constraints) {
    this(key, schema, spec, SortOrder.unsorted(), location, external, properties, constraints);
  }

  public NewTable withProperties(Map<String, String> others) {
    return new NewTable(key, schema, spec, order, location, external, others, constraints);
  }

  TableChange.Create at(String directory) {
    try {
      TableMetadata first =
          TableMetadata.newTableMetadata(
              schema, spec, order, directory, FileOwnership.toIceberg(properties));
      return new TableChange.Create(key, new Metadata.OfTable(first), this::complete);
    } catch (ValidationException | IllegalArgumentException | IllegalStateException e) {
      throw Failure.INVALID_OBJECT.because("Iceberg refuses the table %s: %s", key, e.getMessage());
    }
  }

  private void complete(CreateTableRequest request) {
    // Default ownership goes into the parameters only, so a copy of the metadata lacks it.
    Map<String, String> parameters = request.getTable().getParameters();
    if (!external) {
      parameters.putIfAbsent(TableKinds.PURGE_FLAG, "true");
    } else if (!properties.containsKey(TableKinds.PURGE_FLAG)
        && !FileOwnership.disablesGc(properties)) {
      parameters.remove(TableKinds.PURGE_FLAG);
    }
    request.setPrimaryKeys(constraints.getPrimaryKeys());
    request.setUniqueConstraints(constraints.getUniqueConstraints());
    request.setForeignKeys(constraints.getForeignKeys());
    request.setNotNullConstraints(constraints.getNotNullConstraints());
    request.setDefaultConstraints(constraints.getDefaultConstraints());
    request.setCheckConstraints(constraints.getCheckConstraints());
  }
}

package io.skep.iceberg;

import io.skep.core.model.TableKey;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg table that is yet to be created.
 *
 * @param location null for a new directory under the database's
 */
public record NewTable(
    TableKey key,
    Schema schema,
    PartitionSpec spec,
    @Nullable String location,
    Map<String, String> properties,
    SQLAllTableConstraints constraints) {}

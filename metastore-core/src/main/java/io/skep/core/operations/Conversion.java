package io.skep.core.operations;

import org.apache.hadoop.hive.metastore.api.Table;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of a Hive table that has become an Iceberg table, besides its partitions.
 *
 * @param hive the definition that it had
 * @param tableUuid of the Iceberg table
 * @param directory holds the manifests that the conversion wrote, and nothing else
 * @param pendingJob the job that converted it, until that has seen that no file came meanwhile
 */
public record Conversion(
    Table hive, String tableUuid, String directory, @Nullable String pendingJob) {}

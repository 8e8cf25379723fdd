package io.skep.upkeep.convert;

import static java.util.Objects.requireNonNull;

import io.skep.core.catalog.schema.DeclaredColumn;
import io.skep.core.catalog.schema.SparkSchema;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Names;
import io.skep.core.model.TableKinds;
import io.skep.core.storage.Locations;
import io.skep.core.storage.StreamedFiles;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.util.LocationUtil;

/**
 * All that a conversion takes from a Hive table's definition to read its files. Two versions of the
 * definition that give equal values read the same rows from the same files.
 *
 * @param byPosition the formats whose columns engines match by position, and not by name
 */
record HiveTable(String location, HiveSchema schema, Set<FileFormat> byPosition) {
  /** With these, Spark reads only some of the files, or reads them differently. */
  private static final List<String> SPARK_OPTIONS =
      List.of(
          "pathGlobFilter",
          "modifiedBefore",
          "modifiedAfter",
          "avroSchema",
          "avroSchemaUrl",
          "positionalFieldMatching",
          "datetimeRebaseMode",
          "int96RebaseMode");

  private static final Map<String, FileFormat> POSITIONAL_OPTIONS =
      Map.of(
          "parquet.column.index.access", FileFormat.PARQUET,
          "orc.force.positional.evolution", FileFormat.ORC);

  /** Refuses a table whose definition shows that it cannot be converted. */
  static HiveTable of(StoredTable stored, StreamedFiles files) {
    Table table = stored.definition();
    requirePlain(table);
    HiveFormats.of(table, table.getSd());
    if (HiveFormats.isDataSource(table)) {
      requirePlainDataSource(table);
    }
    Set<FileFormat> byPosition = new HashSet<>();
    POSITIONAL_OPTIONS.forEach(
        (name, format) ->
            HiveFormats.option(table, name)
                .filter(Boolean::parseBoolean)
                .ifPresent(on -> byPosition.add(format)));
    return new HiveTable(location(stored), HiveSchema.of(table, files), byPosition);
  }

  /** Spark reads its own parameter, and may store a placeholder as the location. */
  private static String location(StoredTable stored) {
    String location = stored.location();
    if (location == null || location.isEmpty()) {
      throw new NotConvertible("it has no location");
    }
    String path = stored.definition().getSd().getSerdeInfo().getParameters().get("path");
    return path == null
            || !HiveFormats.isDataSource(stored.definition())
            || Locations.same(path, location)
        ? location
        : LocationUtil.stripTrailingSlash(path);
  }

  private static void requirePlain(Table table) {
    Map<String, String> parameters = table.getParameters();
    if (TableKinds.isView(table) || TableKinds.isMaterializedView(table)) {
      throw new NotConvertible("it is a view");
    }
    if (TableKinds.isIceberg(table)) {
      throw new NotConvertible("it is an Iceberg table already");
    }
    for (String name : List.of("table_type", "storage_handler")) {
      if (parameters.containsKey(name) && !"hive".equalsIgnoreCase(parameters.get(name))) {
        throw new NotConvertible(
            "it is not a plain Hive table: its %s is %s",
            name, Names.abbreviate(requireNonNull(parameters.get(name))));
      }
    }
    if (TableKinds.isTransactional(table)) {
      throw new NotConvertible(
          "it is transactional (ACID), so only Hive's transactions tell which rows its files hold");
    }
    if (table.getSd().getBucketColsSize() > 0
        || parameters.containsKey("spark.sql.sources.schema.numBuckets")) {
      throw new NotConvertible(
          "it is bucketed, and Iceberg assigns rows to buckets by another hash");
    }
    if (TableKinds.isTrue(table, "PARTITION_LEVEL_PRIVILEGE") && table.getPartitionKeysSize() > 0) {
      throw partitionGrants();
    }
  }

  static NotConvertible partitionGrants() {
    return new NotConvertible(
        "it has grants on single partitions, which an Iceberg table cannot have");
  }

  private static void requirePlainDataSource(Table table) {
    for (String name : SPARK_OPTIONS) {
      if (HiveFormats.option(table, name).isPresent()) {
        throw new NotConvertible("Spark reads it with the option %s, which Iceberg lacks", name);
      }
    }
    long keys = SparkSchema.columns(table).stream().filter(DeclaredColumn::partitionKey).count();
    boolean tracked = "catalog".equals(table.getParameters().get("spark.sql.partitionProvider"));
    if (keys > 0 && (!tracked || keys != table.getPartitionKeysSize())) {
      throw new NotConvertible(
          "Spark finds its partitions by listing directories. Run MSCK REPAIR TABLE in Spark first");
    }
  }
}

package io.skep.upkeep.convert;

import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.HiveTime;
import io.skep.core.model.StatisticsAccuracy;
import io.skep.core.model.TableKinds;
import io.skep.core.storage.Locations;
import io.skep.iceberg.FileOwnership;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.TableProperties;

/**
 * Carries a table's parameters from one form to the other. Most belong to neither, and just stay.
 */
final class TableParameters {
  /** What describes the rows or the kind of table, and so would be wrong in the other form. */
  private static final Pattern OF_ONE_FORM =
      Pattern.compile(
          String.join(
              "|",
              "num(Files|Rows|Partitions).*|rawDataSize|totalSize|COLUMN_STATS_ACCURATE|STATS_GENERATED.*",
              "DO_NOT_UPDATE_STATS|transient_lastDdlTime|last_modified_(by|time)|impala\\..*",
              "EXTERNAL|TRANSLATED_TO_EXTERNAL|external\\.table\\.purge|gc\\.enabled",
              "spark\\.sql\\..*|avro\\.schema\\..*|(presto|trino)_(query_id|version)|bucketing_version",
              "transactional(_properties)?|discover\\.partitions|partition\\.retention\\.period",
              "orc\\.force\\.positional\\.evolution|parquet\\.column\\.index\\.access",
              "table_type|storage_handler|(previous_)?metadata_location|metadata_hash|uuid|format-version",
              "current-s(chema|napshot).*|snapshot-count|default-(partition-spec|sort-order)",
              "schema\\.name-mapping\\.default|write\\.(metadata|data)\\.path|skep\\.converted\\..*"),
          Pattern.DOTALL);

  /** Marks a table that owned its files when it was converted. */
  private static final String OWNED = "skep.converted.owned";

  private TableParameters() {}

  /** The properties of the Iceberg table. If it does not own its files, every engine is told. */
  static Map<String, String> ofIceberg(StoredTable hive, boolean ownsFiles) {
    Map<String, String> properties = shared(hive.parameters());
    properties.put(TableProperties.FORMAT_VERSION, Integer.toString(Manifests.FORMAT_VERSION));
    if (!ownsFiles) {
      properties.put(TableProperties.GC_ENABLED, "false");
    }
    return properties;
  }

  /** Whether dropping the Hive table would have deleted every one of the directories. */
  static boolean ownsFiles(StoredTable hive, HiveTable table, List<HiveDirectory> directories) {
    String home = table.location();
    return TableKinds.ownsData(hive.definition())
        && !FileOwnership.disablesGc(hive.parameters())
        && home.equals(hive.location())
        && (!hive.isPartitioned()
            || directories.stream().noneMatch(it -> Locations.isWithin(home, it.location())));
  }

  /**
   * The definition that the table had, with the name, owner and shared parameters that it has now.
   * A table that has given up its files since does not get them back.
   */
  static Table restore(Table saved, StoredTable iceberg) {
    Table hive = saved.deepCopy();
    Table now = iceberg.definition();
    hive.setDbName(now.getDbName());
    hive.setTableName(now.getTableName());
    hive.setOwner(now.getOwner());
    hive.setOwnerType(now.getOwnerType());
    Map<String, String> parameters = hive.getParameters();
    parameters.keySet().removeIf(OF_ONE_FORM.asMatchPredicate().negate());
    parameters.putAll(shared(iceberg.parameters()));
    parameters.remove(StatisticsAccuracy.PARAMETER);
    parameters.remove(HiveTime.LAST_DDL_TIME);
    // Iceberg gives this to every new table.
    if (!saved.getParameters().containsKey(TableProperties.PARQUET_COMPRESSION)) {
      parameters.remove(TableProperties.PARQUET_COMPRESSION);
    }
    boolean gaveUp = !TableKinds.ownsData(now) || FileOwnership.disablesGc(iceberg.parameters());
    if (gaveUp && TableKinds.ownsData(hive) && iceberg.parameters().containsKey(OWNED)) {
      TableKinds.makeExternal(hive);
      parameters.put(TableKinds.PURGE_FLAG, "false");
    }
    return hive;
  }

  /** Gives the Iceberg definition the files that the Hive table owned. */
  static void own(Table iceberg) {
    iceberg.putToParameters(TableKinds.PURGE_FLAG, "true");
    iceberg.putToParameters(OWNED, "true");
  }

  private static Map<String, String> shared(Map<String, String> parameters) {
    Map<String, String> shared = new HashMap<>(parameters);
    shared.keySet().removeIf(OF_ONE_FORM.asMatchPredicate());
    return shared;
  }
}

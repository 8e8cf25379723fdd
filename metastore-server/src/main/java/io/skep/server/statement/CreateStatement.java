package io.skep.server.statement;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.skep.common.Secrets;
import io.skep.core.model.TableKey;
import io.skep.core.model.TableKinds;
import io.skep.iceberg.FileOwnership;
import io.skep.iceberg.IcebergTypes;
import io.skep.infoschema.catalog.InformationSchemaCatalog.Column;
import io.skep.sql.SqlText;
import io.skep.upkeep.alter.PrimaryKeys;
import io.skep.upkeep.alter.PropertyRules;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.Order;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Writes SHOW CREATE TABLE's text: Skep's SQL for Iceberg tables, else Hive's or Spark's. */
final class CreateStatement {
  private static final Pattern BOOKKEEPING =
      Pattern.compile(
          "comment|COLUMN_STATS_ACCURATE|rawDataSize|numFilesErasureCoded|last_modified_.*"
              + "|skep\\.last-load-snapshot|spark\\.sql\\.(sources|statistics|create)\\..*");

  private final TableKey key;
  private final Table table;
  private final ConstraintClauses constraints;
  private final List<String> primaryKey;
  private final StringJoiner lines = new StringJoiner("\n");

  CreateStatement(TableKey key, Table table, SQLAllTableConstraints constraints) {
    this.key = key;
    this.table = table;
    this.constraints = new ConstraintClauses(constraints, TableKinds.isIceberg(table));
    this.primaryKey = PrimaryKeys.columnsIn(constraints);
  }

  String ofView(String definition) {
    return "CREATE %sVIEW %s AS\n%s"
        .formatted(
            TableKinds.isView(table) ? "" : "MATERIALIZED ", ObjectNames.write(key), definition);
  }

  /** The location is left out where the table owns it: a copy made there would share its files. */
  String ofIcebergTable(TableMetadata metadata) {
    boolean ownsFiles =
        TableKinds.ownsData(table) && !FileOwnership.disablesGc(metadata.properties());
    open(!ownsFiles, metadata.schema().columns().stream().map(this::column));
    list("PARTITIONED BY", PartitionTransforms.write(metadata.spec()));
    list("WRITE LOCALLY ORDERED BY", SortOrders.write(metadata.sortOrder()));
    lines.add("STORED BY ICEBERG");
    if (!ownsFiles) {
      location(metadata.location());
    }
    Map<String, String> properties = new HashMap<>(metadata.properties());
    properties.keySet().removeAll(TableProperties.RESERVED_PROPERTIES);
    properties.remove(TableKinds.PURGE_FLAG);
    properties.put(TableProperties.FORMAT_VERSION, String.valueOf(metadata.formatVersion()));
    return close(properties);
  }

  String ofHiveTable(List<Column> columns) {
    String provider = table.getParameters().getOrDefault("spark.sql.sources.provider", "hive");
    boolean hive = provider.equalsIgnoreCase("hive");
    open(
        hive && TableKinds.isExternal(table),
        columns.stream().filter(column -> !hive || !column.isPartitionKey()).map(this::column));
    if (!hive) {
      lines.add("USING " + provider);
    }
    list(
        "PARTITIONED BY",
        columns.stream()
            .filter(Column::isPartitionKey)
            .map(column -> hive ? column(column) : SqlText.quoteName(column.columnName()))
            .toList());
    StorageDescriptor storage = table.getSd();
    if (hive) {
      buckets(storage);
      format(storage);
    }
    Map<String, String> options =
        requireNonNullElse(storage.getSerdeInfo().getParameters(), Map.of());
    location(hive ? storage.getLocation() : options.getOrDefault("path", storage.getLocation()));
    return close(new HashMap<>(table.getParameters()));
  }

  private void open(boolean external, Stream<String> columns) {
    lines.add("CREATE " + (external ? "EXTERNAL " : "") + "TABLE " + ObjectNames.write(key) + " (");
    lines.add(
        Stream.concat(columns, constraints.ofTable().stream())
            .collect(joining(",\n  ", "  ", "\n)")));
    String comment = table.getParameters().get("comment");
    if (comment != null) {
      lines.add("COMMENT " + SqlText.quoteString(comment));
    }
  }

  private String close(Map<String, String> properties) {
    properties
        .keySet()
        .removeIf(name -> PropertyRules.KEPT.contains(name) || BOOKKEEPING.matcher(name).matches());
    properties("TBLPROPERTIES", properties);
    return lines.toString();
  }

  private void buckets(StorageDescriptor storage) {
    if (storage.getBucketColsSize() == 0) {
      return;
    }
    list("CLUSTERED BY", storage.getBucketCols().stream().map(SqlText::quoteName).toList());
    list(
        "SORTED BY",
        requireNonNullElse(storage.getSortCols(), List.<Order>of()).stream()
            .map(
                order ->
                    SqlText.quoteName(order.getCol()) + (order.getOrder() == 0 ? " DESC" : " ASC"))
            .toList());
    lines.add("INTO " + storage.getNumBuckets() + " BUCKETS");
  }

  private void format(StorageDescriptor storage) {
    SerDeInfo serde = storage.getSerdeInfo();
    String handler = table.getParameters().get("storage_handler");
    if (handler != null) {
      lines.add("STORED BY " + SqlText.quoteString(handler));
    } else if (serde.isSetSerializationLib()) {
      lines.add("ROW FORMAT SERDE " + SqlText.quoteString(serde.getSerializationLib()));
    }
    properties("WITH SERDEPROPERTIES", serde.isSetParameters() ? serde.getParameters() : Map.of());
    if (handler == null && storage.isSetInputFormat() && storage.isSetOutputFormat()) {
      lines.add("STORED AS INPUTFORMAT " + SqlText.quoteString(storage.getInputFormat()));
      lines.add("OUTPUTFORMAT " + SqlText.quoteString(storage.getOutputFormat()));
    }
  }

  private void location(@Nullable String location) {
    if (location != null) {
      lines.add("LOCATION " + SqlText.quoteString(Secrets.mask("location", location)));
    }
  }

  private void list(String clause, List<String> items) {
    if (!items.isEmpty()) {
      lines.add(clause + " (" + String.join(", ", items) + ")");
    }
  }

  private void properties(String clause, Map<String, String> properties) {
    if (!properties.isEmpty()) {
      lines.add(
          new TreeMap<>(properties)
              .entrySet().stream()
                  .map(
                      entry ->
                          SqlText.quoteString(entry.getKey())
                              + " = "
                              + SqlText.quoteString(Secrets.mask(entry.getKey(), entry.getValue())))
                  .collect(joining(",\n  ", clause + " (\n  ", "\n)")));
    }
  }

  /** A required field needs no NOT NULL of its own where a named constraint gives it one. */
  private String column(NestedField field) {
    boolean constrained =
        constraints.ofColumn(field.name()).contains(" NOT NULL ENABLE ")
            || primaryKey.contains(field.name().toLowerCase(Locale.ROOT));
    String type =
        IcebergTypes.write(field.type()) + (field.isRequired() && !constrained ? " NOT NULL" : "");
    return column(field.name(), type, field.doc());
  }

  private String column(Column column) {
    return column(column.columnName(), column.fullDataType(), column.comment());
  }

  private String column(String name, String type, @Nullable String comment) {
    return SqlText.quoteName(name)
        + " "
        + type
        + constraints.ofColumn(name)
        + (comment == null ? "" : " COMMENT " + SqlText.quoteString(comment));
  }
}

package io.skep.core.catalog.schema;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.skep.core.model.Failure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;

/** Where Hive could not read a table, Spark stores a placeholder and puts its schema in JSON. */
public final class SparkSchema {
  private static final String SCHEMA = "spark.sql.sources.schema";

  private SparkSchema() {}

  static boolean describes(Table table) {
    List<FieldSchema> stored = table.getSd().getCols();
    boolean placeholder =
        stored.isEmpty()
            || (stored.size() == 1
                && stored.get(0).getName().equals("col")
                && stored.get(0).getType().equals("array<string>"));
    return placeholder && isIn(table);
  }

  /**
   * The columns as Spark declared them, the partition keys last. None if the table lacks Spark's
   * schema, and a refusal if that is damaged.
   */
  public static List<DeclaredColumn> columns(Table table) {
    try {
      return isIn(table) ? decode(table).columns() : List.of();
    } catch (UndecodableException e) {
      throw Failure.REFUSED.because(
          "Spark's schema of %s cannot be read. %s", table.getTableName(), e.getMessage());
    }
  }

  /** Whether Spark gives some column a default in the files that lack it. */
  public static boolean fillsMissingColumns(Table table) {
    return isIn(table) && json(table.getParameters()).contains("\"EXISTS_DEFAULT\"");
  }

  private static boolean isIn(Table table) {
    return table.getParameters().containsKey(SCHEMA)
        || table.getParameters().containsKey(SCHEMA + ".numParts");
  }

  static DeclaredSchema decode(Table table) {
    Map<String, String> parameters = table.getParameters();
    Set<String> keys =
        numbered(parameters, ".numPartCols", ".partCol.").stream()
            .map(key -> key.toLowerCase(Locale.ROOT))
            .collect(toSet());
    List<DeclaredColumn> columns =
        SchemaJson.array(SchemaJson.parse(json(parameters), SCHEMA), "fields").stream()
            .map(field -> column(field, keys))
            .sorted(Comparator.comparing(DeclaredColumn::partitionKey))
            .toList();
    if (columns.isEmpty()) {
      throw new UndecodableException(
          SCHEMA + " has no columns: the engine keeps them with the table's files");
    }
    Map<String, String> options = table.getSd().getSerdeInfo().getParameters();
    return new DeclaredSchema(columns, options == null ? null : options.get("path"), null, null);
  }

  /** Spark cuts a long schema into parts, to fit the Hive Metastore's limit on a parameter. */
  private static String json(Map<String, String> parameters) {
    String whole = parameters.get(SCHEMA);
    return whole != null ? whole : String.join("", numbered(parameters, ".numParts", ".part."));
  }

  private static List<String> numbered(Map<String, String> parameters, String count, String item) {
    String size = parameters.getOrDefault(SCHEMA + count, "0");
    if (!size.matches("\\d{1,9}")) {
      throw new UndecodableException(SCHEMA + count + " is not a number");
    }
    List<String> items = new ArrayList<>();
    for (int i = 0; i < Integer.parseInt(size); i++) {
      String value = parameters.get(SCHEMA + item + i);
      if (value == null) {
        throw new UndecodableException(SCHEMA + item + i + " is missing");
      }
      items.add(value);
    }
    return items;
  }

  private static DeclaredColumn column(JsonNode field, Set<String> partitionKeys) {
    String name = SchemaJson.text(field, "name");
    JsonNode metadata = field.path("metadata");
    String bounded = SchemaJson.optionalText(metadata, "__CHAR_VARCHAR_TYPE_STRING");
    return new DeclaredColumn(
        name,
        bounded != null ? bounded : typeName(field.path("type")),
        SchemaJson.optionalText(metadata, "comment"),
        !field.path("nullable").asBoolean(true),
        partitionKeys.contains(name.toLowerCase(Locale.ROOT)),
        SchemaJson.optionalText(metadata, "CURRENT_DEFAULT"));
  }

  private static String typeName(JsonNode type) {
    if (type.isTextual()) {
      return switch (type.textValue()) {
        case "byte" -> "tinyint";
        case "short" -> "smallint";
        case "integer" -> "int";
        case "long" -> "bigint";
        case "null" -> "void";
        default -> type.textValue();
      };
    }
    return switch (SchemaJson.text(type, "type")) {
      case "array" -> "array<" + typeName(type.path("elementType")) + ">";
      case "map" ->
          "map<" + typeName(type.path("keyType")) + "," + typeName(type.path("valueType")) + ">";
      case "struct" -> SchemaJson.struct(type, SparkSchema::typeName);
      case "udt" -> typeName(type.path("sqlType"));
      default -> throw new UndecodableException("The schema has an unknown kind of nested type");
    };
  }
}

package io.skep.upkeep.alter;

import io.skep.copy.history.LoadSnapshot;
import io.skep.core.catalog.table.PointerGuard;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Names;
import io.skep.core.model.TableKinds;
import io.skep.iceberg.EntryKind;
import io.skep.upkeep.job.UpkeepPolicy;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/** Which properties a statement may give a table or a database, and with which values. */
public final class PropertyRules {
  /** The metastore and Iceberg maintain these properties. A user's value would break the table. */
  public static final Set<String> KEPT =
      Set.of(
          "EXTERNAL",
          "table_type",
          "metadata_location",
          "previous_metadata_location",
          "metadata_hash",
          TableKinds.REGISTERED_METADATA,
          PointerGuard.NEWER_METADATA,
          "storage_handler",
          "transient_lastDdlTime",
          "numFiles",
          "numRows",
          "totalSize");

  private record Reserved(String names, String reason) {
    boolean includes(String name) {
      return Pattern.compile(names, Pattern.CASE_INSENSITIVE | Pattern.DOTALL)
          .matcher(name.strip())
          .matches();
    }
  }

  /** What a table that may have files cannot change. Engines read some in any letter case. */
  private static final List<Reserved> RESERVED =
      List.of(
          new Reserved(
              anyOf(KEPT)
                  + "|"
                  + anyOf(Set.of(LoadSnapshot.LAST))
                  + "|translated_to_external|skep\\.converted\\..*",
              "the metastore maintains it"),
          new Reserved(anyOf(TableProperties.RESERVED_PROPERTIES), "Iceberg maintains it"),
          new Reserved("owner|hive\\.metastore\\.table\\.owner", "use ALTER TABLE ... SET OWNER"),
          new Reserved(
              "transactional(_properties)?|soft_delete|bucketing_version|is_archived"
                  + "|original_location|archiving_level",
              "it says how Hive has laid out the table's files"),
          new Reserved(
              "spark\\.sql\\.(sources\\..*|partitionProvider)|iceberg\\.catalog|encryption\\..*"
                  + "|schema\\.name-mapping\\.default",
              "engines need it to read the table's files"));

  private static final String POINTER_GUARD = "skep.pointer.guard";
  private static final String TRINO_VIEW = "presto_view";
  private static final int NEWEST_FORMAT = 3;

  /** By property, a parser that throws an IllegalArgumentException for a value that is wrong. */
  private static final Map<String, Consumer<String>> PARSERS = parsers();

  private PropertyRules() {}

  /** Every value that a statement gives to a property of a table or a database passes here. */
  public static void checkValue(String name, String value) {
    UpkeepPolicy.check(name, value);
    try {
      PARSERS.getOrDefault(name, any -> {}).accept(value);
    } catch (IllegalArgumentException e) {
      throw Failure.INVALID_INPUT.because(
          "The property %s cannot be '%s': %s",
          name,
          Names.abbreviate(value),
          e instanceof NumberFormatException ? "it must be a number in range" : e.getMessage());
    }
  }

  public static void checkNewTable(Set<String> names) {
    for (String name : names) {
      if (KEPT.contains(name)
          || (TableProperties.RESERVED_PROPERTIES.contains(name)
              && !name.equals(TableProperties.FORMAT_VERSION))) {
        throw Failure.INVALID_OBJECT.because("The property %s is not for a statement to set", name);
      }
    }
  }

  /** The value is null if the property is to be removed. */
  static void checkChange(StoredTable table, String name, @Nullable String value) {
    if (name.equals("EXTERNAL") && isPlainHiveTable(table)) {
      return;
    }
    if (name.equals(TableProperties.FORMAT_VERSION) && value != null) {
      if (!EntryKind.TABLE.holds(table)
          || NumberUtils.toInt(value, Integer.MAX_VALUE) > NEWEST_FORMAT) {
        throw refusal(name, "only an Iceberg table has one, and the newest is " + NEWEST_FORMAT);
      }
      return;
    }
    if (name.equals(POINTER_GUARD) && "false".equalsIgnoreCase(value)) {
      throw refusal(name, "a late commit could then undo others");
    }
    if (TableKinds.isTrue(table.definition(), TRINO_VIEW)
        && (name.equals(TRINO_VIEW) || name.equals(DefinitionChanges.COMMENT))) {
      throw refusal(name, "Trino recognizes its views by it");
    }
    for (Reserved reserved : RESERVED) {
      if (reserved.includes(name)) {
        throw refusal(name, reserved.reason());
      }
    }
  }

  static MetastoreException refusal(String name, String reason) {
    return Failure.INVALID_OPERATION.because(
        "The property %s is not for a statement to change: %s", Names.abbreviate(name), reason);
  }

  /** Setting EXTERNAL is how Hive's users say whether such a table owns its files. */
  private static boolean isPlainHiveTable(StoredTable table) {
    return !TableKinds.isIceberg(table.definition()) && !TableKinds.isView(table.definition());
  }

  private static String anyOf(Set<String> names) {
    return names.stream().map(Pattern::quote).collect(Collectors.joining("|"));
  }

  private static Map<String, Consumer<String>> parsers() {
    Map<String, Consumer<String>> parsers = parsersByTypeOfDefault();
    parsers.put(TableKinds.PURGE_FLAG, oneOf("true", "false"));
    parsers.put(TableKinds.PROTECTED_FLAG, oneOf("true", "false"));
    parsers.put("EXTERNAL", oneOf("true", "false"));
    parsers.put(TableProperties.DEFAULT_FILE_FORMAT, oneOf("parquet", "orc", "avro"));
    parsers.put(TableProperties.METADATA_COMPRESSION, oneOf("none", "gzip"));
    parsers.put(TableProperties.WRITE_DISTRIBUTION_MODE, oneOf("none", "hash", "range"));
    parsers.put(TableProperties.DEFAULT_WRITE_METRICS_MODE, MetricsModes::fromString);
    parsers.put(
        TableProperties.PARQUET_COMPRESSION,
        oneOf("zstd", "snappy", "gzip", "lz4", "lz4_raw", "brotli", "lzo", "uncompressed", "none"));
    Stream.of(TableProperties.DELETE_MODE, TableProperties.UPDATE_MODE, TableProperties.MERGE_MODE)
        .forEach(name -> parsers.put(name, oneOf("copy-on-write", "merge-on-read")));
    return Map.copyOf(parsers);
  }

  /**
   * Iceberg parses a property only when it needs it, so a wrong one would fail some later commit.
   * Each constant {@code X} of its {@code TableProperties} has the type of {@code X_DEFAULT}.
   */
  private static Map<String, Consumer<String>> parsersByTypeOfDefault() {
    Map<Class<?>, Consumer<String>> byType =
        Map.of(
            int.class, Integer::parseInt,
            long.class, Long::parseLong,
            double.class, Double::parseDouble,
            boolean.class, oneOf("true", "false"));
    Map<String, Field> constants =
        Stream.of(TableProperties.class.getFields())
            .collect(Collectors.toMap(Field::getName, field -> field));
    Map<String, Consumer<String>> parsers = new HashMap<>();
    for (Field constant : constants.values()) {
      Field usual = constants.get(constant.getName() + "_DEFAULT");
      Consumer<String> parser = usual == null ? null : byType.get(usual.getType());
      if (parser != null) {
        try {
          parsers.put(String.valueOf(constant.get(null)), parser);
        } catch (IllegalAccessException e) {
          throw new LinkageError("Cannot read " + constant, e);
        }
      }
    }
    return parsers;
  }

  private static Consumer<String> oneOf(String... words) {
    return value -> {
      if (Stream.of(words).noneMatch(value::equalsIgnoreCase)) {
        throw new IllegalArgumentException("it must be one of " + String.join(", ", words));
      }
    };
  }
}

package io.skep.upkeep.job;

import io.skep.copy.write.WriteSettings;
import io.skep.core.model.Failure;
import io.skep.core.model.Names;
import io.skep.core.model.Settings;
import io.skep.core.model.TableKinds;
import io.skep.iceberg.FileOwnership;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/**
 * What a table's properties, or else its database's, ask of automatic upkeep.
 *
 * @param undoWindow how long a load's files and snapshot are left alone
 */
public record UpkeepPolicy(boolean enabled, Duration undoWindow) {
  public static final String ENABLED = TableKinds.UPKEEP_FLAG;
  public static final String UNDO_WINDOW = "skep.upkeep.undo.window";

  /** For a table that does not set Iceberg's property. */
  private static final Duration HISTORY = Duration.ofDays(7);

  /**
   * An engine that has just been told a metadata file's name must have time to open it, however
   * fast the commits come.
   */
  private static final int OLD_METADATA_FILES = 25;

  private static final Map<String, String> ICEBERG_PROPERTIES =
      Map.of(
          TableProperties.MAX_SNAPSHOT_AGE_MS, String.valueOf(HISTORY.toMillis()),
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
          TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, String.valueOf(OLD_METADATA_FILES));

  /** Fails if a value is malformed. */
  public static UpkeepPolicy of(
      Settings settings, Map<String, String> table, Map<String, String> database) {
    Map<String, String> properties = new HashMap<>(database);
    properties.putAll(table);
    properties.keySet().retainAll(Set.of(ENABLED, UNDO_WINDOW));
    properties.forEach(UpkeepPolicy::check);
    String window = properties.get(UNDO_WINDOW);
    return new UpkeepPolicy(
        Boolean.parseBoolean(properties.get(ENABLED)),
        window == null
            ? settings.get(UpkeepSettings.UPKEEP_UNDO_WINDOW)
            : Settings.parseDuration(window));
  }

  /** The properties of a table that SQL creates. Upkeep is on unless it or its database says no. */
  public static Map<String, String> forNewTable(
      Map<String, String> table, Map<String, String> database) {
    Map<String, String> properties = new LinkedHashMap<>(table);
    if (Boolean.parseBoolean(table.getOrDefault(ENABLED, database.getOrDefault(ENABLED, "true")))) {
      // A table that has the property no longer follows its database.
      if (!database.containsKey(ENABLED)) {
        properties.putIfAbsent(ENABLED, "true");
      }
      if (!FileOwnership.disablesGc(FileOwnership.toIceberg(table))) {
        properties.putAll(missingFrom(table));
      }
    }
    return properties;
  }

  /** Refuses a misspelled or malformed property of upkeep, which would silently do nothing. */
  public static void check(String name, String value) {
    if (name.equals(ENABLED)) {
      require(value.matches("(?i)true|false"), name, "true or false", value);
    } else if (name.equals(UNDO_WINDOW)) {
      require(value.matches("0|[0-9]{1,5}[smhd]"), name, "a time, such as 30m or 2h", value);
    } else if (name.toLowerCase(Locale.ROOT).startsWith(ENABLED)) {
      throw Failure.INVALID_INPUT.because(
          "There is no property %s. Upkeep has %s and %s",
          Names.abbreviate(name), ENABLED, UNDO_WINDOW);
    }
  }

  /** Those of Iceberg's properties for a table under upkeep that this one lacks. */
  public static Map<String, String> missingFrom(Map<String, String> properties) {
    Map<String, String> missing = new TreeMap<>(ICEBERG_PROPERTIES);
    missing.keySet().removeAll(properties.keySet());
    return missing;
  }

  /** How long the table keeps a snapshot. */
  public static Duration history(TableMetadata table) {
    return Duration.ofMillis(
        WriteSettings.number(table, TableProperties.MAX_SNAPSHOT_AGE_MS, HISTORY.toMillis()));
  }

  /** Loads since this time, in milliseconds, are left alone. */
  public long undoableSince() {
    return System.currentTimeMillis() - undoWindow.toMillis();
  }

  /** How long automatic upkeep keeps a snapshot. */
  public Duration retention(TableMetadata table) {
    return ObjectUtils.max(history(table), undoWindow);
  }

  private static void require(boolean valid, String name, String expected, String value) {
    if (!valid) {
      throw Failure.INVALID_INPUT.because(
          "The property %s must be %s, not '%s'", name, expected, Names.abbreviate(value));
    }
  }
}

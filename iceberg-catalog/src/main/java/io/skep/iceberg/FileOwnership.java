package io.skep.iceberg;

import static io.skep.core.model.TableKinds.PURGE_FLAG;
import static org.apache.iceberg.TableProperties.GC_ENABLED;

import io.skep.core.model.TableKinds;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.Table;
import org.jspecify.annotations.Nullable;

/**
 * Whether a table's files are its own to delete. Iceberg says so in the property {@code
 * gc.enabled}, and Hive in the parameter {@code external.table.purge}. Iceberg's Hive catalog
 * translates between them in {@code HMSTablePropertyHelper}.
 */
public final class FileOwnership {
  /** The parameters that are set here, and never copied from a table's properties. */
  static final Set<String> PARAMETERS =
      Set.of(GC_ENABLED, PURGE_FLAG, TableKinds.REGISTERED_METADATA);

  private FileOwnership() {}

  /** As Iceberg reads the property: anything but true is false. */
  public static boolean disablesGc(Map<String, String> properties) {
    return isOff(properties.get(GC_ENABLED));
  }

  /** Properties in Hive's words, put into Iceberg's. Where the two disagree, false wins. */
  public static Map<String, String> toIceberg(Map<String, String> properties) {
    Map<String, String> translated = new HashMap<>(properties);
    String purge = translated.remove(PURGE_FLAG);
    if (purge != null && !disablesGc(properties)) {
      translated.put(GC_ENABLED, purge);
    }
    return translated;
  }

  /**
   * Follows a change of the table's properties, which may have either name. Only a change gives a
   * table its files, so a registered copy does not get them from a property that it inherited.
   */
  static void follow(
      Map<String, String> parameters, Map<String, String> before, Map<String, String> after) {
    boolean gcChanged = !Objects.equals(before.get(GC_ENABLED), after.get(GC_ENABLED));
    if (gcChanged) {
      // Earlier releases copied the property under its own name.
      parameters.remove(GC_ENABLED);
    }
    if (gcChanged || !Objects.equals(before.get(PURGE_FLAG), after.get(PURGE_FLAG))) {
      String value = after.get(gcChanged ? GC_ENABLED : PURGE_FLAG);
      parameters.compute(PURGE_FLAG, (key, old) -> value);
    }
    if (Boolean.parseBoolean(parameters.get(PURGE_FLAG))
        && (disablesGc(after) || disablesGc(parameters) || isOff(after.get(PURGE_FLAG)))) {
      parameters.put(PURGE_FLAG, "false");
    }
  }

  static void register(Table table, String pointer) {
    if (!TableKinds.isView(table)) {
      TableKinds.makeExternal(table);
      table.getParameters().remove(PURGE_FLAG);
      // It was the original that asked for upkeep.
      table.getParameters().remove(TableKinds.UPKEEP_FLAG);
      table.putToParameters(TableKinds.REGISTERED_METADATA, pointer);
    }
  }

  private static boolean isOff(@Nullable String flag) {
    return flag != null && !Boolean.parseBoolean(flag);
  }
}

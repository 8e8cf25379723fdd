package io.skep.core.lock;

import io.skep.core.model.Failure;
import io.skep.core.model.Names;
import io.skep.core.partition.PartitionNames;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.jspecify.annotations.Nullable;

/**
 * One component of a lock request. As in stock, the names present decide its level.
 *
 * @param table empty for the whole database
 * @param partition empty for the whole table
 */
record Claim(LockType type, String database, String table, String partition) {
  static Claim of(LockComponent component) {
    if (!component.isSetType()) {
      throw Failure.REFUSED.because("A lock component has no type, or an unknown one");
    }
    Claim claim =
        new Claim(
            component.getType(),
            Names.normalize(component.getDbname(), "database"),
            name(component.getTablename()),
            partitionName(component.getPartitionname()));
    Names.checkLength(claim.database, "database", Failure.REFUSED);
    Names.checkLength(claim.table, "table", Failure.REFUSED);
    PartitionNames.checkLength(claim.partition);
    if (claim.table.isEmpty() && !claim.partition.isEmpty()) {
      throw Failure.REFUSED.because("The lock on partition %s names no table", claim.partition);
    }
    return claim;
  }

  static String name(@Nullable String name) {
    return name == null ? "" : Names.normalize(name, "object");
  }

  /** Keys are in lower case, and values keep theirs. */
  static String partitionName(@Nullable String name) {
    if (name == null) {
      return "";
    }
    return Arrays.stream(name.split("/", -1))
        .map(
            part -> {
              int value = part.indexOf('=') + 1;
              return part.substring(0, value).toLowerCase(Locale.ROOT) + part.substring(value);
            })
        .collect(Collectors.joining("/"));
  }
}

package io.skep.upkeep.convert;

import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.TableKinds;
import org.apache.iceberg.FileFormat;

/**
 * Hive's files lack their partition keys, which an Iceberg reader takes from the manifest. Until <a
 * href="https://github.com/trinodb/trino/pull/26866">October 2025</a>, Trino did not do that for
 * Avro, and gave NULL. No metadata can change that, and Skep cannot know who will read the table.
 */
final class AvroPartitions {
  private static final String ALLOWED = "skep.convert.allow-partitioned-avro";

  private AvroPartitions() {}

  static void requireReadable(StoredTable table, Listing listing) {
    if (table.isPartitioned()
        && !TableKinds.isTrue(table.definition(), ALLOWED)
        && listing.files().stream().anyMatch(it -> it.directory().format() == FileFormat.AVRO)) {
      throw new NotConvertible(
          "it has partitions of Avro files, whose keys Trino releases from before October 2025 would"
              + " read as NULL. If no such release will read it before you have run OPTIMIZE TABLE"
              + " with REWRITE ALL, set its property '%s' to 'true'",
          ALLOWED);
    }
  }
}

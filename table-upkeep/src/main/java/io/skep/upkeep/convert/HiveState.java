package io.skep.upkeep.convert;

import io.skep.core.catalog.table.StoredTable;
import java.util.List;

/** A Hive table and its partitions, as one transaction saw them. */
record HiveState(StoredTable stored, HiveTable table, List<HiveDirectory> directories) {
  boolean ownsFiles() {
    return TableParameters.ownsFiles(stored, table, directories);
  }
}

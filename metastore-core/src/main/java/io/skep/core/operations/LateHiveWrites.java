package io.skep.core.operations;

import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.TableKinds;
import io.skep.core.storage.DirectoryEntry;
import io.skep.core.storage.Warehouse;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.TableProperties;

/**
 * Fails a writer that still takes a converted table for a Hive table. It has moved its files into
 * the table's directory, where no Iceberg reader looks, and now reports them to the metastore. A
 * writer of partitions needs no such check, since the table has none left.
 */
public final class LateHiveWrites {
  /**
   * The parameter of a converted table that had no partitions: when the newest file in its
   * directory was written, in milliseconds by the storage's clock.
   */
  public static final String NEWEST_FILE = "skep.converted.newest-file";

  private LateHiveWrites() {}

  static void refuse(Warehouse warehouse, Caller caller, StoredTable table) {
    String mark = table.parameters().get(NEWEST_FILE);
    String home = table.location();
    if (mark == null
        || home == null
        || !TableKinds.isIceberg(table.definition())
        || table.parameters().containsKey(TableProperties.WRITE_DATA_LOCATION)) {
      return;
    }
    long newest = NumberUtils.toLong(mark, Long.MAX_VALUE);
    for (DirectoryEntry file : warehouse.list(caller, home)) {
      if (!file.isDirectory()
          && !file.isHidden()
          && file.length() > 0
          && file.modified() > newest) {
        throw Failure.INVALID_OPERATION.because(
            "%s has been converted to Iceberg, so the rows that were written to %s since are not in"
                + " it. Move that file away, and write its rows through Iceberg",
            table.key(), file.location());
      }
    }
  }
}

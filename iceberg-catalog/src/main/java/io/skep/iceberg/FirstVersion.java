package io.skep.iceberg;

import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Caller;
import java.util.function.Consumer;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/**
 * The first version of an Iceberg table that takes over a Hive table's row. Nothing of it is
 * stored.
 *
 * @param definition the row, with only those parameters that Iceberg's metadata gives
 */
public record FirstVersion(MetadataVersion version, Table definition) {
  /** Applies the operations to the empty table. The result is to be written to the pointer. */
  public static FirstVersion of(
      StoredTable hive,
      TableMetadata empty,
      FileIO io,
      Consumer<org.apache.iceberg.Table> operations,
      String pointer) {
    StagedTable staged = new StagedTable(hive, empty, io);
    operations.accept(new BaseTable(staged, hive.key().toString(), report -> {}));
    Metadata first = new Metadata.OfTable(staged.current()).storedAt(pointer);
    Table definition = first.define(hive.key(), Caller.ANONYMOUS, pointer);
    definition.setOwner(hive.definition().getOwner());
    definition.setOwnerType(hive.definition().getOwnerType());
    return new FirstVersion(MetadataVersion.of(pointer, first), definition);
  }

  public TableMetadata metadata() {
    return version.table();
  }

  /** The content of the metadata file. */
  public byte[] json() {
    return version.json();
  }
}

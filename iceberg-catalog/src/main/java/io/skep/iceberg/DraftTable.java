package io.skep.iceberg;

import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** A table that does not exist yet, so that its first files can be written before it does. */
public final class DraftTable {
  private final TableChange.Create creation;

  DraftTable(TableChange.Create creation) {
    this.creation = creation;
  }

  /** It has no snapshot. */
  public TableMetadata metadata() {
    return ((Metadata.OfTable) creation.first()).table();
  }

  public LocationProvider dataLocations() {
    return StagedTable.dataLocations(creation.key(), Map.of(), metadata());
  }

  /** The creation of the table, with all that the operations commit in its first version. */
  public TableChange createWith(FileIO io, Consumer<Table> operations) {
    StagedTable staged = new StagedTable(creation.key(), Map.of(), metadata(), io);
    operations.accept(new BaseTable(staged, creation.key().toString(), report -> {}));
    return new TableChange.Create(
        creation.key(), new Metadata.OfTable(staged.current()), creation.complete());
  }
}

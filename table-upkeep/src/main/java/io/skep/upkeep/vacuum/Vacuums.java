package io.skep.upkeep.vacuum;

import io.skep.core.catalog.table.PointerGuard;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.storage.IcebergFiles;
import io.skep.core.storage.IcebergTable;
import io.skep.core.storage.IcebergVacuum;
import io.skep.core.storage.Warehouse;
import io.skep.iceberg.IcebergTables;
import io.skep.upkeep.job.JobContext;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;

/** What both kinds of VACUUM need, and what both refuse. */
public record Vacuums(Warehouse warehouse, IcebergTables tables) {
  /** The table's row and metadata, at one moment. */
  record Version(StoredTable stored, TableMetadata metadata) {}

  /** Refuses a table whose files Skep must not delete. */
  Version open(Caller caller, StoredTable stored) {
    // Its newer files would look like orphans.
    PointerGuard.requireNotBehind(IcebergTables.requireTable(stored));
    TableMetadata metadata = tables.current(caller, stored).table();
    Optional<String> objection = IcebergFiles.whyNotDeletable(metadata);
    if (objection.isPresent()) {
      throw Failure.REFUSED.because("Cannot vacuum %s, since %s", stored.key(), objection.get());
    }
    return new Version(stored, metadata);
  }

  Version open(JobContext context) {
    return open(context.target().caller(), context.target().find());
  }

  IcebergVacuum files(JobContext context, Version version) {
    StoredTable stored = version.stored();
    IcebergTable table = IcebergTable.of(stored.location(), stored.parameters()).orElseThrow();
    return warehouse.vacuum(context.target().caller(), stored.id(), table, context::check);
  }
}

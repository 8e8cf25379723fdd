package io.skep.upkeep.vacuum;

import io.skep.core.catalog.table.PointerGuard;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.memory.Reservation;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.storage.IcebergFiles;
import io.skep.core.storage.IcebergTable;
import io.skep.core.storage.IcebergVacuum;
import io.skep.core.storage.Warehouse;
import io.skep.iceberg.IcebergTables;
import io.skep.upkeep.convert.Converter;
import io.skep.upkeep.convert.LateFiles;
import io.skep.upkeep.job.JobContext;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;

/** What both kinds of VACUUM need, and what both refuse. */
public record Vacuums(Warehouse warehouse, IcebergTables tables, Converter converter) {
  /** The table's row and metadata, at one moment. */
  record Version(StoredTable stored, TableMetadata metadata) {}

  /** Refuses early, but leaves a converted table to its job, whose refusal names late files. */
  void check(Caller caller, StoredTable stored) {
    Version version = read(caller, stored);
    if (!converter.hasConverted(stored)) {
      requireDeletable(version, () -> "");
    }
  }

  /** Refuses a table whose files Skep must not delete. */
  Version open(JobContext context) {
    Version version = read(context.target().caller(), context.target().find());
    requireDeletable(version, () -> lateFilesNote(context, version));
    return version;
  }

  /** Empty unless the table was converted. */
  Optional<LateFiles> lateFiles(JobContext context) {
    return converter.lateFiles(context);
  }

  /** The end of a report on a converted table that Hive's writers have added files to. */
  String lateFilesNote(JobContext context, Version version) {
    Reservation memory = Reservation.current().part();
    try (memory) {
      return converter
          .lateFiles(context)
          .map(it -> it.note(added -> files(context, version).unreached(added, version.metadata())))
          .orElse("");
    }
  }

  IcebergVacuum files(JobContext context, Version version) {
    StoredTable stored = version.stored();
    IcebergTable table = IcebergTable.of(stored.location(), stored.parameters()).orElseThrow();
    return warehouse.vacuum(context.target().caller(), stored.id(), table, context::check);
  }

  private Version read(Caller caller, StoredTable stored) {
    // Its newer files would look like orphans.
    PointerGuard.requireNotBehind(IcebergTables.requireTable(stored));
    return new Version(stored, tables.current(caller, stored).table());
  }

  private static void requireDeletable(Version version, Supplier<String> note) {
    Optional<String> objection = IcebergFiles.whyNotDeletable(version.metadata());
    if (objection.isPresent()) {
      throw Failure.REFUSED.because(
          "Cannot vacuum %s, since %s.%s", version.stored().key(), objection.get(), note.get());
    }
  }
}

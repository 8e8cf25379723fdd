package io.skep.copy.history;

import io.skep.copy.queue.ClaimedLoad;
import io.skep.copy.queue.UncommittedFiles;
import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.model.Caller;
import io.skep.core.postgres.Postgres;
import io.skep.core.storage.StreamedFiles;
import io.skep.core.storage.Warehouse;
import io.skep.core.storage.WarehouseFileIo;
import io.skep.iceberg.IcebergTables;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.io.FileIO;

/** Opens the tables that are loaded into, with file access confined to each one's location. */
public record TargetTables(
    Postgres postgres,
    Warehouse warehouse,
    Constraints constraints,
    IcebergTables tables,
    UncommittedFiles uncommitted) {
  public TargetTable open(ClaimedLoad claim) {
    StoredTable table = postgres.autocommit(t -> tables.find(t, claim.tableId(), claim.table()));
    return open(table, claim.caller(), files -> uncommitted.announce(claim, files));
  }

  /** For background work that writes no file. */
  public TargetTable openToRead(StoredTable table) {
    return open(
        table,
        ownerOf(table),
        files -> {
          throw new IllegalStateException("Reading a table must not write " + files);
        });
  }

  /** Background work uses HDFS as the table's owner, who can be expected to have access. */
  public static Caller ownerOf(StoredTable table) {
    return new Caller(table.copy().getOwner(), List.of()).admitted();
  }

  public TargetTable open(StoredTable table, Caller user, Consumer<List<String>> announce) {
    Caller caller = warehouse.confine(user, table.location());
    StreamedFiles files = warehouse.files(caller);
    FileIO io = new WarehouseFileIo(files, file -> announce.accept(List.of(file)));
    return new TargetTable(
        postgres,
        constraints,
        tables,
        table.id(),
        table.key(),
        caller,
        files,
        io,
        announce,
        other -> reader(other, user));
  }

  /** The user, who may now reach only the files of a table in that directory. */
  public Caller confine(Caller user, String directory) {
    return warehouse.confine(user, directory);
  }

  public StreamedFiles files(Caller confined) {
    return warehouse.files(confined);
  }

  private FileIO reader(StoredTable table, Caller user) {
    return new WarehouseFileIo(
        warehouse.files(warehouse.confine(user, table.location())), file -> {});
  }
}

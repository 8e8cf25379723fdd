package io.skep.copy.job;

import io.skep.core.ddl.Subjects;
import io.skep.core.warehouse.StreamedFiles;
import io.skep.iceberg.CommitRider;
import io.skep.iceberg.IcebergTables;
import io.skep.iceberg.StoredTableOperations;
import io.skep.iceberg.WarehouseFileIo;
import org.apache.iceberg.io.FileIO;

/**
 * The table of one attempt.
 *
 * @param io announces each file that it creates
 */
record Target(
    Subjects subjects,
    Claim claim,
    StreamedFiles files,
    FileIO io,
    Lineage lineage,
    FileHistory history) {
  static Target of(Subjects subjects, Claim claim) {
    StreamedFiles files = subjects.warehouse().files(claim.caller());
    Outputs outputs = new Outputs(subjects);
    IcebergTables tables = new IcebergTables(subjects);
    return new Target(
        subjects,
        claim,
        files,
        new WarehouseFileIo(files, location -> outputs.announce(claim, location)),
        new Lineage(
            subjects.postgres(), claim.tableId(), file -> tables.read(claim.caller(), file)),
        new FileHistory(claim.tableId()));
  }

  StoredTableOperations open(CommitRider rider) {
    return new StoredTableOperations(
        subjects, claim.caller(), claim.tableId(), claim.table(), io, rider);
  }
}

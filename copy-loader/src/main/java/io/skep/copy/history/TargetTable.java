package io.skep.copy.history;

import io.skep.core.catalog.constraint.Constraints;
import io.skep.core.catalog.constraint.RowConstraint;
import io.skep.core.catalog.table.StoredTable;
import io.skep.core.catalog.table.Tables;
import io.skep.core.model.Caller;
import io.skep.core.model.RunningCall;
import io.skep.core.model.TableKey;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.Transaction;
import io.skep.core.postgres.WaitQueues;
import io.skep.core.storage.StreamedFiles;
import io.skep.iceberg.IcebergTables;
import io.skep.iceberg.MetadataVersion;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/**
 * A table that is loaded into, and its history.
 *
 * @param name for messages, since the table may be renamed
 * @param io announces each file that it creates
 * @param announce records files before they exist, so that they are deleted unless committed
 * @param readers reads any table, such as a foreign key's parent, within its own location
 */
public record TargetTable(
    Postgres postgres,
    Constraints constraints,
    IcebergTables tables,
    long id,
    TableKey name,
    Caller caller,
    StreamedFiles files,
    FileIO io,
    Consumer<List<String>> announce,
    Function<StoredTable, FileIO> readers) {
  public LoadCommitStore commits() {
    return new LoadCommitStore(id);
  }

  public RetryStore retries() {
    return new RetryStore(id);
  }

  public LoadFileStore history(TableMetadata version) {
    return new LoadFileStore(id, LoadSnapshot.tableUuid(version));
  }

  public <T> T read(Function<Transaction, T> statement) {
    return postgres.autocommit(statement);
  }

  /** For several statements that must see the same. */
  <T> T readAtOnce(Function<Transaction, T> statements) {
    return postgres.snapshot(statements);
  }

  /** Until this is closed, the load holds no slot and counts as waiting for an engine. */
  public RunningCall.Pause pauseForEngine() {
    return postgres.queues().begin(WaitQueues.Kind.ENGINE);
  }

  public void write(Consumer<Transaction> work) {
    postgres.execute(work);
  }

  /** Does the work under the table's lock. False if the table has moved on from that version. */
  boolean writeIfCurrent(MetadataVersion version, Consumer<Transaction> work) {
    return postgres.write(
        transaction -> {
          boolean current = version.isCurrentIn(lock(transaction));
          if (current) {
            work.accept(transaction);
          }
          return current;
        });
  }

  /** The table as it is now, under whichever name. Fails if it was dropped. */
  public StoredTable find() {
    return postgres.autocommit(t -> tables.find(t, id, name));
  }

  /** As {@link #find}, and locks the table's row for the rest of the transaction. */
  public StoredTable lock(Transaction transaction) {
    Tables.lock(transaction, id, name);
    return tables.find(transaction, id, name);
  }

  /** The constraints that rows must pass, with the column names of that version. */
  public SQLAllTableConstraints rowConstraints(TableMetadata version) {
    return constraints.onRows(caller, id, version);
  }

  /** The table that one of this table's foreign keys points at, if the user may read it. */
  public StoredTable parent(RowConstraint foreignKey) {
    return constraints.parent(caller.toBeChecked(), id, foreignKey);
  }

  /** Whether permissions are on, so that not every user may see every table. */
  public boolean hasHiddenTables() {
    return constraints.mayHideTables(caller.toBeChecked());
  }

  /** The enabled foreign keys that point at this table. */
  public List<Constraints.Child> children() {
    return postgres.snapshot(this::children);
  }

  /** The same, read inside the transaction that has locked the table. */
  public List<Constraints.Child> children(Transaction transaction) {
    return constraints.children(transaction, caller.toBeChecked(), id);
  }

  /** A constraint of this table or of a related one, with the column names of that version. */
  public Optional<RowConstraint> constraint(long tableId, TableMetadata version, String named) {
    return constraints.chosen(caller, tableId, version, named::equals).stream().findFirst();
  }

  /** The enabled constraints, read inside the transaction that has locked the table. */
  public SQLAllTableConstraints rowConstraints(Transaction transaction, TableMetadata version) {
    return constraints.onRows(transaction, id, version);
  }
}

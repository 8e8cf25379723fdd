package io.skep.copy.scan;

import io.skep.copy.batch.Batch;
import io.skep.copy.commit.SnapshotCommit;
import io.skep.core.memory.Reservation;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.PartitionUtil;

/**
 * Reads an Iceberg table's data files as its engines do: with every delete applied, and with the
 * columns of a later schema. Safe for several threads. It keeps the delete files that it has read
 * until it is closed, so use it for the tasks of one scan.
 */
public final class TableRows implements AutoCloseable {
  private final Schema projection;
  private final FileRows files;
  private final Reservation memory = Reservation.current().part("The table's deletes").detach();
  private final PositionDeletes positionDeletes;
  private final EqualityDeletes equalityDeletes;

  /**
   * @param projection some of the table's columns, and any of {@code MetadataColumns.ROW_ID} and
   *     {@code LAST_UPDATED_SEQUENCE_NUMBER}. With none, the batches only count rows
   */
  public TableRows(TableMetadata table, FileIO io, Schema projection) {
    this.projection = projection;
    this.files = new FileRows(table, io);
    this.positionDeletes = new PositionDeletes(files, io, this::reserve);
    this.equalityDeletes = new EqualityDeletes(files, table, this::reserve);
  }

  /** That version as a table, to which nothing can be committed. */
  public static Table readOnly(TableMetadata table, FileIO io) {
    return new BaseTable(new StaticTableOperations(table, io), table.location(), report -> {});
  }

  /** A scan of that version's current snapshot, which plans on the calling thread. */
  public static TableScan scan(TableMetadata table, FileIO io) {
    return readOnly(table, io).newScan().planWith(SnapshotCommit.callingThread());
  }

  /**
   * Gives the live rows of the task's whole file, in order. The task's filter is not applied. A
   * batch has the projection's columns, is never empty, and is valid only during the call. Its
   * lines are the rows' positions in the file, from 1.
   *
   * @param sink returns whether it wants more
   * @return false if the sink stopped the reading
   */
  public boolean read(FileScanTask task, Predicate<Batch> sink) {
    Map<Integer, ?> constants = PartitionUtil.constantsMap(task);
    if (task.deletes().isEmpty()) {
      return files.read(task.file(), projection, constants, sink);
    }
    Schema needed = equalityDeletes.withKeys(projection, task);
    PositionDeleteIndex positions = positionDeletes.of(task);
    EqualityDeletes.RowTest hasDeletedKey = equalityDeletes.test(task, needed);
    Batch live = Batch.of(projection);
    int[] kept = new int[live.capacity()];
    return files.read(
        task.file(),
        needed,
        constants,
        batch -> {
          int count = 0;
          for (int row = 0; row < batch.size(); row++) {
            if (!positions.isDeleted(batch.line(row) - 1) && !hasDeletedKey.test(batch, row)) {
              kept[count++] = row;
            }
          }
          live.addRows(batch, kept, count);
          boolean more = live.size() == 0 || sink.test(live);
          live.clear();
          return more;
        });
  }

  @Override
  public void close() {
    memory.close();
  }

  private synchronized void reserve(long bytes) {
    memory.grow(bytes);
  }
}

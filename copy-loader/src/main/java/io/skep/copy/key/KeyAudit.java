package io.skep.copy.key;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Vector;
import io.skep.copy.pipeline.LoadPipeline;
import io.skep.copy.pipeline.ParallelTask;
import io.skep.copy.pipeline.Progress;
import io.skep.copy.pipeline.Resources;
import io.skep.copy.scan.TableRows;
import io.skep.core.memory.Reservation;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;

/**
 * Checks a key on rows that are in data files.
 *
 * @param counts whether the files that it reads count as progress
 */
public record KeyAudit(KeyedTables tables, Resources resources, Progress progress, boolean counts) {
  private static final long MEMORY_PER_THREAD = 16 << 20;

  /**
   * Counts the rows of these files that lack a parent, or that repeat a key of theirs or of the
   * other files. NULLs in a primary key are not its concern.
   *
   * @param others gives the files of the key's target to compare with, given what could match
   */
  public void check(
      Key key,
      List<FileScanTask> files,
      Function<Expression, List<FileScanTask>> others,
      Violations found) {
    String names = key.columns().names();
    withIndex(
        key.columns(),
        index -> {
          read(tables.own(), files, key.columns(), keys -> index.addRows(keys, row -> 0));
          addStored(index, key, others.apply(index.filter(key.targetColumns())));
          index.join(
              (group, values) -> {
                long faulty = faultyRows(key, group);
                if (faulty > 0) {
                  found.add(faulty, List.of(example(key, names, values.get(), group)));
                }
                return false;
              });
        });
  }

  /** Adds files of the key's target, as the other side of the join. */
  void addStored(KeyIndex index, Key key, List<FileScanTask> files) {
    addStored(index, tables.rows(key.targetId()), files, key.targetColumns());
  }

  void addStored(KeyIndex index, StoredRows table, List<FileScanTask> files, KeyColumns columns) {
    read(table, files, columns, keys -> index.addOthers(keys, row -> KeyIndex.STORED));
  }

  void withIndex(KeyColumns columns, Consumer<KeyIndex> work) {
    Reservation memory = resources.reserve(KeyIndex.memoryOf(resources), progress);
    try (memory;
        KeyIndex index = new KeyIndex(columns.types(), resources, progress)) {
      work.accept(index);
    }
  }

  void read(
      StoredRows table, List<FileScanTask> files, KeyColumns columns, Consumer<List<Vector>> sink) {
    Schema projection = columns.projection();
    read(table, files, projection, (task, batch) -> sink.accept(columns.in(projection, batch)));
  }

  /** Gives the live rows in no set order, and from several threads at once. */
  public void read(
      StoredRows table,
      List<FileScanTask> files,
      Schema projection,
      BiConsumer<FileScanTask, Batch> sink) {
    long most = Math.min(resources.threads(), resources.memory() / MEMORY_PER_THREAD);
    ParallelTask threads =
        new ParallelTask((int) Math.max(1, Math.min(most, files.size())), progress);
    Queue<FileScanTask> unread = new ConcurrentLinkedQueue<>(files);
    Reservation memory = Reservation.current();
    try (TableRows rows = new TableRows(table.metadata(), table.io(), projection)) {
      threads.run(
          thread -> {
            for (FileScanTask file = unread.poll(); file != null; file = unread.poll()) {
              Reservation ofFile = memory.part();
              try (ofFile) {
                read(rows, file, threads, sink);
              }
            }
          });
    } catch (IOException e) {
      throw LoadPipeline.storageFailure("read the table's files", e);
    }
  }

  private void read(
      TableRows rows,
      FileScanTask file,
      ParallelTask threads,
      BiConsumer<FileScanTask, Batch> sink) {
    threads.check();
    rows.read(
        file,
        batch -> {
          threads.check();
          sink.accept(file, batch);
          return true;
        });
    if (counts) {
      progress.fileRead(file.length(), Math.max(0, file.file().recordCount()));
    }
  }

  /** Of the rows that share a unique key, one is in order. */
  private static long faultyRows(Key key, KeyGroups.Group group) {
    if (key.isForeign()) {
      return group.stored ? 0 : group.rows;
    }
    return group.stored ? group.rows : group.rows - 1;
  }

  private static String example(Key key, String names, String values, KeyGroups.Group group) {
    String pair = (names.contains(",") ? "(%s) = (%s)" : "%s = %s").formatted(names, values);
    if (key.isForeign()) {
      return pair + " is not in " + key.targetName();
    }
    return group.stored ? pair + " is repeated" : pair + " is in " + group.rows + " rows";
  }
}

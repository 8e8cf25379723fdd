package io.skep.copy.pipeline;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.RowError;
import io.skep.core.memory.Reservation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.commons.io.function.IOConsumer;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches the text of rejected records, by reading again the pieces that hold them. So a load
 * without errors pays nothing, and it makes no difference which step rejected a record.
 */
final class RecordKeeper {
  /** A file of up to this size is also kept whole. */
  static final int MAX_COPY_BYTES = 1 << 20;

  private static final Logger LOG = LoggerFactory.getLogger(RecordKeeper.class);

  private final ColumnPlan plan;
  private final FirstErrors errors;
  private final FirstRecords records;
  private final ParallelTask task;
  private final Reservation memory;
  private final Map<FileScan, byte[]> copies = new ConcurrentHashMap<>();

  /** The plan is the load's, but with notes that nobody reads. */
  RecordKeeper(
      ColumnPlan plan, FirstErrors errors, long size, ParallelTask task, Reservation memory) {
    this.plan = plan;
    this.errors = errors;
    this.records = new FirstRecords(size);
    this.task = task;
    this.memory = memory;
  }

  /** The files are in order, and have been read. Records go before copies, if room is short. */
  void fetch(List<FileScan> files, boolean withCopies) throws IOException {
    forEach(files, this::readRecords);
    List<FileScan> small = new ArrayList<>();
    long room = withCopies ? records.room() : 0;
    for (FileScan scan : files) {
      if (scan.file().size() <= Math.min(room, MAX_COPY_BYTES)) {
        small.add(scan);
        room -= scan.file().size();
      }
    }
    forEach(
        small,
        scan -> {
          try (InputStream content = scan.file().content().newStream()) {
            copies.put(scan, content.readAllBytes());
          }
        });
  }

  Rejects of(FileScan scan) {
    return new Rejects(
        scan.records().rejected().values().stream().mapToLong(BitSet::cardinality).sum(),
        scan.isSkipped() ? null : scan.records().numbered(),
        records.headerOf(scan.order()),
        records.of(scan.order()),
        copies.get(scan));
  }

  /** The load has read these files well enough, so a failure now only means that less is kept. */
  private void forEach(List<FileScan> files, IOConsumer<FileScan> work) throws IOException {
    Queue<FileScan> left = new ConcurrentLinkedQueue<>(files);
    task.run(
        thread -> {
          for (FileScan scan = left.poll(); scan != null; scan = left.poll()) {
            task.check();
            try {
              work.accept(scan);
            } catch (IOException | UncheckedIOException | NotFoundException | BadFileException e) {
              LOG.debug("Not all that a load rejected could be read again", e);
            }
          }
        });
  }

  private void readRecords(FileScan first) throws IOException {
    NavigableMap<Integer, BitSet> rejected = first.records().rejected();
    try (FileScan again = new FileScan(first.file(), first.order(), plan, new Progress())) {
      Batch batch = plan.newBatch();
      batch.askForTexts();
      int piece = 0;
      for (Integer next = rejected.ceilingKey(piece);
          next != null && records.mayTake(first.order(), RecordTally.position(next, 0));
          next = rejected.ceilingKey(++piece)) {
        readPiece(again, batch, rejected.get(piece));
      }
    }
  }

  /** Passes over a piece without rejected records. */
  private void readPiece(FileScan file, Batch batch, @Nullable BitSet rejected) throws IOException {
    task.check();
    Reservation ofPiece = memory.part();
    try (ofPiece) {
      FileScan.Numbered taken = file.take();
      if (taken == null) {
        throw new IOException("it has fewer pieces than before");
      }
      byte[] header = taken.number() == 0 ? file.header() : null;
      if (header != null) {
        records.add(file.order(), FirstRecords.HEADER, new Rejects.Kept(0, header, null, null));
      }
      if (rejected != null) {
        Batch own = file.batchFor(batch);
        taken.piece().read(own, () -> keep(file, taken.number(), own, rejected));
      }
    }
  }

  private void keep(FileScan file, int piece, Batch batch, BitSet rejected) {
    task.check();
    file.records().add(piece, batch);
    for (int row = 0; row < batch.size(); row++) {
      long position = batch.position(row);
      byte[] text = rejected.get(RecordTally.indexOf(position)) ? batch.text(row) : null;
      if (text != null) {
        RowError error = errors.of(file, batch.line(row), position);
        records.add(
            file.order(),
            position,
            new Rejects.Kept(
                batch.line(row),
                text,
                error == null ? null : error.column(),
                error == null ? null : error.reason()));
      }
    }
    batch.clear();
  }
}

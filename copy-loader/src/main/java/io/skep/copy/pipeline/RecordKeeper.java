package io.skep.copy.pipeline;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Notes;
import io.skep.copy.batch.RowError;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.format.FormatReader;
import io.skep.core.memory.Reservation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.iceberg.exceptions.NotFoundException;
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
            } catch (IOException
                | UncheckedIOException
                | NotFoundException
                | BadFileException
                | BadValueException e) {
              LOG.debug("Not all that a load rejected could be read again", e);
            }
          }
        });
  }

  private void readRecords(FileScan file) throws IOException {
    if (!wantsFrom(file, 0)) {
      return;
    }
    Reservation ofFile = memory.part();
    try (ofFile;
        WholeRecords again = new WholeRecords(file.file())) {
      FormatReader reader = again.open(plan.forFile(file.file(), new Notes()).request());
      byte[] header = reader.header();
      if (header != null) {
        records.add(file.order(), FirstRecords.HEADER, new Rejects.Kept(0, header, null, null));
      }
      for (int piece = 0; wantsFrom(file, piece); piece++) {
        task.check();
        readPiece(file, piece, reader, again);
      }
    }
  }

  /** Whether this piece or a later one has a rejected record for which there may be room. */
  private boolean wantsFrom(FileScan file, int piece) {
    Integer next = file.records().rejected().ceilingKey(piece);
    return next != null && records.mayTake(file.order(), RecordTally.position(next, 0));
  }

  /** Passes over a piece without rejected records. */
  private void readPiece(FileScan file, int number, FormatReader reader, WholeRecords again)
      throws IOException {
    Reservation ofPiece = memory.part();
    try (ofPiece) {
      FormatReader.Piece piece = reader.next();
      BitSet rejected = file.records().rejected().get(number);
      if (piece == null) {
        throw new IOException("it has fewer pieces than before");
      } else if (rejected != null) {
        Batch batch = again.batch();
        AtomicLong before = new AtomicLong(RecordTally.position(number, 0));
        piece.read(
            batch,
            () -> {
              task.check();
              batch.positionFrom(before.getAndAdd(batch.size()));
              IntStream.range(0, batch.size())
                  .filter(row -> rejected.get(RecordTally.indexOf(batch.position(row))))
                  .forEach(row -> keep(file, again, row));
              batch.clear();
            });
      }
    }
  }

  private void keep(FileScan file, WholeRecords again, int row) {
    long line = again.batch().line(row);
    long position = again.batch().position(row);
    byte[] text = records.mayTake(file.order(), position) ? again.text(row) : null;
    if (text != null) {
      RowError error = errors.of(file, line, position);
      records.add(
          file.order(),
          position,
          new Rejects.Kept(
              line,
              text,
              error == null ? null : error.column(),
              error == null ? null : error.reason()));
    }
  }
}

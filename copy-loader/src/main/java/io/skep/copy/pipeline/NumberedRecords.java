package io.skep.copy.pipeline;

import io.skep.copy.batch.Batch;
import io.skep.copy.format.FormatReader;
import io.skep.copy.format.FormatReader.Piece;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Tells each batch how many records of the file precede it. A piece counts its own records before
 * it reads them, so a thread waits only while the pieces ahead of its own are being counted.
 */
final class NumberedRecords implements FormatReader {
  private final FormatReader reader;
  private CompletableFuture<Long> recordsSoFar;

  NumberedRecords(FormatReader reader, long recordsBefore) {
    this.reader = reader;
    this.recordsSoFar = CompletableFuture.completedFuture(recordsBefore);
  }

  /** The records of a text file, good or bad. */
  static long count(FormatReader text, Progress progress) throws IOException {
    long count = 0;
    for (Piece piece = text.next(); piece != null; piece = text.next()) {
      progress.check();
      count += piece.countRecords().orElseThrow();
    }
    return count;
  }

  /** Every piece must be read, or later ones would wait for ever. */
  @Override
  public @Nullable Piece next() throws IOException {
    Piece piece = reader.next();
    if (piece == null) {
      return null;
    }
    CompletableFuture<Long> before = recordsSoFar;
    CompletableFuture<Long> own = new CompletableFuture<>();
    recordsSoFar = before.thenCombine(own, Long::sum);
    return (batch, flush) -> read(piece, before, own, batch, flush);
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private static void read(
      Piece piece,
      CompletableFuture<Long> before,
      CompletableFuture<Long> own,
      Batch batch,
      Runnable flush)
      throws IOException {
    AtomicLong read = new AtomicLong();
    try {
      piece.countRecords().ifPresent(own::complete);
      long first = before.join();
      piece.read(
          batch,
          () -> {
            batch.setRecordsBefore(first + read.getAndAdd(batch.size()));
            flush.run();
          });
    } finally {
      // After a failure the count is wrong, but then none of the file is loaded.
      own.complete(read.get());
    }
  }
}

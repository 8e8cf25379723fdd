package io.skep.copy.format;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.convert.JsonCursor;
import java.io.Closeable;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One open file, cut into pieces that threads read at once. A fault in the file is a rejected row
 * or a {@link BadFileException}. An IOException means that storage failed, which fails the load.
 */
public interface FormatReader extends Closeable {
  /** A record, or a value in one, may take this many bytes. */
  int MAX_RECORD_BYTES = 16 << 20;

  /** Values may nest this deep. */
  int MAX_DEPTH = JsonCursor.MAX_DEPTH;

  /** A reader that holds nothing open. */
  static FormatReader of(List<Piece> pieces) {
    Iterator<Piece> left = pieces.iterator();
    return new FormatReader() {
      @Override
      public @Nullable Piece next() {
        return left.hasNext() ? left.next() : null;
      }

      @Override
      public void close() {}
    };
  }

  @FunctionalInterface
  interface Piece {
    /**
     * Fills the empty batch, whose columns are the request's inputs, and calls {@code flush} when
     * it is full and at the end. That consumes and clears it, or throws if the load has stopped.
     */
    void read(Batch batch, Runnable flush) throws IOException;

    /** How many records {@link #read} will give, good or bad. Empty if only that can tell. */
    default OptionalLong countRecords() {
      return OptionalLong.empty();
    }

    /** The same piece, which can count its records before it is read. */
    default Piece counted(LongSupplier records) {
      Piece piece = this;
      return new Piece() {
        @Override
        public void read(Batch batch, Runnable flush) throws IOException {
          piece.read(batch, flush);
        }

        @Override
        public OptionalLong countRecords() {
          return OptionalLong.of(records.getAsLong());
        }
      };
    }
  }

  /**
   * Null at the end. One thread calls this at a time, so it should leave most work to the piece.
   */
  @Nullable Piece next() throws IOException;

  /** The text that must stand above a record's, for that to be read again. */
  default byte @Nullable [] header() {
    return null;
  }
}

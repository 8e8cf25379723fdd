package io.skep.copy.format.avro;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Vector;
import io.skep.copy.format.FormatReader;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.typed.ColumnAdapter;
import io.skep.copy.format.typed.Inflation;
import io.skep.copy.format.typed.TimeDecodings;
import io.skep.copy.format.typed.WriterConventions;
import io.skep.core.memory.Reservation;
import io.skep.core.model.MetastoreException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.file.DataFileConstants;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** Reads an Avro file from first to last. A piece is some of its blocks, still packed. */
public final class AvroReader implements FormatReader {
  static final int MAX_BLOCK_BYTES = 256 << 20;

  private static final int PIECE_BYTES = 512 << 10;
  private static final int PIECE_ROWS = 1 << 15;
  private static final int BUFFER_BYTES = 64 << 10;

  /** The most that a batch's values take as they are stored, but for its last row. */
  private static final int BATCH_BYTES = 2 << 20;

  @SuppressWarnings("ArrayRecordComponent") // Blocks are never compared.
  private record Block(long rows, byte[] packed) {}

  private final InputStream stream;
  private final AvroContainer container;
  private final BlockCodec codec;
  private final AvroSchema schema;
  private final @Nullable ColumnAdapter adapter;
  private final Inflation inflation;
  private long rowsTaken;

  /** Reads the header. The stream is the caller's to close if this fails. */
  public AvroReader(InputStream stored, long length, ReadRequest request) throws IOException {
    BoundedInputStream counted =
        BoundedInputStream.builder()
            .setInputStream(new BufferedInputStream(stored, BUFFER_BYTES))
            .get();
    this.stream = counted;
    this.container = new AvroContainer(counted, counted::getCount, length);
    this.inflation = new Inflation(length);
    Map<String, String> header = container.header();
    this.codec =
        BlockCodec.named(
            header.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC));
    this.schema =
        new AvroSchema(
            AvroContainer.parse(header.getOrDefault(DataFileConstants.SCHEMA, "")),
            new TimeDecodings(
                WriterConventions.ofAvro(header, request.options().writerZone()), request.notes()));
    this.adapter =
        ColumnAdapter.declare(request, schema.columns)
            ? null
            : new ColumnAdapter(request, schema.columns);
  }

  static BadFileException largeBlock() {
    return BadFileException.tooLarge("it has a block", MAX_BLOCK_BYTES);
  }

  @Override
  public @Nullable Piece next() throws IOException {
    ColumnAdapter columns = adapter;
    if (columns == null) {
      return null;
    }
    List<Block> blocks = new ArrayList<>();
    long rowsBefore = rowsTaken;
    for (long bytes = 0; bytes < PIECE_BYTES && rowsTaken - rowsBefore < PIECE_ROWS; ) {
      AvroContainer.Frame frame = container.startBlock();
      if (frame == null) {
        break;
      }
      if (frame.size() > MAX_BLOCK_BYTES) {
        throw largeBlock();
      }
      inflation.expectRows(frame.rows());
      Reservation.current().grow(frame.size() > PIECE_BYTES ? frame.size() : 0);
      blocks.add(new Block(frame.rows(), container.bytes((int) frame.size())));
      container.endBlock();
      rowsTaken += frame.rows();
      bytes += frame.size() + DataFileConstants.SYNC_SIZE;
    }
    long rows = rowsTaken - rowsBefore;
    Piece piece = (batch, flush) -> new Rows(columns, rowsBefore, batch, flush).read(blocks);
    return blocks.isEmpty() ? null : piece.counted(() -> rows);
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }

  /** A step that reads only from memory, so that whatever a library throws is the file's fault. */
  private static <T> T unpacking(IOSupplier<T> step) {
    try {
      return step.get();
    } catch (BadFileException | MetastoreException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw AvroContainer.damagedBlock();
    }
  }

  /** One reading of a piece. */
  private final class Rows {
    private final ColumnAdapter columns;
    private final Batch batch;
    private final Runnable flush;
    private final Cursor cursor = new Cursor();
    private final Vector stored = new Vector(schema.row.stored());
    private long rowsBefore;
    private long weight;

    Rows(ColumnAdapter columns, long rowsBefore, Batch batch, Runnable flush) {
      this.columns = columns;
      this.rowsBefore = rowsBefore;
      this.batch = batch;
      this.flush = flush;
    }

    void read(List<Block> blocks) throws IOException {
      for (Block block : blocks) {
        try (InputStream plain = unpacking(() -> codec.open(block.packed))) {
          cursor.start(plain);
          read(block.rows);
          if (!unpacking(cursor.decoder::isEnd)) {
            throw AvroContainer.damagedBlock();
          }
        }
      }
      if (stored.size() > 0) {
        pass();
      }
    }

    private void read(long rows) {
      for (long left = rows; left > 0; ) {
        long most = left;
        left -= unpacking(() -> decode(most));
        if (isFull()) {
          pass();
        }
      }
    }

    private int decode(long most) throws IOException {
      long rowBytes = (long) Long.BYTES * schema.row.cells();
      int count = 0;
      for (; count < most && !isFull(); count++) {
        schema.row.reader().read(cursor, stored);
        weight += rowBytes + cursor.endRow();
      }
      return count;
    }

    private boolean isFull() {
      return stored.size() == batch.capacity() || weight > BATCH_BYTES;
    }

    private void pass() {
      inflation.add(weight);
      columns.fill(batch, rowsBefore, stored.size(), stored::child);
      rowsBefore += stored.size();
      weight = 0;
      stored.clear(4L * BATCH_BYTES);
      flush.run();
    }
  }
}

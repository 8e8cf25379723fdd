package io.skep.copy.format.avro;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Vector;
import io.skep.copy.format.FormatReader;
import java.io.IOException;
import java.io.InputStream;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/** A place in a block. It weighs the values that it reads, since a few bytes can stand for many. */
final class Cursor {
  private static final DecoderFactory DECODERS =
      new DecoderFactory().configureDecoderBufferSize(16 << 10);

  BinaryDecoder decoder = DECODERS.binaryDecoder(InputStream.nullInputStream(), null);
  private byte[] scratch = new byte[256];
  private long rowWeight;

  void start(InputStream block) {
    decoder = DECODERS.binaryDecoder(block, decoder);
  }

  /** Returns about how many bytes the row's values take, beyond the place that each always has. */
  long endRow() {
    long weight = rowWeight;
    rowWeight = 0;
    return weight;
  }

  /** Call it before the values are added. */
  void weigh(long bytes) {
    if (bytes < 0) {
      throw AvroContainer.damagedBlock();
    }
    if (bytes > FormatReader.MAX_RECORD_BYTES - rowWeight) {
      throw BadFileException.tooLarge("it has a row", FormatReader.MAX_RECORD_BYTES);
    }
    rowWeight += bytes;
    Batch.coverRecord(rowWeight);
  }

  void addBytes(long length, Vector out) throws IOException {
    weigh(length);
    if (length > scratch.length) {
      scratch = new byte[(int) (length + length / 2)];
    }
    decoder.readFixed(scratch, 0, (int) length);
    out.addBytes(scratch, 0, (int) length);
  }

  /** An enum's symbol or a union's branch, among so many. */
  int index(int count) throws IOException {
    int index = decoder.readInt();
    if (index < 0 || index >= count) {
      throw AvroContainer.damagedBlock();
    }
    return index;
  }
}

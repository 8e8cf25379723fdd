package io.skep.copy.write;

import io.skep.copy.batch.Bytes;
import io.skep.copy.batch.Vector;
import java.nio.ByteBuffer;

/** Rows as compact bytes, for the time that they wait on disk. */
public final class RowCodec {
  private RowCodec() {}

  public static void write(Vector vector, int row, ByteSink out) {
    if (vector.isNull(row)) {
      out.addByte(0);
      return;
    }
    switch (vector.layout()) {
      case LONG -> {
        long value = vector.getLong(row);
        int length =
            (Long.SIZE + Byte.SIZE - Long.numberOfLeadingZeros(value ^ (value >> 63))) / Byte.SIZE;
        out.addByte(length);
        out.addLong(value);
        out.extend(length - Long.BYTES);
      }
      case BYTES -> {
        out.addVarying(vector.end(row) - vector.start(row) + 1L);
        out.add(vector.bytes(), vector.start(row), vector.end(row));
      }
      case STRUCT -> writeChildren(vector, row, row + 1, out);
      case REPEATED -> writeChildren(vector, vector.start(row), vector.end(row), out);
    }
  }

  /** The buffer's array has eight spare bytes after its limit. */
  @SuppressWarnings("ByteBufferBackingArray") // Spill allocates it.
  public static void read(ByteBuffer in, Vector vector) {
    int header = readVarying(in);
    if (header == 0) {
      vector.addNull();
      return;
    }
    int at = in.position();
    switch (vector.layout()) {
      case LONG -> {
        int unused = Long.SIZE - Byte.SIZE * header;
        vector.addLong(Bytes.word(in.array(), at) << unused >> unused);
        in.position(at + header);
      }
      case BYTES -> {
        vector.addBytes(in.array(), at, at + header - 1);
        in.position(at + header - 1);
      }
      case STRUCT, REPEATED -> {
        for (int i = 1; i < header; i++) {
          for (Vector child : vector.children()) {
            read(in, child);
          }
        }
        vector.addNested();
      }
    }
  }

  private static void writeChildren(Vector vector, int from, int to, ByteSink out) {
    out.addVarying(to - from + 1L);
    for (int i = from; i < to; i++) {
      for (Vector child : vector.children()) {
        write(child, i, out);
      }
    }
  }

  private static int readVarying(ByteBuffer in) {
    int value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.get();
      value |= (next & 0x7f) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }
}

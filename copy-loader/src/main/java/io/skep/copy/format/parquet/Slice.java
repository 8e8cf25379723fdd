package io.skep.copy.format.parquet;

import io.skep.copy.format.typed.PieceMemory;
import java.io.InterruptedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Part of an array, consumed from the front. The array goes on for {@link #PADDING} more bytes. */
final class Slice {
  /** Lets bits be unpacked with whole loads, up to the last one. */
  static final int PADDING = 16;

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private final byte[] bytes;
  private final int end;
  private int position;

  Slice(byte[] bytes, int from, int to) {
    this.bytes = bytes;
    this.position = from;
    this.end = to;
  }

  /** The same array if it has room for so many bytes and the padding, else an empty one. */
  static byte[] ensure(byte[] buffer, int size, PieceMemory memory) throws InterruptedIOException {
    long needed = (long) size + PADDING;
    if (buffer.length >= needed) {
      return buffer;
    }
    // Pages differ a little in size, and each should not need an array of its own.
    long length = needed + Math.min(needed >> 3, 1 << 20);
    memory.reserve(length - buffer.length);
    return new byte[(int) length];
  }

  static int intAt(byte[] bytes, int index) {
    return (int) INTS.get(bytes, index);
  }

  byte[] bytes() {
    return bytes;
  }

  int position() {
    return position;
  }

  int remaining() {
    return end - position;
  }

  /** Moves past so many bytes, and returns where they start. */
  int advance(long count) {
    if (count < 0 || count > end - position) {
      throw Faults.cutShort();
    }
    int start = position;
    position += (int) count;
    return start;
  }

  Slice take(long count) {
    int start = advance(count);
    return new Slice(bytes, start, position);
  }

  /** Takes a four-byte length, and so many bytes. */
  Slice takePrefixed() {
    return take(intAt(bytes, advance(Integer.BYTES)));
  }

  Slice copy() {
    return new Slice(bytes, position, end);
  }

  int readByte() {
    return bytes[advance(1)] & 0xff;
  }

  long readVarint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = readByte();
      value |= (long) (next & 0x7f) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw Faults.corrupt("a number in a page has no end");
  }

  long readZigZag() {
    long value = readVarint();
    return (value >>> 1) ^ -(value & 1);
  }
}

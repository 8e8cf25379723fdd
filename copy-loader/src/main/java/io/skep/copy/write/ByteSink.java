package io.skep.copy.write;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing array of bytes, with numbers in Parquet's byte order. */
public final class ByteSink {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** Few pages are longer, unless they hold a huge value. */
  private static final int LONG = 4 << 20;

  private byte[] bytes = new byte[64];
  private int size;

  public byte[] array() {
    return bytes;
  }

  public int size() {
    return size;
  }

  public void clear() {
    size = 0;
  }

  /** As {@link #clear}, but gives up the room that a huge value took. */
  public void release() {
    size = 0;
    if (bytes.length > 2 * LONG) {
      bytes = new byte[64];
    }
  }

  public void addByte(int value) {
    int at = extend(1);
    bytes[at] = (byte) value;
  }

  public void addInt(int value) {
    setInt(extend(Integer.BYTES), value);
  }

  public void setInt(int at, int value) {
    INTS.set(bytes, at, value);
  }

  public void addLong(long value) {
    int at = extend(Long.BYTES);
    LONGS.set(bytes, at, value);
  }

  /** Seven bits to a byte, lowest first. */
  public void addVarying(long value) {
    long rest = value;
    while ((rest & ~0x7fL) != 0) {
      addByte((int) rest | 0x80);
      rest >>>= 7;
    }
    addByte((int) rest);
  }

  public void add(byte[] source, int from, int to) {
    int at = extend(to - from);
    System.arraycopy(source, from, bytes, at, to - from);
  }

  /** Adds bytes for the caller to fill, and returns where they start. Eight more may be touched. */
  int extend(int count) {
    int at = size;
    size = Math.addExact(at, count);
    if (size > bytes.length - Long.BYTES) {
      int spare = count > LONG ? size / 16 : size / 2;
      bytes = Arrays.copyOf(bytes, Math.addExact(size, spare + Long.BYTES));
    }
    return at;
  }
}

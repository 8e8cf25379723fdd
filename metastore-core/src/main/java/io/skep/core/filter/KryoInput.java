package io.skep.core.filter;

import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import java.util.Arrays;

/** Kryo's encodings of numbers and strings. Reading past the end is refused. */
final class KryoInput {
  private static final int HIGH_BIT = 0x80;
  private static final int LOW_BITS = 0x7f;

  private final byte[] bytes;
  private final boolean littleEndian;
  private int offset;

  /** Kryo 5 changed the order of bytes in fixed-width numbers. */
  KryoInput(byte[] bytes, boolean littleEndian) {
    this.bytes = bytes;
    this.littleEndian = littleEndian;
  }

  MetastoreException malformed(String cause) {
    return Failure.REFUSED.because(
        "The partition expression cannot be read at byte %d: %s", offset, cause);
  }

  int remaining() {
    return bytes.length - offset;
  }

  /** Checks a count of things that each take at least a byte, before room is made for them. */
  int count(long count) {
    if (count < 0 || count > remaining()) {
      throw malformed("a length reaches past the end");
    }
    return (int) count;
  }

  /** Whether the next byte has its flag, the high bit, set. */
  boolean peekFlag() {
    return remaining() > 0 && bytes[offset] < 0;
  }

  byte readByte() {
    if (offset == bytes.length) {
      throw malformed("it ends too early");
    }
    return bytes[offset++];
  }

  byte[] readBytes(long length) {
    int start = offset;
    offset += count(length);
    return Arrays.copyOfRange(bytes, start, offset);
  }

  /** The result is sign-extended only by the caller's cast. */
  long readFixed(int width) {
    long value = 0;
    for (int i = 0; i < width; i++) {
      value |= (readByte() & 0xffL) << (Byte.SIZE * (littleEndian ? i : width - 1 - i));
    }
    return value;
  }

  /** Seven bits to a byte, but eight in the ninth. */
  long readUnsigned() {
    long value = 0;
    for (int shift = 0; shift < 56; shift += 7) {
      byte next = readByte();
      value |= (long) (next & LOW_BITS) << shift;
      if (next >= 0) {
        return value;
      }
    }
    return value | (long) readByte() << 56;
  }

  long readSigned() {
    long zigzag = readUnsigned();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  /** A number whose first byte gives up its high bit to a flag. */
  long readFlagged() {
    byte first = readByte();
    return (first & 0x3f) | ((first & 0x40) == 0 ? 0 : readUnsigned() << 6);
  }

  /** Either ASCII, closed by a high bit, or a count of UTF-16 units and each of them in UTF-8. */
  String readString() {
    StringBuilder text = new StringBuilder();
    if (!peekFlag()) {
      byte next;
      do {
        next = readByte();
        text.append((char) (next & LOW_BITS));
      } while (next >= 0);
      return text.toString();
    }
    for (int left = count(readFlagged() - 1); left > 0; left--) {
      int first = readByte() & 0xff;
      if (first < HIGH_BIT) {
        text.append((char) first);
      } else if (first < 0xe0) {
        text.append((char) ((first & 0x1f) << 6 | continuation()));
      } else {
        text.append((char) ((first & 0x0f) << 12 | continuation() << 6 | continuation()));
      }
    }
    return text.toString();
  }

  private int continuation() {
    return readByte() & 0x3f;
  }
}

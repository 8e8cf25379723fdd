package io.skep.copy.format.typed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Bytes;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.convert.BadValueException;
import io.skep.copy.convert.Casts;
import io.skep.copy.convert.ValueCast;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * What the stored values of a column mean.
 *
 * @param decode makes a value of the type from a stored one that is not null
 * @param unchanged present if sound values are stored just as a vector of the type holds them
 */
public record Decoding(Type type, ValueCast decode, @Nullable Check unchanged) {
  public static final Decoding TEXT =
      new Decoding(Types.StringType.get(), Casts::copyText, Decoding::isText);

  /** Of a column that can hold no value. */
  public static final Decoding NULLS =
      decoded(Types.UnknownType.get(), (from, row, to) -> to.addNull());

  public interface Check {
    /** Whether {@code decode} would keep every value from this row on. */
    boolean passes(Vector values, int fromRow);
  }

  public static Decoding asStored(Type type) {
    return new Decoding(type, (from, row, to) -> to.addFrom(from, row), (values, row) -> true);
  }

  public static Decoding decoded(Type type, ValueCast decode) {
    return new Decoding(type, decode, null);
  }

  /** Numbers that are held as they are stored, and must lie in a range. */
  public static Decoding ranged(Type type, long min, long max) {
    ValueCast decode =
        (from, row, to) -> {
          if (from.getLong(row) < min || from.getLong(row) > max) {
            throw BadValueException.outOfRange(type);
          }
          to.addLong(from.getLong(row));
        };
    return new Decoding(type, decode, within(min, max));
  }

  /** Adds every stored value to a vector of the type, or a null for one whose row it rejects. */
  public void addEach(Vector stored, Vector out, Batch batch, int firstRow, String column) {
    for (int i = 0; i < stored.size(); i++) {
      int size = out.size();
      try {
        add(stored, i, out);
      } catch (BadValueException e) {
        out.truncate(size);
        out.addNull();
        batch.reject(firstRow + i, column, show(stored, i), e.getMessage());
      }
    }
  }

  /** A stored value, as an error shows it. A scalar that is stored in parts shows its first. */
  public String show(Vector stored, int row) {
    if (stored.layout() == Vector.Layout.STRUCT && !type.isNestedType()) {
      return show(stored.child(0), row);
    }
    return type.typeId() == Type.TypeID.STRING && stored.layout() == Vector.Layout.BYTES
        ? new String(stored.bytes(), stored.start(row), stored.end(row) - stored.start(row), UTF_8)
        : Values.show(stored, row);
  }

  void add(Vector stored, int row, Vector out) {
    if (stored.isNull(row)) {
      out.addNull();
    } else {
      decode.add(stored, row, out);
    }
  }

  boolean keeps(Vector stored) {
    return unchanged != null && unchanged.passes(stored, 0);
  }

  static Check within(long min, long max) {
    return (values, fromRow) -> {
      long[] longs = values.longs();
      for (int row = fromRow; row < values.size(); row++) {
        if (longs[row] < min || longs[row] > max) {
          return false;
        }
      }
      return true;
    };
  }

  /** The values are valid if together they are, and none begins inside a character. */
  private static boolean isText(Vector values, int fromRow) {
    byte[] bytes = values.bytes();
    int start = values.start(fromRow);
    int end = values.start(values.size());
    if (isAscii(bytes, start, end)) {
      return true;
    }
    for (int row = fromRow; row < values.size(); row++) {
      if (values.start(row) < end && (bytes[values.start(row)] & 0xc0) == 0x80) {
        return false;
      }
    }
    return Bytes.isUtf8(bytes, start, end);
  }

  private static boolean isAscii(byte[] bytes, int from, int to) {
    long bits = 0;
    int at = from;
    for (; at <= to - Long.BYTES; at += Long.BYTES) {
      bits |= Bytes.word(bytes, at);
    }
    for (; at < to; at++) {
      bits |= bytes[at] & 0xffL;
    }
    return (bits & Bytes.HIGH_BITS) == 0;
  }
}

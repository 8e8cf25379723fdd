package io.skep.copy.batch;

import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * The values of one Iceberg type, appended one at a time. Each {@link Layout} has its own way to
 * add a value; any can add a null. Not safe for several threads.
 */
public final class Vector {
  /** How a type's values are held. */
  public enum Layout {
    /**
     * Booleans as 0 or 1; integers, dates, times and timestamps as Iceberg counts them; decimals of
     * up to 18 digits unscaled; floats and doubles as their raw bits. An unknown is always null.
     */
    LONG,
    /** UTF-8, binary, fixed, UUID and WKB; larger decimals unscaled, in 16 big-endian bytes. */
    BYTES,
    /** A child for each field, as long as the parent. A variant's are its metadata and value. */
    STRUCT,
    /** A list's elements, or a map's keys and values, with an offset for each row. */
    REPEATED
  }

  public static final int MAX_LONG_DIGITS = 18;
  public static final int WIDE_DECIMAL_BYTES = 16;

  /** Lets a reader load eight bytes at any position that holds data. */
  private static final int PADDING = Long.BYTES;

  private static final int FIRST_CAPACITY = 16;

  private final Type type;
  private final Layout layout;
  private final List<Vector> children;
  private int size;
  private int nullCount;
  private boolean[] nulls = new boolean[FIRST_CAPACITY];
  private long[] longs;
  private int[] offsets;
  private byte[] bytes = new byte[PADDING];

  public Vector(Type type) {
    this.type = type;
    this.layout = layoutOf(type);
    this.children = childTypes(type).stream().map(Vector::new).toList();
    this.longs = new long[layout == Layout.LONG ? FIRST_CAPACITY : 0];
    this.offsets = new int[hasOffsets() ? FIRST_CAPACITY + 1 : 0];
  }

  public Type type() {
    return type;
  }

  public Layout layout() {
    return layout;
  }

  public int size() {
    return size;
  }

  public List<Vector> children() {
    return children;
  }

  public Vector child(int index) {
    return children.get(index);
  }

  public boolean hasNulls() {
    return nullCount > 0;
  }

  public boolean isNull(int row) {
    return nulls[row];
  }

  public long getLong(int row) {
    return longs[row];
  }

  /** Valid until the next value is added, as are {@link #bytes} and {@link #offsets}. */
  public long[] longs() {
    return longs;
  }

  public byte[] bytes() {
    return bytes;
  }

  public int[] offsets() {
    return offsets;
  }

  /** Where the row's bytes, or its elements in the children, start. */
  public int start(int row) {
    return offsets[row];
  }

  public int end(int row) {
    return offsets[row + 1];
  }

  public void addLong(long value) {
    int row = grow();
    longs[row] = value;
  }

  /** Adds rows that the caller fills in {@link #longs}. Returns the first. */
  public int addLongs(int count) {
    while (nulls.length - size < count) {
      enlarge();
    }
    size += count;
    return size - count;
  }

  public void addBytes(byte[] value) {
    addBytes(value, 0, value.length);
  }

  public void addBytes(byte[] source, int from, int to) {
    int row = grow();
    int start = offsets[row];
    int end = Math.addExact(start, to - from);
    makeRoom(end);
    System.arraycopy(source, from, bytes, start, to - from);
    offsets[row + 1] = end;
  }

  /** Adds some values of another vector of bytes, none null. Quickest for short ones. */
  public void addBytes(Vector source, int[] rows, int count) {
    int first = addLongs(count);
    int[] starts = source.offsets;
    int end = offsets[first];
    for (int i = 0; i < count; i++) {
      end = Math.addExact(end, starts[rows[i] + 1] - starts[rows[i]]);
      offsets[first + i + 1] = end;
    }
    makeRoom(end);
    for (int i = 0; i < count; i++) {
      Bytes.copyWords(
          source.bytes, starts[rows[i]], bytes, offsets[first + i], offsets[first + i + 1]);
    }
  }

  /** Ends a struct, list or map, whose parts have been added to the children. */
  public void addNested() {
    int row = grow();
    if (layout == Layout.REPEATED) {
      offsets[row + 1] = children.get(0).size;
    }
  }

  public void addNull() {
    int row = grow();
    nulls[row] = true;
    nullCount++;
    if (hasOffsets()) {
      offsets[row + 1] = offsets[row];
    } else if (layout == Layout.STRUCT) {
      children.forEach(Vector::addNull);
    } else {
      longs[row] = 0;
    }
  }

  /** Adds a value of another vector of the same type. */
  public void addFrom(Vector source, int row) {
    if (source.nulls[row]) {
      addNull();
    } else if (layout == Layout.LONG) {
      addLong(source.longs[row]);
    } else if (layout == Layout.BYTES) {
      addBytes(source.bytes, source.offsets[row], source.offsets[row + 1]);
    } else {
      int from = layout == Layout.STRUCT ? row : source.offsets[row];
      int to = layout == Layout.STRUCT ? row + 1 : source.offsets[row + 1];
      for (int child = 0; child < children.size(); child++) {
        for (int i = from; i < to; i++) {
          children.get(child).addFrom(source.children.get(child), i);
        }
      }
      addNested();
    }
  }

  /** Adds some values of another vector of the same type. */
  public void addFrom(Vector source, int[] rows, int count) {
    if (source.hasNulls() || layout == Layout.STRUCT || layout == Layout.REPEATED) {
      for (int i = 0; i < count; i++) {
        addFrom(source, rows[i]);
      }
    } else if (layout == Layout.BYTES) {
      addBytes(source, rows, count);
    } else {
      int first = addLongs(count);
      for (int i = 0; i < count; i++) {
        longs[first + i] = source.longs[rows[i]];
      }
    }
  }

  /** Adds all the values of a vector whose layouts are the same. */
  public void addAll(Vector source) {
    int first = addLongs(source.size);
    System.arraycopy(source.nulls, 0, nulls, first, source.size);
    nullCount += source.nullCount;
    if (layout == Layout.LONG) {
      System.arraycopy(source.longs, 0, longs, first, source.size);
    } else if (hasOffsets()) {
      int start = offsets[first];
      int end = Math.addExact(start, source.offsets[source.size]);
      for (int i = 1; i <= source.size; i++) {
        offsets[first + i] = start + source.offsets[i];
      }
      if (layout == Layout.BYTES) {
        makeRoom(end);
        System.arraycopy(source.bytes, 0, bytes, start, end - start);
      }
    }
    for (int i = 0; i < children.size(); i++) {
      children.get(i).addAll(source.children.get(i));
    }
  }

  /** Keeps the first rows. Also removes the parts of a nested value that was never ended. */
  public void truncate(int rows) {
    for (int row = rows; nullCount > 0 && row < size; row++) {
      nullCount -= nulls[row] ? 1 : 0;
      nulls[row] = false;
    }
    size = rows;
    for (Vector child : children) {
      child.truncate(layout == Layout.STRUCT ? rows : offsets[rows]);
    }
  }

  /** About how many bytes the values take. */
  public long weight() {
    long weight = (long) size * Long.BYTES + (layout == Layout.BYTES ? offsets[size] : 0);
    for (Vector child : children) {
      weight += child.weight();
    }
    return weight;
  }

  /** Empties it. If its arrays take more than so many bytes, it gives them back. */
  public void clear(long kept) {
    if (reserved() > kept) {
      release();
    }
    truncate(0);
  }

  /** The memory that its arrays take, however few values they hold. */
  long reserved() {
    long own = (long) nulls.length * Long.BYTES + bytes.length;
    return own + children.stream().mapToLong(Vector::reserved).sum();
  }

  /** Empties it, and gives its memory back. */
  void release() {
    Vector empty = new Vector(type);
    size = 0;
    nullCount = 0;
    nulls = empty.nulls;
    longs = empty.longs;
    offsets = empty.offsets;
    bytes = empty.bytes;
    children.forEach(Vector::release);
  }

  private void makeRoom(int end) {
    if (end > bytes.length - PADDING) {
      bytes = Arrays.copyOf(bytes, Math.addExact(end, Math.max(end >> 1, 8 * PADDING)));
    }
  }

  private int grow() {
    if (size == nulls.length) {
      enlarge();
    }
    return size++;
  }

  private void enlarge() {
    int capacity = Math.multiplyExact(nulls.length, 2);
    nulls = Arrays.copyOf(nulls, capacity);
    longs = layout == Layout.LONG ? Arrays.copyOf(longs, capacity) : longs;
    offsets = hasOffsets() ? Arrays.copyOf(offsets, capacity + 1) : offsets;
  }

  private boolean hasOffsets() {
    return layout == Layout.BYTES || layout == Layout.REPEATED;
  }

  private static Layout layoutOf(Type type) {
    return switch (type.typeId()) {
      case STRUCT, VARIANT -> Layout.STRUCT;
      case LIST, MAP -> Layout.REPEATED;
      case STRING, BINARY, FIXED, UUID, GEOMETRY, GEOGRAPHY -> Layout.BYTES;
      case DECIMAL ->
          ((Types.DecimalType) type).precision() > MAX_LONG_DIGITS ? Layout.BYTES : Layout.LONG;
      default -> Layout.LONG;
    };
  }

  private static List<Type> childTypes(Type type) {
    if (type.isVariantType()) {
      return List.of(Types.BinaryType.get(), Types.BinaryType.get());
    }
    return type.isNestedType()
        ? type.asNestedType().fields().stream().map(Types.NestedField::type).toList()
        : List.of();
  }
}

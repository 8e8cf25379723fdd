package io.skep.copy.format.orc;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Vector;
import io.skep.copy.format.typed.Nesting;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.orc.storage.ql.exec.vector.MultiValuedColumnVector;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.storage.ql.exec.vector.UnionColumnVector;
import org.apache.orc.storage.serde2.io.HiveDecimalWritable;

/**
 * Copies values from ORC's vectors into the loader's, as they are stored.
 *
 * @param offset by which ORC's timestamps without a zone are ahead of their instants
 */
record OrcValues(ZoneOffset offset, Notes notes) {
  private static final int MILLIS_PER_SECOND = 1_000;

  /** No table has a struct without fields, and there is no value in one. */
  static boolean isEmpty(TypeDescription type) {
    return type.getChildren() != null && type.getChildren().isEmpty();
  }

  static boolean isWide(TypeDescription decimal) {
    return decimal.getPrecision() > Vector.MAX_LONG_DIGITS;
  }

  /** The type of the vector that takes a column's values. */
  static Type stored(TypeDescription type) {
    Type number = Types.LongType.get();
    List<Type> parts =
        type.getChildren() == null
            ? List.of()
            : type.getChildren().stream().map(OrcValues::stored).toList();
    return switch (type.getCategory()) {
      case STRUCT, UNION -> parts.isEmpty() ? number : Nesting.storedStruct(parts);
      case LIST -> Types.ListType.ofOptional(0, parts.get(0));
      case MAP -> Types.MapType.ofOptional(0, 1, parts.get(0), parts.get(1));
      case TIMESTAMP, TIMESTAMP_INSTANT -> Nesting.storedStruct(List.of(number, number));
      case STRING, CHAR, VARCHAR, BINARY -> Types.BinaryType.get();
      case DECIMAL -> isWide(type) ? Types.BinaryType.get() : number;
      default -> number;
    };
  }

  /** Adds the values from one row up to another. */
  void add(TypeDescription type, ColumnVector from, int start, int end, Vector to) {
    boolean plain = from.noNulls && !from.isRepeating;
    if (plain && from instanceof LongColumnVector numbers) {
      int first = to.addLongs(end - start);
      System.arraycopy(numbers.vector, start, to.longs(), first, end - start);
    } else if (plain && from instanceof BytesColumnVector bytes) {
      for (int row = start; row < end; row++) {
        addBytes(bytes, row, to);
      }
    } else {
      for (int i = start; i < end; i++) {
        int row = from.isRepeating ? 0 : i;
        if (from.noNulls || !from.isNull[row]) {
          addValue(type, from, row, to);
        } else {
          refuseLostDecimal(from, row);
          to.addNull();
        }
      }
    }
  }

  private void addValue(TypeDescription type, ColumnVector from, int row, Vector to) {
    if (from instanceof LongColumnVector numbers) {
      to.addLong(numbers.vector[row]);
    } else if (from instanceof BytesColumnVector bytes) {
      addBytes(bytes, row, to);
    } else if (from instanceof DoubleColumnVector numbers) {
      to.addLong(
          type.getCategory() == TypeDescription.Category.FLOAT
              ? Float.floatToIntBits((float) numbers.vector[row])
              : Double.doubleToLongBits(numbers.vector[row]));
    } else if (from instanceof TimestampColumnVector times) {
      int ahead =
          type.getCategory() == TypeDescription.Category.TIMESTAMP ? offset.getTotalSeconds() : 0;
      to.child(0).addLong(Math.floorDiv(times.time[row], MILLIS_PER_SECOND) - ahead);
      to.child(1).addLong(times.nanos[row]);
      to.addNested();
    } else if (from instanceof DecimalColumnVector decimals) {
      addDecimal(type, decimals.vector[row], to);
    } else if (isEmpty(type)) {
      to.addNull();
    } else {
      addParts(type.getChildren(), from, row, to);
      to.addNested();
    }
  }

  private void addParts(List<TypeDescription> types, ColumnVector from, int row, Vector to) {
    if (from instanceof MultiValuedColumnVector repeated) {
      ColumnVector[] parts =
          from instanceof MapColumnVector map
              ? new ColumnVector[] {map.keys, map.values}
              : new ColumnVector[] {((ListColumnVector) from).child};
      int start = (int) repeated.offsets[row];
      for (int i = 0; i < parts.length; i++) {
        add(types.get(i), parts[i], start, start + (int) repeated.lengths[row], to.child(i));
      }
    } else if (from instanceof UnionColumnVector union) {
      int tag = Objects.checkIndex(union.tags[row], types.size());
      for (int i = 0; i < types.size(); i++) {
        if (i == tag) {
          add(types.get(i), union.fields[i], row, row + 1, to.child(i));
        } else {
          to.child(i).addNull();
        }
      }
    } else {
      for (int i = 0; i < types.size(); i++) {
        add(types.get(i), ((StructColumnVector) from).fields[i], row, row + 1, to.child(i));
      }
    }
  }

  private static void addBytes(BytesColumnVector from, int row, Vector to) {
    to.addBytes(from.vector[row], from.start[row], from.start[row] + from.length[row]);
  }

  /** Hive 0.11's decimals have no scale of their own, so a value may have more than its column. */
  private void addDecimal(TypeDescription type, HiveDecimalWritable value, Vector to) {
    int scale = type.getScale();
    if (value.scale() <= scale
        && value.precision() - value.scale() + scale <= Vector.MAX_LONG_DIGITS) {
      to.addBytes(ByteBuffer.allocate(Long.BYTES).putLong(value.serialize64(scale)).array());
      return;
    }
    BigDecimal exact = value.getHiveDecimal().bigDecimalValue();
    BigDecimal scaled = exact.setScale(scale, RoundingMode.HALF_UP);
    if (scaled.compareTo(exact) != 0) {
      notes.count("Numbers rounded to fit " + Types.DecimalType.of(type.getPrecision(), scale));
    }
    to.addBytes(scaled.unscaledValue().toByteArray());
  }

  /** ORC's reader turns a decimal that it cannot hold into a null. */
  private static void refuseLostDecimal(ColumnVector from, int row) {
    if (from instanceof DecimalColumnVector decimals && !decimals.vector[row].isSet()) {
      throw new BadFileException("it has a decimal of more than 38 digits");
    }
  }
}

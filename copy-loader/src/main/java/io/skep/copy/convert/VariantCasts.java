package io.skep.copy.convert;

import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.core.model.Names;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.ValueArray;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;

/** Makes variants of typed values. Structs and maps become objects, and lists arrays. */
public final class VariantCasts {
  private VariantCasts() {}

  static void add(Vector from, int row, Vector to) {
    Set<String> names = new HashSet<>();
    collectNames(from, row, names);
    VariantMetadata metadata = Variants.metadata(names.stream().sorted().toList());
    add(metadata, value(from, row, metadata), to);
  }

  public static void add(VariantMetadata metadata, VariantValue value, Vector to) {
    ByteBuffer names = ByteBuffer.allocate(metadata.sizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
    metadata.writeTo(names, 0);
    ByteBuffer bytes = ByteBuffer.allocate(value.sizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
    value.writeTo(bytes, 0);
    to.child(0).addBytes(names.array());
    to.child(1).addBytes(bytes.array());
    to.addNested();
  }

  /** The value is primitive, and not null. */
  public static VariantValue scalar(Vector from, int row) {
    Object value = Objects.requireNonNull(Values.get(from, row));
    return switch (from.type().typeId()) {
      case BOOLEAN -> Variants.of((boolean) value);
      case INTEGER -> Variants.of((int) value);
      case LONG -> Variants.of((long) value);
      case FLOAT -> Variants.of((float) value);
      case DOUBLE -> Variants.of((double) value);
      case DECIMAL -> Variants.of((BigDecimal) value);
      case STRING -> Variants.of((String) value);
      case UUID -> Variants.ofUUID((UUID) value);
      case DATE -> Variants.ofDate((int) value);
      case TIME -> Variants.ofTime((long) value);
      case TIMESTAMP ->
          ((Types.TimestampType) from.type()).shouldAdjustToUTC()
              ? Variants.ofTimestamptz((long) value)
              : Variants.ofTimestampntz((long) value);
      case TIMESTAMP_NANO ->
          ((Types.TimestampNanoType) from.type()).shouldAdjustToUTC()
              ? Variants.ofTimestamptzNanos((long) value)
              : Variants.ofTimestampntzNanos((long) value);
      default -> Variants.of((ByteBuffer) value);
    };
  }

  private static VariantValue value(Vector from, int row, VariantMetadata metadata) {
    if (from.isNull(row)) {
      return Variants.ofNull();
    }
    return switch (from.type().typeId()) {
      case STRUCT, MAP -> object(from, row, metadata);
      case LIST -> {
        ValueArray array = Variants.array();
        for (int element = from.start(row); element < from.end(row); element++) {
          array.add(value(from.child(0), element, metadata));
        }
        yield array;
      }
      case VARIANT -> throw new BadValueException("it holds a variant, which cannot be nested");
      default -> scalar(from, row);
    };
  }

  private static VariantValue object(Vector from, int row, VariantMetadata metadata) {
    ShreddedObject object = Variants.object(metadata);
    Set<String> seen = new HashSet<>();
    forEachMember(
        from,
        row,
        (name, values, index) -> {
          if (!seen.add(name)) {
            throw new BadValueException("it has the key " + Names.abbreviate(name) + " twice");
          }
          object.put(name, value(values, index, metadata));
        });
    return object;
  }

  private static void collectNames(Vector from, int row, Set<String> names) {
    if (from.isNull(row) || !from.type().isNestedType()) {
      return;
    }
    if (from.type().isListType()) {
      for (int element = from.start(row); element < from.end(row); element++) {
        collectNames(from.child(0), element, names);
      }
      return;
    }
    forEachMember(
        from,
        row,
        (name, values, index) -> {
          names.add(name);
          collectNames(values, index, names);
        });
  }

  private interface MemberVisitor {
    void visit(String name, Vector values, int index);
  }

  private static void forEachMember(Vector from, int row, MemberVisitor visitor) {
    if (from.type().isStructType()) {
      for (int i = 0; i < from.children().size(); i++) {
        visitor.visit(from.type().asStructType().fields().get(i).name(), from.child(i), row);
      }
      return;
    }
    Vector keys = from.child(0);
    for (int entry = from.start(row); entry < from.end(row); entry++) {
      if (keys.type().typeId() != Type.TypeID.STRING || keys.isNull(entry)) {
        throw new BadValueException("it has a map key that is not a string");
      }
      visitor.visit(Values.show(keys, entry), from.child(1), entry);
    }
  }
}

package io.skep.copy.convert;

import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;

/** Values as tests spell them: {@code (struct)}, {@code [list]}, {@code [key=value]}. */
public final class Shown {
  private static final int LONGEST_TEXT = 1_000;

  private Shown() {}

  public static String value(Vector vector, int row) {
    if (vector.isNull(row)) {
      return "NULL";
    }
    return switch (vector.type().typeId()) {
      case STRUCT ->
          vector.children().stream()
              .map(child -> value(child, row))
              .collect(Collectors.joining(",", "(", ")"));
      case LIST, MAP ->
          IntStream.range(vector.start(row), vector.end(row))
              .mapToObj(
                  i ->
                      vector.children().stream()
                          .map(child -> value(child, i))
                          .collect(Collectors.joining("=")))
              .collect(Collectors.joining(",", "[", "]"));
      case VARIANT ->
          variant(
              Variants.value(
                  Variants.metadata(buffer(vector.child(0), row)), buffer(vector.child(1), row)));
      case STRING ->
          vector.end(row) - vector.start(row) > LONGEST_TEXT
              ? (vector.end(row) - vector.start(row)) + " bytes"
              : Values.show(vector, row);
      default -> Values.show(vector, row);
    };
  }

  private static String variant(VariantValue value) {
    if (value.type() == PhysicalType.OBJECT) {
      StringJoiner fields = new StringJoiner(",", "{", "}");
      value
          .asObject()
          .fieldNames()
          .forEach(name -> fields.add(name + ":" + variant(value.asObject().get(name))));
      return fields.toString();
    }
    return value.type() == PhysicalType.ARRAY
        ? IntStream.range(0, value.asArray().numElements())
            .mapToObj(i -> variant(value.asArray().get(i)))
            .collect(Collectors.joining(",", "[", "]"))
        : String.valueOf(value.asPrimitive().get());
  }

  private static ByteBuffer buffer(Vector bytes, int row) {
    return ((ByteBuffer) Objects.requireNonNull(Values.get(bytes, row)))
        .order(ByteOrder.LITTLE_ENDIAN);
  }
}

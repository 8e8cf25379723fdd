package io.skep.copy.convert;

import io.skep.copy.statement.CopyOptions;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Guards a load whose types were inferred from a sample. It rejects a value that the converter
 * would take, but that would have given its column another type.
 */
final class SampledTypes {
  @FunctionalInterface
  private interface Test {
    boolean passes(byte[] text, int from, int to);
  }

  private SampledTypes() {}

  static TextConverter guard(
      TextConverter converter, Type type, CopyOptions options, DecimalMarks.Column marks) {
    Test test = testFor(type, new NumberSpellings(options, marks.expectsDecimalComma(), null));
    if (test == null) {
      return converter;
    }
    return (text, from, to, out) -> {
      if (!test.passes(text, from, to)) {
        throw new BadValueException("it is unlike the values that its type was inferred from");
      }
      converter.add(text, from, to, out);
    };
  }

  private static @Nullable Test testFor(Type type, NumberSpellings numbers) {
    return switch (type.typeId()) {
      case BOOLEAN -> ValueKind::isBoolean;
      case LONG, DECIMAL -> (text, from, to) -> numbers.shapeOf(text, from, to) != null;
      case DOUBLE ->
          (text, from, to) -> {
            NumberShape shape = numbers.shapeOf(text, from, to);
            return shape != null && shape.fitsDouble();
          };
      case DATE -> (text, from, to) -> ValueKind.ofTime(text, from, to) == ValueKind.DATE;
      case TIME -> (text, from, to) -> ValueKind.ofTime(text, from, to) == ValueKind.TIME;
      case TIMESTAMP, TIMESTAMP_NANO -> timestamps(type);
      default -> null;
    };
  }

  private static Test timestamps(Type type) {
    boolean zoned = WallClock.isZoned(type);
    boolean nanos = type.typeId() == Type.TypeID.TIMESTAMP_NANO;
    return (text, from, to) -> {
      ValueKind kind = ValueKind.ofTime(text, from, to);
      return kind != ValueKind.TEXT
          && zoned == (kind == ValueKind.INSTANT)
          && (nanos || !ValueKind.hasNanos(text, from, to));
    };
  }
}

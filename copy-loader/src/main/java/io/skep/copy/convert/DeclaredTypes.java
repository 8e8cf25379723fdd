package io.skep.copy.convert;

import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Finds one type for a column to which files give different ones. */
public final class DeclaredTypes {
  private DeclaredTypes() {}

  /** For types that are not nested. It is a string if nothing narrower holds both. */
  static Type common(Type one, Type other) {
    if (one.equals(other)) {
      return one;
    }
    Type wider = numeric(one, other);
    if (wider == null && isDateOrTimestamp(one) && isDateOrTimestamp(other)) {
      wider = WallClock.isZoned(one) == WallClock.isZoned(other) ? later(one, other) : null;
    }
    if (wider == null && isBytes(one) && isBytes(other)) {
      wider = Types.BinaryType.get();
    }
    return wider == null ? Types.StringType.get() : wider;
  }

  static boolean isNumber(Type type) {
    return isFloating(type) || NumberShape.of(type) != null;
  }

  /** A number that the double would round is an error of the load. */
  private static @Nullable Type numeric(Type one, Type other) {
    NumberShape first = NumberShape.of(one);
    NumberShape second = NumberShape.of(other);
    if (first == null || second == null) {
      return isNumber(one) && isNumber(other) ? Types.DoubleType.get() : null;
    }
    NumberShape both = first.plus(second);
    if (both.bits() <= Long.SIZE) {
      return Types.LongType.get();
    }
    int digits = both.whole() + both.scale();
    return digits > NumberShape.MAX_DIGITS ? null : Types.DecimalType.of(digits, both.scale());
  }

  private static Type later(Type one, Type other) {
    return one.typeId() == Type.TypeID.DATE || other.typeId() == Type.TypeID.TIMESTAMP_NANO
        ? other
        : one;
  }

  private static boolean isFloating(Type type) {
    return type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE;
  }

  private static boolean isDateOrTimestamp(Type type) {
    return switch (type.typeId()) {
      case DATE, TIMESTAMP, TIMESTAMP_NANO -> true;
      default -> false;
    };
  }

  private static boolean isBytes(Type type) {
    return type.typeId() == Type.TypeID.BINARY || type.typeId() == Type.TypeID.FIXED;
  }
}

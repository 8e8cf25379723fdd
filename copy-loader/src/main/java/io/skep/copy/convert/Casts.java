package io.skep.copy.convert;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.skep.copy.batch.Bytes;
import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Values;
import io.skep.copy.batch.Vector;
import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.Option;
import java.util.Locale;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Conversions between types. A value is kept exactly, rounded with a note, or refused. */
public final class Casts {
  public static final String NANOS_DROPPED = "Times cut to whole microseconds";

  public static final int UUID_BYTES = 16;

  private final CopyOptions options;
  private final Notes notes;
  private final TextConverters converters;

  public Casts(CopyOptions options, Notes notes) {
    this.options = options;
    this.notes = notes;
    this.converters = new TextConverters(options, notes);
  }

  public Casts withDecimalPoint() {
    return new Casts(options.withDecimalPoint(), notes);
  }

  /** Throws {@link BadValueException} if no value but null could convert. */
  public ValueCast between(Type from, Type to) {
    if (from.typeId() == Type.TypeID.UNKNOWN) {
      return (source, row, target) -> target.addNull();
    }
    if (from.equals(to) && !from.isNestedType()) {
      return (source, row, target) -> target.addFrom(source, row);
    }
    ValueCast cast = find(from, to);
    if (cast == null) {
      throw new BadValueException(name(from) + " cannot be converted to " + name(to));
    }
    return (source, row, target) -> {
      if (source.isNull(row)) {
        target.addNull();
      } else {
        cast.add(source, row, target);
      }
    };
  }

  private @Nullable ValueCast find(Type from, Type to) {
    if (to.typeId() == Type.TypeID.UNKNOWN) {
      return null;
    }
    if (from.typeId() == Type.TypeID.STRING) {
      TextConverter converter = converters.forType(to);
      return (source, row, target) ->
          converter.add(source.bytes(), source.start(row), source.end(row), target);
    }
    if (to.isVariantType()) {
      return VariantCasts::add;
    }
    if (!from.isPrimitiveType() || !to.isPrimitiveType()) {
      return new NestedCasts(this, options, notes).between(from, to);
    }
    if (to.typeId() == Type.TypeID.STRING) {
      return toText(from);
    }
    NumberCasts numbers = new NumberCasts(new Rounding(options, notes));
    return switch (from.typeId()) {
      case INTEGER, LONG, DOUBLE, DECIMAL ->
          isTime(to) ? toTime(from, to) : numbers.between(from, to);
      case BOOLEAN, FLOAT -> numbers.between(from, to);
      case DATE, TIMESTAMP, TIMESTAMP_NANO ->
          new TimeCasts(new WallClock(options.timeZone(), notes), notes).between(from, to);
      case BINARY, FIXED, UUID -> fromBytes(to);
      case GEOMETRY, GEOGRAPHY -> to.typeId() == Type.TypeID.BINARY ? Casts::copyBytes : null;
      default -> null;
    };
  }

  private static boolean isTime(Type type) {
    return switch (type.typeId()) {
      case DATE, TIMESTAMP, TIMESTAMP_NANO -> true;
      default -> false;
    };
  }

  /** Only a format can say what a number counts, or that its digits spell a date. */
  private ValueCast toTime(Type from, Type to) {
    Option option = TimeConverter.optionFor(to);
    if (options.text(option).isEmpty()) {
      throw new BadValueException(
          "%s cannot be converted to %s without a format. Set %s to %s, or to a pattern such as 'YYYYMMDD'"
              .formatted(from, to, option, FormatAdvice.quoted(EpochUnit.names(option))));
    }
    TextConverter converter = converters.forType(to);
    return (source, row, target) ->
        converter.add(NumberCasts.decimal(source, row).toPlainString(), target);
  }

  private static @Nullable ValueCast toText(Type from) {
    return switch (from.typeId()) {
      case BINARY, FIXED -> Casts::copyText;
      case GEOMETRY, GEOGRAPHY -> null;
      case FLOAT, DOUBLE ->
          (source, row, target) -> addAscii(NumberCasts.shortestText(source, row), target);
      case DECIMAL ->
          (source, row, target) ->
              addAscii(NumberCasts.decimal(source, row).toPlainString(), target);
      default -> (source, row, target) -> addAscii(Values.show(source, row), target);
    };
  }

  private static @Nullable ValueCast fromBytes(Type to) {
    return switch (to.typeId()) {
      case BINARY -> Casts::copyBytes;
      case GEOMETRY, GEOGRAPHY -> Casts::copyShape;
      case FIXED -> ofLength(((Types.FixedType) to).length(), to);
      case UUID -> ofLength(UUID_BYTES, to);
      default -> null;
    };
  }

  public static ValueCast ofLength(int expected, Type to) {
    return (source, row, target) -> {
      int length = source.end(row) - source.start(row);
      if (length != expected) {
        throw new BadValueException(
            "it has " + length + " bytes, and " + to + " takes " + expected);
      }
      copyBytes(source, row, target);
    };
  }

  public static void copyText(Vector from, int row, Vector to) {
    if (!Bytes.isUtf8(from.bytes(), from.start(row), from.end(row))) {
      throw new BadValueException("it is not UTF-8 text");
    }
    copyBytes(from, row, to);
  }

  private static void copyShape(Vector from, int row, Vector to) {
    TextConverters.requireWkb(from.bytes(), from.start(row), from.end(row));
    copyBytes(from, row, to);
  }

  private static void copyBytes(Vector from, int row, Vector to) {
    to.addBytes(from.bytes(), from.start(row), from.end(row));
  }

  private static void addAscii(String text, Vector to) {
    to.addBytes(text.getBytes(US_ASCII));
  }

  private static String name(Type type) {
    return type.isPrimitiveType() ? type.toString() : type.typeId().name().toLowerCase(Locale.ROOT);
  }
}

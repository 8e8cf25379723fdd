package io.skep.copy.convert;

import io.skep.copy.batch.Notes;
import io.skep.copy.batch.Vector;
import io.skep.copy.statement.CopyOptions;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.types.Type;

/** Plain text, such as a CSV field. */
public record TextValues(
    Function<Type, TextConverter> converters, Supplier<ExactNumbers> exact, CopyOptions options)
    implements UntypedValues {
  /** For text of which there is no sample. */
  public static TextValues of(CopyOptions options, Notes notes) {
    TextConverters converters = new TextConverters(options, notes);
    return new TextValues(converters::forType, converters::exact, options);
  }

  /** Reads a value in the other way if it does not fit this one. */
  public TextValues or(TextValues other) {
    return new TextValues(
        type -> {
          TextConverter first = converters.apply(type);
          TextConverter second = other.converters.apply(type);
          return (text, from, to, out) -> {
            int size = out.size();
            try {
              first.add(text, from, to, out);
            } catch (BadValueException e) {
              out.truncate(size);
              second.add(text, from, to, out);
            }
          };
        },
        () -> {
          ExactNumbers first = exact.get();
          ExactNumbers second = other.exact.get();
          return (text, from, to) -> {
            try {
              return first.read(text, from, to);
            } catch (BadValueException e) {
              return second.read(text, from, to);
            }
          };
        },
        other.options);
  }

  @Override
  public ValueCast to(Type type) {
    if (type.typeId() == Type.TypeID.STRING) {
      return (values, row, out) -> out.addFrom(values, row);
    }
    TextConverter converter = converters.apply(type);
    NullMarkers markers = new NullMarkers(options);
    return (values, row, out) -> {
      int from = start(values, row);
      int to = end(values, row, from);
      if (markers.isNull(values.bytes(), from, to, false)) {
        out.addNull();
      } else {
        converter.add(values.bytes(), from, to, out);
      }
    };
  }

  @Override
  public Numbers numbers() {
    ExactNumbers numbers = exact.get();
    NullMarkers markers = new NullMarkers(options);
    return (values, row) -> {
      int from = start(values, row);
      int to = end(values, row, from);
      return markers.isNull(values.bytes(), from, to, false)
          ? null
          : numbers.read(values.bytes(), from, to);
    };
  }

  /** Past the padding. A NULL has no bytes, so it reads as an empty value does. */
  private static int start(Vector values, int row) {
    int from = values.start(row);
    while (from < values.end(row) && JsonCursor.isSpace(values.bytes()[from])) {
      from++;
    }
    return from;
  }

  private static int end(Vector values, int row, int from) {
    int to = values.end(row);
    while (to > from && JsonCursor.isSpace(values.bytes()[to - 1])) {
      to--;
    }
    return to;
  }
}
